package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/finding"
)

// Unfolded is an object in which a string of JSON has been replaced by the map that it spells.
type Unfolded struct {
	*Object
	// Repeated are the keys that the JSON has twice, with different values.
	Repeated []Path
}

// Unfold decodes the string at a path. Findings beneath that path then point into the JSON, if it is written as a
// literal block. If it is no map in JSON, Unfold returns a finding that says why, and has no hint.
func (o *Object) Unfold(path Path) (Unfolded, *finding.Finding) {
	document, isInFile := o.jsonAt(path)
	var value map[string]json.RawMessage
	if err := json.Unmarshal([]byte(document.Text), &value); err != nil || value == nil {
		return Unfolded{}, o.notJSON(path, document, isInFile, err)
	}
	decoded, err := document.Decode()
	if err != nil {
		return Unfolded{}, new(o.Finding(LimitRule, path, err.problem, ""))
	}
	origin := unfolding{outer: o, at: path}
	if isInFile {
		origin.inner = &Object{Value: decoded.Value.(map[string]any), Document: decoded}
	}
	unfolded := Unfolded{Object: &Object{Value: runtime.DeepCopyJSON(o.Value), Document: o.Document, Root: o.Root}}
	unfolded.Origin = origin
	unfolded.Marks = o.Marks
	path.Set(unfolded.Value, decoded.Value)
	for _, misreading := range decoded.misreadings {
		if misreading.Kind == KeyReplaced {
			unfolded.Repeated = append(unfolded.Repeated, slices.Concat(path, misreading.Path))
		}
	}
	return unfolded, nil
}

// jsonAt returns the string at a path as a document, which has the file's lines if it stands there as it is.
func (o *Object) jsonAt(path Path) (document *Document, isInFile bool) {
	spot := Spot{Object: o, Path: path}
	if embedded := spot.Embedded(); len(embedded) == 1 && !o.IsSecret(path) && spot.Written().Text() == spot.Text() {
		embedded[0].isJSON = true
		return embedded[0], true
	}
	return &Document{File: &File{Name: o.FileName()}, Text: spot.Text(), line: 1, isJSON: true}, false
}

func (o *Object) notJSON(path Path, document *Document, isInFile bool, err error) *finding.Finding {
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	if !isSyntax {
		return new(o.Finding(SyntaxRule, path, path.LastKey()+" is not a JSON object", ""))
	}
	found := o.Finding(SyntaxRule, path, fmt.Sprintf("%s is not JSON (%v)", path.LastKey(), err), "")
	if isInFile {
		before := strings.TrimRight(document.Text[:syntax.Offset], " \t\r\n")
		_, size := utf8.DecodeLastRuneInString(before)
		offset := len(before) - size
		starts := document.lineStarts(1 + strings.Count(before, "\n"))
		line := starts[len(starts)-1]
		document.place(&found, line, offset, size)
		found.Column = 1 + utf8.RuneCountInString(document.Text[line.fileLineOffset:offset])
	}
	return &found
}

// unfolding is the origin of an Unfolded. inner is nil if the JSON has no lines of its own.
type unfolding struct {
	outer, inner *Object
	at           Path
}

func (u unfolding) Trace(path Path) Spot {
	switch {
	case !path.Within(u.at):
		return Spot{Object: u.outer, Path: path}
	case u.inner == nil:
		return Spot{Object: u.outer, Path: u.at}
	}
	return Spot{Object: u.inner, Path: path[len(u.at):]}
}

func (u unfolding) Amend(found finding.Finding, path Path) finding.Finding {
	if u.inner == nil || u.outer.Origin == nil || !path.Within(u.at) {
		return found
	}
	return u.outer.Origin.Amend(found, u.at)
}
