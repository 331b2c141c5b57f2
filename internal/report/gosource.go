package report

import (
	"path/filepath"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// editableGoFile returns the repository's name for the Go file behind a finding, unless that file is a dependency's.
func (r Report) editableGoFile(f finding.Finding) (string, bool) {
	// A module cache may lie inside the workspace. Only its folders have a version in their names.
	if f.GoFile == "" || strings.Contains(f.GoFile, "@v") {
		return "", false
	}
	workspace, workspaceErr := filepath.Abs(r.Workspace)
	absolute, fileErr := filepath.Abs(f.GoFile)
	if workspaceErr != nil || fileErr != nil {
		return "", false
	}
	relative, err := filepath.Rel(workspace, absolute)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
