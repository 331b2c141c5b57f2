package manifest

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cozystack/crdgate/internal/finding"
)

// Origin knows where the values of an object come from, when a tool has built it out of several documents.
type Origin interface {
	// Trace returns where a person would edit the value at a path.
	Trace(path Path) Spot
	// Amend returns a finding about a path with what only the tool can add to it, and without what it must not show.
	Amend(found finding.Finding, path Path) finding.Finding
}

// Spot is a path in an object.
type Spot struct {
	Object *Object
	Path   Path
}

// Key returns the spot of an entry beneath this one.
func (s Spot) Key(keys ...string) Spot {
	return Spot{Object: s.Object, Path: s.Path.Key(keys...)}
}

// Value returns the value at the spot, or nil.
func (s Spot) Value() any {
	if s.Object == nil {
		return nil
	}
	value, _ := s.Path.Get(s.Object.Value)
	return value
}

// Text returns the string at the spot, or "".
func (s Spot) Text() string {
	text, _ := s.Value().(string)
	return text
}

// Items returns the spots of the items of the list at the spot.
func (s Spot) Items() []Spot {
	list, _ := s.Value().([]any)
	items := make([]Spot, len(list))
	for i := range list {
		items[i] = Spot{Object: s.Object, Path: s.Path.Index(i)}
	}
	return items
}

// Written follows origins to the spot in a document.
func (s Spot) Written() Spot {
	for s.Object.Origin != nil {
		s = s.Object.Origin.Trace(s.Path)
	}
	return s
}

// Embedded returns the YAML documents in the string at the spot, with the lines that they have in the file.
// It returns none unless the string is a literal block, as after "patch: |", which alone keeps its lines.
func (s Spot) Embedded() (documents []*Document) {
	written := s.Written()
	entry, found := written.Object.Find(written.Path)
	block := resolve(entry.Value)
	outer := written.Object.Document
	if !found || block.Style&yaml.LiteralStyle == 0 {
		return nil
	}
	starts := outer.lines()
	lineCount := strings.Count(strings.TrimRight(block.Value, "\n"), "\n") + 1
	var current *Document
	for i := block.Line; i < min(block.Line+lineCount, len(starts)); i++ {
		end := len(outer.Text)
		if i+1 < len(starts) {
			end = starts[i+1].offset
		}
		if strings.TrimSpace(outer.Text[starts[i].offset:end]) == "---" {
			current = nil
			continue
		}
		if current == nil {
			current = &Document{File: outer.File, Offset: outer.Offset + starts[i].offset, line: starts[i].fileLine}
			documents = append(documents, current)
		}
		current.Text = outer.Text[current.Offset-outer.Offset : end]
	}
	return documents
}

// tracedFinding has the place of what a person wrote, and the key of what was built.
func (o *Object) tracedFinding(rule finding.Rule, path Path, message, hint string) finding.Finding {
	spot := o.Origin.Trace(path)
	found := spot.Object.Finding(rule, spot.Path, message, hint)
	o.identify(&found, path)
	if mayBeSecret(o.Value) && (!mayBeSecret(spot.Object.Value) || o.hasSecretKey(path)) {
		found.Excerpt = finding.Excerpt{}
	}
	o.Conceal(&found, path)
	return o.Origin.Amend(found, path)
}

// tracedUnquoted leaves out a value that the tool has made, for which quotes in the file would change nothing.
func (o *Object) tracedUnquoted(path Path) (string, bool) {
	spot := o.Origin.Trace(path)
	text, unquoted := spot.Object.Unquoted(spot.Path)
	isSameField := spot.Path.LastKey() == path.LastKey() || spot.Path.LastKey() == "value"
	_, isWritten := spot.Path.Get(spot.Object.Value)
	return text, unquoted && isWritten && isSameField && !HasPlaceholder(text)
}

// survivesBuild reports whether kustomize, which reads YAML 1.2, reads no better than kubectl.
func (m Misreading) survivesBuild() bool {
	return m.Kind != KeyRetyped && m.Kind != KeyMergedOver
}

// Position returns the line and column in the file at which the document first has some text.
func (d *Document) Position(text string) (line, column int, found bool) {
	before, _, found := strings.Cut(d.Text, text)
	lastLine := before[strings.LastIndex(before, "\n")+1:]
	return d.line + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(lastLine), found
}

// Texts returns the Text of each item of a list. It is never nil.
func (s Spot) Texts() []string {
	texts := []string{}
	for _, item := range s.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}
