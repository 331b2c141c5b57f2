package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/report"
)

// tightenings are one change to a type that many fields have.
func tightenings(count int, length string) (findings []finding.Finding) {
	for i := range count {
		findings = append(findings, finding.Finding{
			Rule: "validation-tightened", Severity: finding.Error, File: "crd.yaml", Line: i + 1,
			Message: "shorter", Example: "kind: Widget\n", Impact: finding.ImpactEdits,
			Change: &finding.SchemaChange{Field: fmt.Sprintf("ref%d.name", i), Facts: length},
			Field:  fmt.Sprintf(".spec.versions[name=v1].schema.openAPIV3Schema.properties.ref%d.properties.name.maxLength", i),
		}.Because("v1", fmt.Sprintf("ref%d.name", i), length))
	}
	return findings
}

func reportOf(findings ...finding.Finding) report.Report {
	return report.Report{Result: finding.Result{Findings: findings}}
}

func TestOneEntryForEachCause(t *testing.T) {
	r := reportOf(append(tightenings(10, "100"), tightenings(3, "5")...)...)
	for _, format := range []string{"text", "github", "markdown"} {
		r.Verbose = false
		out := write(t, format, r)
		assert.Equal(t, 4, strings.Count(out, "kind: Widget"), format)
		assert.Equal(t, 4, strings.Count(out, "impact: edits"), format)
		assert.Contains(t, out, "and 9 more places in 1 file", format)
		assert.Contains(t, out, fmt.Sprintf(`- {key: "%s", reason: ""}`, r.Findings[0].Key()), format)
		assert.Contains(t, out, "13 errors", format)
		r.Verbose = true
		assert.Equal(t, 13, strings.Count(write(t, format, r), "kind: Widget"), format)
	}
	r.Verbose = false
	assert.Equal(t, 13, strings.Count(write(t, "json", r), "kind: Widget"))
}

func TestWhatPartsAGroup(t *testing.T) {
	for name, change := range map[string]func(*finding.Finding){
		"severity": func(f *finding.Finding) { f.Severity = finding.Warning },
		"impact":   func(f *finding.Finding) { f.Impact = finding.ImpactStoredObjects },
		"keyword":  func(f *finding.Finding) { f.Field = strings.Replace(f.Field, "maxLength", "minLength", 1) },
		"field":    func(f *finding.Finding) { f.Change.Field = "ref0.title" },
	} {
		findings := tightenings(5, "100")
		change(&findings[0])
		assert.Contains(t, write(t, "text", reportOf(findings...)), "and 3 more places", name)
	}
}

func TestWordingAloneMakesNoGroup(t *testing.T) {
	f := rule.InFile("a.yaml", "broken", "mend it")
	out := write(t, "text", reportOf(f, f, f, f, f))
	assert.Equal(t, 5, strings.Count(out, "broken"))
	assert.NotContains(t, out, "to accept")
}

func TestLongListsOfNotesAreSummedUp(t *testing.T) {
	var r report.Report
	for i := range 20 {
		r.Note(finding.Prerequisite, fmt.Sprint("chart", i), fmt.Sprint("needs a kind ", i))
		r.Note(finding.Unchecked, fmt.Sprint("chart", i), fmt.Sprint("its upgrade ", i))
		r.Note(finding.Unchecked, fmt.Sprint("chart", i), "its schema")
	}
	r.Skip(finding.Skip{File: "app", Reason: "a chart", Command: "crdgate chart app"})
	out := write(t, "text", r)
	assert.Equal(t, 5, strings.Count(out, "needs a kind"))
	assert.Contains(t, out, "prerequisite: and 15 more notes")
	assert.Equal(t, 20, strings.Count(out, "its upgrade"))
	assert.Equal(t, 1, strings.Count(out, "its schema"))
	assert.Contains(t, out, "unchecked: chart0, chart1, chart2 and 17 more: its schema")
	assert.Contains(t, out, "check with: crdgate chart app")
	r.Verbose = true
	assert.Equal(t, 20, strings.Count(write(t, "text", r), "needs a kind"))
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	f := rule.InFile("a.yaml", "@team #1 <b>", "hint")
	f.Example = "a: |\n```\n<img>\n"
	out := write(t, "markdown", reportOf(f))
	assert.Contains(t, out, "&#64;&#8288;team &#35;&#8288;1 &#60;b&#62;")
	assert.Contains(t, out, "````yaml\na: |\n```\n<img>\n````\n")
}

func TestMarkdownFitsAComment(t *testing.T) {
	r := reportOf(tightenings(2000, "100")...)
	r.Verbose = true
	for i := range r.Findings {
		r.Findings[i].Severity = finding.Warning
		r.Failures = append(r.Failures, strings.Repeat("?", 5000))
	}
	r.Report(rule.InFile("z.yaml", "the only error", "hint"))
	out := write(t, "markdown", r)
	assert.Less(t, len(out), 65536)
	assert.Contains(t, out, "the only error")
	assert.Contains(t, out, "Left out for lack of room")
	assert.Equal(t, strings.Count(out, "<details>"), strings.Count(out, "</details>"))
}
