package gotypes

import (
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/source"
)

// Place gives a finding the Go line of a comment or a name.
func (p *Program) Place(found *finding.Finding, node ast.Node) {
	start := p.files.PositionFor(node.Pos(), false)
	if source.LeadsOutside(start.Filename) {
		return
	}
	found.GoFile = relative(start.Filename)
	found.GoLine = start.Line
	line := p.line(start)
	from := min(start.Column-1, len(line))
	to := min(from+int(node.End()-node.Pos()), len(line))
	found.GoColumn = 1 + utf8.RuneCountInString(line[:from])
	found.GoExcerpt = finding.Excerpt{Before: line[:from], Marked: line[from:to], After: line[to:]}
}

// Finding reports a mistake that is only in the Go. Its key has no position: subject is a type or a package.
func (p *Program) Finding(rule finding.Rule, node ast.Node, subject, message, hint string) finding.Finding {
	found := rule.InFile(relative(p.files.PositionFor(node.Pos(), false).Filename), message, hint)
	found.Subject = subject
	found.Object = subject[strings.LastIndex(subject, "/")+1:]
	p.Place(&found, node)
	found.Line = max(found.GoLine, 1)
	found.Column = max(found.GoColumn, 1)
	found.Excerpt = found.GoExcerpt
	return found
}

// Subject names a type in a finding's key.
func (d *Declaration) Subject() string {
	return d.Package.PkgPath + "." + d.Name
}

// Node returns what a finding about the field marks.
func (f *Field) Node() ast.Node {
	for _, name := range f.RawField.Names {
		if name.Name == f.Name {
			return name
		}
	}
	return f.RawField.Type
}

// Line returns the line of a position, whatever a //line comment says.
func (p *Program) Line(at token.Pos) int {
	return p.files.PositionFor(at, false).Line
}

// Where writes a position for a message.
func (p *Program) Where(at token.Pos) string {
	position := p.files.PositionFor(at, false)
	position.Filename = relative(position.Filename)
	return position.String()
}

// line returns "" if the file can no longer be read, which leaves a finding without its excerpt.
func (p *Program) line(at token.Position) string {
	if p.lines[at.Filename] == nil {
		text, _ := os.ReadFile(at.Filename)
		p.lines[at.Filename] = strings.Split(string(text), "\n")
	}
	if lines := p.lines[at.Filename]; at.Line <= len(lines) {
		return strings.TrimSuffix(lines[at.Line-1], "\r")
	}
	return ""
}

func relative(file string) string {
	if name, err := filepath.Rel(source.RealPath("."), source.RealPath(file)); err == nil {
		return name
	}
	return file
}
