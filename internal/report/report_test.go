package report_test

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/rules"
)

var rule = manifest.SyntaxRule

const hostile = "::a\n::error::forged\r%0A,b=\x1b[31m\u202e##[error]</failure><img>|[x](y)`"

func hostileReport() report.Report {
	f := rule.InFile(hostile, hostile, hostile)
	f.Excerpt = finding.Excerpt{Marked: hostile}
	f.Example = "a: 1\n" + hostile
	return report.Report{Version: "test", Result: finding.Result{
		Findings: []finding.Finding{f, rule.InFile("b.yaml", "mild", "hint").AsWarning()},
		Skipped:  []finding.Skip{{File: hostile, Reason: hostile, Command: hostile}},
		Notes:    []finding.Note{{Kind: finding.Inconclusive, File: hostile, Message: hostile}},
		Failures: []string{hostile},
	}}
}

func write(t *testing.T, name string, r report.Report) string {
	t.Helper()
	format, err := report.FormatNamed(name)
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, format(&out, r))
	return out.String()
}

func TestInputCannotForgeALineOrACommand(t *testing.T) {
	for name, commands := range map[string]int{"text": 0, "github": 3, "junit": 0, "sarif": 0, "markdown": 0} {
		out := write(t, name, hostileReport())
		got := 0
		for line := range strings.Lines(out) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				got++
			}
		}
		assert.Equal(t, commands, got, name)
		for _, forbidden := range []string{"\x1b", "\r", "\u202e", "##["} {
			assert.NotContains(t, out, forbidden, name)
		}
	}
}

func TestGitHubPutsErrorsBeforeTheCutOff(t *testing.T) {
	r := report.Report{Verbose: true}
	for i := range 11 {
		r.Report(finding.Finding{Rule: "syntax", Severity: finding.Warning, File: "a.yaml", Line: i + 1})
	}
	r.Report(finding.Finding{Rule: "syntax", Severity: finding.Error, File: "z.yaml", Line: 1})
	out := write(t, "github", r)
	assert.True(t, strings.HasPrefix(out, "::error file=z.yaml"), out)
	assert.Contains(t, out, "the job summary has the rest")
}

func TestJSONEscapesWhatIsInvisible(t *testing.T) {
	const text = "\u0085\u009b\u007f\u202e\u2066\u200f\U000e0041##[error]é"
	var out strings.Builder
	require.NoError(t, report.JSON(&out, text))
	assert.Equal(t, `"\u0085\u009b\u007f\u202e\u2066\u200f\udb40\udc41#\u0023[error]é"`+"\n", out.String())
	var back string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &back))
	assert.Equal(t, text, back)
}

func TestGitHub(t *testing.T) {
	lines := strings.Split(write(t, "github", hostileReport()), "\n")
	assert.True(t, strings.HasPrefix(lines[0], "::error title=crdgate::"), "a failure comes first")
	properties, message, _ := strings.Cut(strings.TrimPrefix(lines[1], "::error "), "::")
	assert.Len(t, strings.Split(properties, ","), 4)
	assert.Contains(t, message, "%250A")
	assert.Equal(t, "::warning file=b.yaml,line=1,col=1,title=syntax::mild%0Ahint: hint", lines[2])

	r := hostileReport()
	// An example is fenced, not escaped.
	r.Findings[0].Example = ""
	summary := report.JobSummary(r)
	assert.NotRegexp(t, `<img>|\[x\]\(y\)`, summary)
	for line := range strings.Lines(summary) {
		assert.Contains(t, []int{0, 6}, strings.Count(line, "|"), line)
	}
}

