package cli

import (
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

const outsideReason = "a symbolic link brings it from outside the repository, so nothing of it is quoted"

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
		if f.Rule == rules.LinkOutsideChart.Name || !isOutside(f.File) {
			continue
		}
		f.Message = "this file has a mistake, but " + outsideReason
		f.Hint = "to see more, run crdgate on what the link leads to"
		f.Object, f.Path, f.Example, f.ExampleUpdate = "", "", "", ""
		f.Excerpt = finding.Excerpt{}
		f.Change = nil
		f.ShownUnit = ""
		result.Findings[i] = f
	}
	for i, note := range result.Notes {
		if isOutside(note.File) {
			result.Notes[i].Message = "something of this file; " + outsideReason
		}
	}
	for i, skip := range result.Skipped {
		if isOutside(skip.File) {
			result.Skipped[i].Reason = "not checked; " + outsideReason
		}
	}
}
