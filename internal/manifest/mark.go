package manifest

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cozystack/crdgate/internal/secret"
)

// MarkKind is what is special about a value.
type MarkKind int

// The kinds of mark.
const (
	// Secret values derive from a Secret, or from a file outside the repository, and no report shows them.
	Secret MarkKind = iota
	// Unknown values cannot be told offline. The object holds a stand-in.
	Unknown
	// Assumed values are what they would be by default, so the real ones may differ.
	Assumed
)

// StandIn is the text in the place of an unknown value. It is in the keys of findings on units that are named by such a
// value, so it must not change.
const StandIn = "crdgate-unknown-value"

// Mark says that the value at a path, and all beneath it, is of a kind. Marks travel with the object that has them.
//
// Where a tool makes objects out of marked values, it is run again on a twin of its input, which has other values at the
// marks. What then comes out differently derives from them.
type Mark struct {
	Path Path
	Kind MarkKind
	// InKey is set if it is the path's last key that is marked.
	InKey bool
	// Twin is what the object's twin has in its place, or nil to make something up.
	Twin any
	// Cipher is the text that an unknown value is encrypted as, if it is. It shows when the value changes.
	Cipher string
}

// IsMarked reports whether a mark of a kind is at a path, above it or beneath it.
func (o *Object) IsMarked(kind MarkKind, path Path) bool {
	return slices.ContainsFunc(o.Marks, func(mark Mark) bool { return mark.Kind == kind && mark.touches(path) })
}

// IsKeyMarked reports whether one of the keys on a path is of a kind, or is within a value that is.
func (o *Object) IsKeyMarked(kind MarkKind, path Path) bool {
	return slices.ContainsFunc(o.Marks, func(mark Mark) bool {
		return mark.Kind == kind && path.Within(mark.Path) && (mark.InKey || len(mark.Path) < len(path))
	})
}

// HasUnknownID reports whether its name or namespace is not known, so that it may or may not be the same as another object.
func (o *Object) HasUnknownID() bool {
	return o.IsMarked(Unknown, Keys("metadata", "name")) || o.IsMarked(Unknown, Keys("metadata", "namespace"))
}

// MarkedPaths returns where the marks of a kind are.
func (o *Object) MarkedPaths(kind MarkKind) (paths []Path) {
	for _, mark := range o.Marks {
		if mark.Kind == kind {
			paths = append(paths, mark.Path)
		}
	}
	return paths
}

// Reencrypted returns the paths of the encrypted values that an old revision of the object has in other ciphertext.
func (o *Object) Reencrypted(old *Object) (paths []Path) {
	for _, mark := range o.Marks {
		differs := func(other Mark) bool {
			return other.Cipher != "" && other.Cipher != mark.Cipher && slices.Equal(other.Path, mark.Path)
		}
		if mark.Cipher != "" && slices.ContainsFunc(old.Marks, differs) {
			paths = append(paths, mark.Path)
		}
	}
	return paths
}

// HasSecrets reports whether the object is a Secret, or has a value that derives from one.
func (o *Object) HasSecrets() bool {
	return o.Kind() == "Secret" || o.IsMarked(Secret, nil)
}

func (m Mark) touches(path Path) bool {
	return path.Within(m.Path) || m.Path.Within(path)
}

// WithMark returns a copy of the object with one more mark.
func (o *Object) WithMark(kind MarkKind, path Path) *Object {
	marked := *o
	marked.Marks = append(slices.Clip(o.Marks), Mark{Path: path, Kind: kind})
	return &marked
}

// Taint is a text that marks whatever it is copied into.
type Taint struct {
	Kind MarkKind
	Text string
}

// Taints returns the secret and unknown parts of the values at some paths.
func (o *Object) Taints(paths ...Path) (taints []Taint) {
	for _, mark := range o.Marks {
		if mark.Kind == Assumed || !slices.ContainsFunc(paths, mark.touches) {
			continue
		}
		for _, text := range mark.texts(o.Value) {
			taints = append(taints, Taint{Kind: mark.Kind, Text: text})
		}
	}
	return taints
}

// SecretTexts returns the secret parts of the object's values.
func (o *Object) SecretTexts() (texts []string) {
	for _, taint := range o.Taints(nil) {
		if taint.Kind == Secret {
			texts = append(texts, taint.Text)
		}
	}
	if mayBeSecret(o.Value) {
		for _, text := range DataOf(o.Value) {
			texts = append(texts, PartsOf(text)...)
		}
	}
	return texts
}

func (m Mark) texts(root map[string]any) []string {
	value, _ := m.Path.Get(root)
	return m.TextsIn(value)
}

// TextsIn returns the parts of a marked value that the twin lacks.
func (m Mark) TextsIn(value any) (texts []string) {
	if m.InKey {
		return []string{m.Path.LastKey()}
	}
	isInTwin := secret.WordsIn(Scalars(m.Twin)...)
	for _, scalar := range Scalars(value) {
		if spans := secret.Spans(scalar, isInTwin); len(spans) > 0 && m.Twin != nil {
			texts = append(texts, spans...)
		} else {
			texts = append(texts, linesOf(scalar)...)
		}
	}
	return texts
}

func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// Scalars returns the strings and numbers in a value, as text.
func Scalars(value any) (scalars []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			scalars = append(scalars, Scalars(value[key])...)
		}
	case []any:
		for _, item := range value {
			scalars = append(scalars, Scalars(item)...)
		}
	case string:
		return []string{value}
	case int64:
		return []string{strconv.FormatInt(value, 10)}
	case float64:
		return []string{strconv.FormatFloat(value, 'f', -1, 64)}
	}
	return scalars
}

// Inherit returns the marks of a value that a tool has made by copying texts about. isOwn says where it has copied none.
func Inherit(value map[string]any, taints []Taint, isOwn func(Path) bool) (marks []Mark) {
	if len(taints) == 0 {
		return nil
	}
	for _, path := range (Path{}).Descendants(value) {
		child, _ := path.Get(value)
		for _, kind := range []MarkKind{Secret, Unknown} {
			if key := path[len(path)-1].Key; withoutTaints(key, kind, taints) != key && !isOwn(path) {
				marks = append(marks, Mark{Path: path, Kind: kind, InKey: true})
			}
			if !isScalar(child) {
				continue
			}
			text := Scalars(child)[0]
			if twin := withoutTaints(text, kind, taints); twin != text && !isOwn(path) {
				marks = append(marks, Mark{Path: path, Kind: kind, Twin: likeScalar(child, twin)})
			}
		}
	}
	return marks
}

func withoutTaints(text string, kind MarkKind, taints []Taint) string {
	// A text of this length is not within another by chance.
	const distinctLength = 8
	for _, taint := range taints {
		if taint.Kind == kind && (len(taint.Text) >= distinctLength || secret.Has(text, taint.Text)) {
			text = strings.ReplaceAll(text, taint.Text, secret.Scramble(taint.Text))
		}
	}
	return text
}