func TestSARIF(t *testing.T) {
	parse := func(r report.Report) *sarif.Run {
		parsed, err := sarif.FromString(write(t, "sarif", r))
		require.NoError(t, err)
		require.NoError(t, parsed.Validate())
		return parsed.Runs[0]
	}
	run := parse(hostileReport())
	moved := hostileReport()
	moved.Findings[0].Line = 99
	moved.Findings[0].Message = "reworded"
	assert.Equal(t, run.Results[0].PartialFingerprints, parse(moved).Results[0].PartialFingerprints)
	assert.NotEqual(t, run.Results[0].PartialFingerprints, run.Results[1].PartialFingerprints)
	assert.Contains(t, *run.Tool.Driver.Rules[run.Results[0].RuleIndex].Help.Text, rule.Reason)
	assert.False(t, *run.Invocations[0].ExecutionSuccessful)
	assert.Contains(t, write(t, "sarif", report.Report{}), `"results": []`)
}

func TestSARIFFingerprints(t *testing.T) {
	fingerprints := func(findings ...finding.Finding) (all []map[string]string) {
		parsed, err := sarif.FromString(write(t, "sarif", report.Report{Result: finding.Result{Findings: findings}}))
		require.NoError(t, err)
		for _, result := range parsed.Runs[0].Results {
			all = append(all, result.PartialFingerprints)
		}
		return all
	}
	f := finding.Finding{
		Rule: "syntax", Severity: finding.Error, File: "a.yaml", Object: "Kind/a", Path: ".spec[0]",
		Subject: "Kind a", Field: ".spec[name=a]",
	}
	twice := fingerprints(f, f)
	assert.Equal(t, map[string]string{
		"crdgate/v2": "55fa45e9565f22ca640c421a4dc6a61457fe05dd0fbb327501dda726eab751b5",
	}, twice[0], "users have stored these")
	assert.NotEqual(t, twice[0]["crdgate/v2"], twice[1]["crdgate/v2"])

	moved := f
	moved.File = "renamed.yaml"
	moved.Path = ".spec[1]"
	both := fingerprints(f.Because("another"), moved)
	assert.NotEqual(t, twice[0]["crdgate/v2"], both[0]["crdgate/v2"])
	assert.Equal(t, twice[0]["crdgate/v2"], both[1]["crdgate/v2"])
}

func TestJUnit(t *testing.T) {
	for strict, want := range map[bool]int{false: 1, true: 2} {
		r := hostileReport()
		r.Strict = strict
		var parsed struct {
			Count    int      `xml:"failures,attr"`
			Failures []string `xml:"testsuite>testcase>failure"`
			Errors   []string `xml:"testsuite>testcase>error"`
		}
		require.NoError(t, xml.Unmarshal([]byte(write(t, "junit", r)), &parsed))
		assert.Equal(t, []int{want, want, 1}, []int{parsed.Count, len(parsed.Failures), len(parsed.Errors)})
	}
}

func TestColourOnlyWhenAsked(t *testing.T) {
	r := hostileReport()
	r.Colour = true
	assert.Contains(t, write(t, "text", r), "\x1b[1;31merror:\x1b[0m")
}

func TestJUnitNamesEachTestOnce(t *testing.T) {
	found := rule.InFile("a.yaml", "one", "")
	var parsed struct {
		Cases []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	r := report.Report{Result: finding.Result{Findings: []finding.Finding{found, found.Because("another")}}}
	require.NoError(t, xml.Unmarshal([]byte(write(t, "junit", r)), &parsed))
	require.Len(t, parsed.Cases, 2)
	assert.NotEqual(t, parsed.Cases[0].Name, parsed.Cases[1].Name)
}

func TestALongAnnotationKeepsItsIgnoreEntry(t *testing.T) {
	found := rules.FieldRemoved.InFile("a.yaml", strings.Repeat("é", 5000), "")
	out := write(t, "github", report.Report{Result: finding.Result{Findings: []finding.Finding{found}}})
	annotation, _, _ := strings.Cut(out, "\n")
	_, message, _ := strings.Cut(strings.TrimPrefix(annotation, "::"), "::")
	assert.LessOrEqual(t, utf8.RuneCountInString(message), 4096)
	assert.Contains(t, message, found.Key().String())
}
