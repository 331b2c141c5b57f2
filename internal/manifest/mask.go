package manifest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/secret"
)

// Masker takes an object's secrets out of one of its forms, such as the one that the server stores.
type Masker struct {
	object *Object
	form   map[string]any
	texts  []string
}

// MaskerOf returns that of a form of the object.
func (o *Object) MaskerOf(form map[string]any) Masker {
	return Masker{object: o, form: form, texts: o.SecretTexts()}
}

// Value returns a copy of the form's value at a path, with a mask in the place of each secret.
func (m Masker) Value(path Path) any {
	value, _ := path.Get(m.form)
	return m.mask(value, path, path.Counterpart(m.form, m.object.Value))
}

// Key returns the last key of a path of the form, or a mask.
func (m Masker) Key(path Path) string {
	return m.key(path.LastKey(), path.Counterpart(m.form, m.object.Value))
}

func (m Masker) key(key string, written Path) string {
	if m.object.IsKeyMarked(Secret, written) || m.object.hasSecretKey(written) {
		return secret.Mask
	}
	return key
}

// mask takes the value's paths in the form and in the object.
func (m Masker) mask(value any, path, written Path) any {
	isWithinMark := func(mark Mark) bool { return mark.Kind == Secret && written.Within(mark.Path) }
	isData := path.InSecretData(m.form) && len(path) == 1 // Its keys are no secret.
	if slices.ContainsFunc(m.object.Marks, isWithinMark) && !isData {
		return secret.Mask
	}
	switch value := value.(type) {
	case map[string]any:
		entries := make(map[string]any, len(value))
		for i, key := range slices.Sorted(maps.Keys(value)) {
			shown := m.key(key, written.Key(key))
			if shown != key {
				shown = fmt.Sprint(shown, i+1)
			}
			entries[shown] = m.mask(value[key], path.Key(key), written.Key(key))
		}
		return entries
	case []any:
		items := make([]any, len(value))
		for i := range value {
			items[i] = m.Value(path.Index(i))
		}
		return items
	case nil:
		return nil
	}
	if m.object.IsSecret(written) {
		return secret.Mask
	}
	// The server fills in some fields from others.
	if own, _ := written.Get(m.object.Value); own != value && secret.HideAll(fmt.Sprint(value), m.texts) != fmt.Sprint(value) {
		return secret.Mask
	}
	return value
}

// HashSuffix matches what kustomize puts after the name of an object that it generates.
var HashSuffix = regexp.MustCompile(`-[bcdfghkmt2456789]{10}$`)

// SecretHash returns that of a generated Secret, by which a weak password could be guessed, or "".
func (o *Object) SecretHash() string {
	if o.Kind() != "Secret" || o.Origin == nil {
		return ""
	}
	return strings.TrimPrefix(HashSuffix.FindString(o.Name()), "-")
}

// WithTexts returns a copy of a decoded value in which each string and key has been replaced.
func WithTexts(value any, replace func(string) string) any {
	switch value := value.(type) {
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, entry := range value {
			entries[replace(key)] = WithTexts(entry, replace)
		}
		return entries
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = WithTexts(item, replace)
		}
		return items
	case string:
		return replace(value)
	}
	return value
}
