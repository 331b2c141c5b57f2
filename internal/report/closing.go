package report

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/suggest"
)

// maxNotes is how many notes of one kind a brief report shows.
const maxNotes = 5

// closingLines are the skips, the notes and the summary. Each starts with a word of crdgate's own.
func closingLines(result finding.Result) []string {
	lines := skipLines(result.Skipped)
	for _, note := range onceEach(result.Notes) {
		lines = append(lines, noteLine(note))
	}
	return append(lines, lastLines(result)...)
}

// lastLines say what the run was judged as, and sum it up.
func lastLines(result finding.Result) (lines []string) {
	for _, release := range result.Flux {
		lines = append(lines, Printable(fmt.Sprintf("as Flux %s: %s", release.Version, release.Reason)))
	}
	for _, release := range result.Argo {
		lines = append(lines, Printable(fmt.Sprintf("as Argo CD %s: %s", release.Version, release.Reason)))
	}
	if result.Variants > 0 {
		const format = "explored: %d of %d branches reached, in %s"
		lines = append(lines, fmt.Sprintf(format, result.BranchesReached, result.Branches, Count(result.Variants, "render")))
	}
	return append(lines, Summary(result))
}

// briefClosingLines sum up long lists of notes, unless the report is verbose.
// What was left unchecked always stays, and so do notes about the whole run, which say what to pass next time.
func (r Report) briefClosingLines() []string {
	if r.Verbose {
		return closingLines(r.Result)
	}
	lines := skipLines(r.Skipped)
	counts := map[finding.NoteKind]int{}
	var longKinds []finding.NoteKind
	for _, note := range onceEach(r.Notes) {
		if note.Kind == finding.Unchecked || note.File == "" {
			lines = append(lines, noteLine(note))
			continue
		}
		counts[note.Kind]++
		if counts[note.Kind] <= maxNotes {
			lines = append(lines, noteLine(note))
		} else if counts[note.Kind] == maxNotes+1 {
			longKinds = append(longKinds, note.Kind)
		}
	}
	for _, kind := range longKinds {
		lines = append(lines, fmt.Sprintf("%s: and %s; --verbose lists them", kind, Count(counts[kind]-maxNotes, "more note")))
	}
	return append(lines, lastLines(r.Result)...)
}

// onceEach makes one note of those that differ only in their files.
func onceEach(notes []finding.Note) (merged []finding.Note) {
	files := map[finding.Note][]string{}
	for _, note := range notes {
		file := note.File
		note.File = ""
		if _, isKnown := files[note]; !isKnown {
			merged = append(merged, note)
		}
		files[note] = append(files[note], file)
	}
	for i, note := range merged {
		merged[i].File = suggest.List(slices.DeleteFunc(files[note], func(file string) bool { return file == "" }), 3)
	}
	return merged
}

func noteLine(note finding.Note) string {
	line := string(note.Kind) + ": "
	if note.File != "" {
		line += note.File + ": "
	}
	return Printable(line + note.Message)
}

// skipLines gives one line to the files that share a reason and a command.
func skipLines(skips []finding.Skip) (lines []string) {
	for len(skips) > 0 {
		group := 1
		for group < len(skips) && skips[group].Command == skips[0].Command && skips[group].Reason == skips[0].Reason {
			group++
		}
		lines = append(lines, Printable(skipLine(skips[:group])))
		skips = skips[group:]
	}
	return lines
}

// skipLine names every file that may hold a CRD, and the first few others.
func skipLine(skips []finding.Skip) string {
	var withCRDs, others []string
	for _, skip := range skips {
		if skip.MentionsCRD {
			withCRDs = append(withCRDs, skip.File)
		} else {
			others = append(others, skip.File)
		}
	}
	line := fmt.Sprintf("skipped: %s (%s)", suggest.List(append(withCRDs, others...), max(len(withCRDs), 3)), skips[0].Reason)
	if skips[0].Command != "" {
		line += "; check with: " + skips[0].Command
	}
	return line
}
