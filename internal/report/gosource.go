package report

import (
	"fmt"

	"github.com/cozystack/crdgate/internal/finding"
)

// asShown moves a finding to its Go line, if it has one, which is where a person edits. The generated place follows.
func asShown(f finding.Finding) finding.Finding {
	if f.GoFile == "" || f.GoFile == f.File {
		return f
	}
	generated := fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
	switch {
	case f.Rendered:
		generated += ", as rendered"
	case f.Revision != "":
		generated += " in " + f.Revision
	}
	f.Message += " (generated at " + generated + ")"
	f.File, f.Line, f.Column = f.GoFile, f.GoLine, f.GoColumn
	f.Excerpt = f.GoExcerpt
	f.Rendered = false
	f.Revision = ""
	return f
}

// asAnnotated is asShown for a CI system, which can mark only the files of its workspace.
func (r Report) asAnnotated(f finding.Finding) finding.Finding {
	if f.GoFile == "" || f.GoFile == f.File {
		return f
	}
	if _, isInside := r.inWorkspace(f.GoFile); isInside {
		return asShown(f)
	}
	f.Message += fmt.Sprintf(" (from %s:%d)", f.GoFile, f.GoLine)
	return f
}
