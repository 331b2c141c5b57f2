package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// The escapes of GitHub's workflow commands.
var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func writeGitHub(w io.Writer, r Report) error {
	var out strings.Builder
	for _, f := range r.Findings {
		properties := "file=" + escapeProperty.Replace(Printable(r.repositoryPath(f.File)))
		if isLineOfFile(f) {
			properties += fmt.Sprintf(",line=%d,col=%d", f.Line, f.Column)
		}
		fmt.Fprintf(&out, "::%s %s,title=%s::%s\n", f.Severity, properties, f.Rule, escapeMessage.Replace(details(f)))
	}
	for _, failure := range r.Failures {
		fmt.Fprintf(&out, "::error title=crdgate::%s\n", escapeMessage.Replace(Printable(failure)))
	}
	for _, line := range closingLines(r.Result) {
		out.WriteString(line + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// isLineOfFile is false where the line counts in a template's output or in an old revision.
func isLineOfFile(f finding.Finding) bool {
	return !f.Rendered && f.Revision == ""
}

// details is a finding's message, hint and examples, with only the line breaks that crdgate puts in.
func details(f finding.Finding) string {
	text := Printable(message(f)) + "\nhint: " + Printable(f.Hint)
	for _, example := range examples(f) {
		text += "\n" + example.label
		for line := range strings.Lines(example.yaml) {
			text += "\n  " + Printable(strings.TrimSuffix(line, "\n"))
		}
	}
	return text
}

var punctuation = regexp.MustCompile("[!-/:-@\\[-`{-~]")

// markdownText turns all ASCII punctuation into character references, which are never markup.
func markdownText(text string) string {
	return punctuation.ReplaceAllStringFunc(Printable(text), func(mark string) string { return fmt.Sprintf("&#%d;", mark[0]) })
}

// maxSummaryBytes stays under the 1 MiB that GitHub takes from one step.
const maxSummaryBytes = 900 << 10

// JobSummary returns the Markdown for GITHUB_STEP_SUMMARY.
func JobSummary(r Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### crdgate\n\n%s\n\n", Summary(r.Result))
	var lines []string
	if len(r.Findings) > 0 {
		lines = append(lines, "| Severity | Rule | Place | Message | Hint |", "|---|---|---|---|---|")
	}
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprintf("| %s | `%s` | %s:%d | %s | %s |", f.Severity, f.Rule,
			markdownText(r.repositoryPath(f.File)), f.Line, markdownText(message(f)), markdownText(f.Hint)))
	}
	lines = append(lines, "")
	closing := closingLines(r.Result)
	for _, line := range append(closing[:len(closing)-1], r.Failures...) {
		lines = append(lines, "- "+markdownText(line))
	}
	for i, line := range lines {
		if out.Len()+len(line) > maxSummaryBytes {
			fmt.Fprintf(&out, "\n%d more lines are only in the log.\n", len(lines)-i)
			break
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}
