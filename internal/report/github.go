package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// The escapes of GitHub's workflow commands.
var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// maxAnnotations is how many of one level GitHub shows for a step.
const maxAnnotations = 10

func writeGitHub(w io.Writer, r Report) error {
	var out strings.Builder
	for _, failure := range r.Failures {
		fmt.Fprintf(&out, "::error title=crdgate::%s\n", escapeMessage.Replace(Printable(failure)))
	}
	counts := map[finding.Severity]int{finding.Error: len(r.Failures)}
	for _, e := range r.errorsFirst() {
		e.shown = r.asAnnotated(e.shown)
		f := e.shown
		counts[f.Severity]++
		properties := "file=" + escapeProperty.Replace(Printable(r.repositoryPath(f.File)))
		if isLineOfFile(f) {
			properties += fmt.Sprintf(",line=%d,col=%d", f.Line, f.Column)
		}
		fmt.Fprintf(&out, "::%s %s,title=%s::%s\n", f.Severity, properties, f.Rule, escapeMessage.Replace(r.annotation(e)))
	}
	if max(counts[finding.Error], counts[finding.Warning]) > maxAnnotations {
		const format = "::notice title=crdgate::GitHub shows only the first %d errors and %[1]d warnings; " +
			"the job summary has the rest\n"
		fmt.Fprintf(&out, format, maxAnnotations)
	}
	r.writeHeadlines(&out)
	for _, line := range r.briefClosingLines() {
		out.WriteString(line + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// maxAnnotationLength is where GitHub cuts a message, in characters.
const maxAnnotationLength = 4096

// annotation cuts the details itself, so that the ignore entry after them stays whole.
func (r Report) annotation(e entry) string {
	var end string
	if ignore := r.ignoreEntry(e.shown); ignore != "" {
		end += "\n" + acceptLabel + " " + ignore
	}
	if more := e.morePlaces(); more != "" {
		end += "\n" + more
	}
	const mark = "... (the job summary has the rest)"
	// GitHub counts in UTF-16, whose units are never more than the bytes.
	text, room := details(e.shown), maxAnnotationLength-len(end)
	if len(text) > room {
		text = strings.ToValidUTF8(text[:room-len(mark)], "") + mark
	}
	return text + end
}

// isLineOfFile is false where the line counts in a template's output or in an old revision.
func isLineOfFile(f finding.Finding) bool {
	return !f.Rendered && f.Revision == ""
}

// details is a finding's message, hint and examples, with only the line breaks that crdgate puts in.
func details(f finding.Finding) string {
	text := Printable(message(f))
	if f.Impact != "" {
		text += "\nimpact: " + impact(f)
	}
	text += "\nhint: " + Printable(f.Hint)
	for _, example := range examples(f) {
		text += "\n" + example.label
		for line := range strings.Lines(example.yaml) {
			text += "\n  " + Printable(strings.TrimSuffix(line, "\n"))
		}
	}
	return text
}
