package cli

import (
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

const outsideReason = "a symbolic link brings it from outside the repository"

// hideOutsideFiles takes out all that a result quotes of the files that links bring into the repository.
func hideOutsideFiles(result *finding.Result) {
	known := map[string]bool{}
	isOutside := func(file string) bool {
		if _, isKnown := known[file]; !isKnown {
			known[file] = file != "" && source.LeadsOutside(file)
		}
		return known[file]
	}
	for i, f := range result.Findings {
		if f.Rule == rules.LinkOutsideChart.Name || !f.FromOutside && !isOutside(f.File) {
			continue
		}
		f.Message = "there is a mistake here, and it concerns a file of which nothing is quoted: " + outsideReason
		f.Hint = "to see more, run crdgate on what the link leads to"
		f.Object, f.Path, f.Example, f.ExampleUpdate = "", "", "", ""
		f.Excerpt = finding.Excerpt{}
		f.Change = nil
		f.ShownUnit = ""
		result.Findings[i] = f
	}
	for i, note := range result.Notes {
		if isOutside(note.File) {
			result.Notes[i].Message = "something of this file, which is not quoted: " + outsideReason
		}
	}
	for i, skip := range result.Skipped {
		if isOutside(skip.File) {
			result.Skipped[i].Reason = "for a reason that is not quoted: " + outsideReason
		}
	}
}
