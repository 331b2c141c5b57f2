package helm

import (
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// chartFile is a file of the chart, at the place that a person would open.
type chartFile struct {
	// name is its path in its own chart or subchart.
	name  string
	place source.Place
	data  []byte
	// isCRD is set if Helm installs it before it renders.
	isCRD bool
}

func (f chartFile) text() *manifest.File {
	return &manifest.File{Name: f.place.Name, Revision: f.place.Revision, Text: string(f.data)}
}

// finding reports a mistake of the file as a whole.
func (f chartFile) finding(rule finding.Rule, message, hint string) finding.Finding {
	found := rule.InFile(f.place.Name, message, hint)
	found.Revision = f.place.Revision
	return found
}

// findingAt reports a mistake at a line of the file.
func (f chartFile) findingAt(line int, rule finding.Rule, message, hint string) finding.Finding {
	const longestExcerpt = 200
	lines := strings.Split(string(f.data), "\n")
	found := f.finding(rule, message, hint)
	found.Line = max(min(line, len(lines)), 1)
	text := strings.TrimRight(lines[found.Line-1], "\r")
	content := strings.TrimLeft(text, " ")
	indent := text[:len(text)-len(content)]
	found.Column = 1 + len(indent)
	if !manifest.MayHoldSecret(string(f.data)) {
		found.Excerpt = finding.Excerpt{Before: indent, Marked: content[:min(len(content), longestExcerpt)]}
	}
	return found
}
