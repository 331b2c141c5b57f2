package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/testkit"
)

// tightened is a new maxLength at a field, as diff reports it.
func tightened(field, length, impact string) finding.Finding {
	inSchema := strings.NewReplacer(".", ".properties.", "[]", ".items").Replace("."+field) + ".maxLength"
	return finding.Finding{
		Rule: "validation-tightened", Severity: finding.Error, File: "crd.yaml", Impact: impact,
		Change: &finding.SchemaChange{Field: field, Facts: length},
		Path:   ".spec.versions[0].schema.openAPIV3Schema" + inSchema,
		Field:  ".spec.versions[name=v1].schema.openAPIV3Schema" + inSchema,
	}.Because("v1", field, length)
}

func TestFormatVersion1AcceptsAndGradesChanges(t *testing.T) {
	c, err := load(t, testkit.Read(t, testkit.Path("testdata/formats/v1/crdgate-changes.yaml")))
	require.NoError(t, err)
	const ignored finding.Severity = ""
	for _, test := range []struct {
		found finding.Finding
		want  finding.Severity
	}{
		{tightened("spec.name", "100", finding.ImpactEdits), ignored},
		{tightened("spec.name", "3", finding.ImpactEdits), finding.Error},
		{tightened("spec.name", "3", finding.ImpactNewObjects), finding.Warning},
		{tightened("spec.credentials.user", "3", finding.ImpactNewObjects), finding.Error},
		{tightened("status.phase", "3", finding.ImpactStatus), ignored},
		{tightened("spec.hours[]", "3", ""), ignored},
		{tightened("spec.hours[].zone", "3", ""), ignored},
		{tightened("spec.hours", "3", ""), finding.Error},
	} {
		result := c.Apply(finding.Result{Findings: []finding.Finding{test.found}}, nil)
		got := ignored
		for _, f := range result.Findings {
			got = f.Severity
		}
		assert.Equal(t, test.want, got, test.found.Cause)
	}
}

func TestBareSpecKeepsItsMeaningInIgnoresOnly(t *testing.T) {
	for text, want := range map[string]int{
		"ignore: [{path: spec, reason: why}]":       1,
		"ignore: [{path: .status, reason: why}]":    0,
		"severities: [{path: spec, severity: off}]": 0,
	} {
		c, err := load(t, text)
		require.NoError(t, err)
		result := c.Apply(finding.Result{Findings: []finding.Finding{tightened("status.phase", "3", "")}}, nil)
		assert.Equal(t, want, result.Ignored, text)
	}
}

func TestOnlyAMergedChangeMayLeaveItsEntryUnused(t *testing.T) {
	for selector, want := range map[string]int{
		"key: 'field-removed:0123456789abcdef'": 0,
		"key: 'data-deleted:0123456789abcdef'":  0,
		"key: 'dropped-key:0123456789abcdef'":   1,
		"rule: field-removed":                   1,
	} {
		c, err := load(t, "ignore: [{reason: why, "+selector+"}]")
		require.NoError(t, err)
		assert.Len(t, c.Apply(finding.Result{}, []string{"validate", "chart", "diff"}).Findings, want, selector)
	}
}

func TestMistakesInSelectors(t *testing.T) {
	for text, want := range map[string]string{
		"ignore: [{key: 'syntax:12', reason: why}]":                              "is not a finding's key",
		"ignore: [{key: 'nope:0123456789abcdef', reason: why}]":                  `unknown rule "nope"`,
		"ignore: [{key: 'syntax:0123456789abcdef', reason: ''}]":                 "needs a reason",
		"ignore: [{key: 'syntax:0123456789abcdef', rule: widened, reason: why}]": `one of the rule "syntax"`,
		"severities: [{impact: edit, severity: off}]":                            `did you mean "edits"?`,
		"severities: [{impact: edits}]":                                          "needs a severity",
		"severities: [{impact: edits, severity: warn}]":                          `unknown severity "warn"`,
		"severities: [{severity: off}]":                                          "needs an impact, path",
	} {
		_, err := load(t, text)
		assert.ErrorContains(t, err, want)
	}
}
