// Package report writes a result for people and for programs. In every format, text from the
// input stays text: it cannot forge a line, a command or markup.
package report

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cozystack/crdgate/internal/change"
	"github.com/cozystack/crdgate/internal/finding"
)

// Report is a result, with what a format needs to know about the run.
type Report struct {
	finding.Result
	// Plan, if set, is what the change does.
	Plan *change.Plan
	// Strict is set when warnings fail the run.
	Strict bool
	Colour bool
	// Verbose makes the formats for people list every finding and note.
	Verbose bool
	// Workspace is the folder that CI reports name files from, or "" for the working folder.
	Workspace string
	// Version is crdgate's own.
	Version string
}

// Format writes a report.
type Format func(io.Writer, Report) error

var formats = map[string]Format{
	"text": writeText, "json": writeJSON, "github": writeGitHub, "sarif": writeSARIF, "junit": writeJUnit,
	"markdown": writeMarkdown, "mermaid": writeMermaid,
}

// FormatNames lists the formats.
func FormatNames() []string {
	return slices.Sorted(maps.Keys(formats))
}

// FormatNamed looks a format up.
func FormatNamed(name string) (Format, error) {
	if format, found := formats[name]; found {
		return format, nil
	}
	return nil, fmt.Errorf("unknown output format %q: use one of %s", name, strings.Join(FormatNames(), ", "))
}

// repositoryPath names a file as a CI system knows it.
func (r Report) repositoryPath(file string) string {
	if relative, isInside := r.inWorkspace(file); isInside {
		file = relative
	}
	return filepath.ToSlash(file)
}

func (r Report) inWorkspace(file string) (relative string, isInside bool) {
	workspace, workspaceErr := filepath.Abs(r.Workspace)
	if resolved, err := filepath.EvalSymlinks(workspace); err == nil && !filepath.IsAbs(file) {
		workspace = resolved // As the working folder is.
	}
	absolute, fileErr := filepath.Abs(file)
	relative, err := filepath.Rel(workspace, absolute)
	return relative, errors.Join(workspaceErr, fileErr, err) == nil && filepath.IsLocal(relative)
}

// Printable escapes line breaks, terminal escapes and other invisible characters, and the marks
// with which a CI runner finds its commands in a log.
func Printable(text string) string {
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			fmt.Fprintf(&out, `\x%02x`, text[i])
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	escaped := runnerCommands.Replace(out.String())
	if strings.HasPrefix(strings.TrimLeft(escaped, " "), "::") {
		return strings.Replace(escaped, "::", `\x3a:`, 1)
	}
	return escaped
}

var runnerCommands = strings.NewReplacer("##[", `#\x23[`, "##vso[", `#\x23vso[`)

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
