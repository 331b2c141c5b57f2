package manifest

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/secret"
)

// Twin returns the object's value with others at the marks of a kind.
func (o *Object) Twin(kind MarkKind) map[string]any {
	twin := runtime.DeepCopyJSON(o.Value)
	// Inner keys go first, so that the paths to the others still hold.
	marks := slices.SortedStableFunc(slices.Values(o.Marks), func(a, b Mark) int { return len(b.Path) - len(a.Path) })
	for _, inKey := range []bool{false, true} {
		for _, mark := range marks {
			if mark.Kind == kind && mark.InKey == inKey {
				mark.replaceIn(twin)
			}
		}
	}
	if kind == Secret && o.Kind() == "Secret" {
		scrambleSecret(twin, o.Value)
	}
	return twin
}

func (m Mark) replaceIn(twin map[string]any) {
	value, isThere := m.Path.Get(twin)
	switch {
	case !isThere || len(m.Path) == 0:
	case m.InKey:
		m.Path.Delete(twin)
		m.Path.Parent().Key(secret.Scramble(m.Path.LastKey())).Set(twin, value)
	case m.Twin != nil:
		m.Path.Set(twin, runtime.DeepCopyJSONValue(m.Twin))
	default:
		m.Path.Set(twin, Scramble(value))
	}
}

// scrambleSecret gives the twin of a Secret other data, with the same keys.
func scrambleSecret(twin, original map[string]any) {
	if applied, isThere := lastAppliedPath.Get(original); isThere {
		lastAppliedPath.Set(twin, Scramble(applied))
	}
	for _, field := range []string{"data", "stringData"} {
		entries, _ := original[field].(map[string]any)
		scrambled := map[string]any{}
		for key, value := range entries {
			text, _ := value.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && field == "data" {
				scrambled[key] = base64.StdEncoding.EncodeToString([]byte(ScrambleFile(string(decoded))))
			} else {
				scrambled[key] = ScrambleFile(text)
			}
		}
		if entries != nil {
			twin[field] = scrambled
		}
	}
}

// ScrambleFile is Scramble for a text, which keeps its keys if it is YAML or JSON.
func ScrambleFile(text string) string {
	structured, isStructured := structureOf(text)
	if !isStructured {
		return Scramble(text).(string)
	}
	// JSON is YAML too, and what was decoded encodes.
	scrambled, _ := json.Marshal(Scramble(structured))
	return string(scrambled)
}

func structureOf(text string) (any, bool) {
	decoded, err := (&File{Text: text}).Part(0, len(text)).Decode()
	if err != nil {
		return nil, false
	}
	entries, _ := decoded.Value.(map[string]any)
	items, _ := decoded.Value.([]any)
	return decoded.Value, len(entries)+len(items) > 0
}

// PartsOf returns a text with what a template may take out of it: its scalars if it is YAML or JSON, and else its lines.
func PartsOf(text string) []string {
	parts := []string{strings.TrimSpace(text)}
	if structured, isStructured := structureOf(text); isStructured {
		parts = Scalars(structured)
	}
	for _, line := range linesOf(strings.Join(parts, "\n")) {
		parts = append(parts, line)
		// As in an .env file.
		if _, assigned, _ := strings.Cut(line, "="); strings.Trim(assigned, `"' =`) != "" {
			parts = append(parts, strings.Trim(assigned, `"' `))
		}
	}
	return parts
}

// Scramble returns a value of the same shape with other strings and numbers. Switches stay as they are, so that a
// template takes the same branches.
func Scramble(value any) any {
	switch value := value.(type) {
	case map[string]any:
		entries := make(map[string]any, len(value))
		for key, item := range value {
			// A password that a comma or a colon has cut up comes out as a key with no value.
			if item == nil {
				key = secret.Scramble(key)
			}
			entries[key] = Scramble(item)
		}
		return entries
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = Scramble(item)
		}
		return items
	}
	if !isScalar(value) || slices.Contains([]any{"true", "false", int64(0), 0.0}, value) {
		return value
	}
	return likeScalar(value, secret.Scramble(Scalars(value)[0]))
}

// isScalar is true of a string or a number.
func isScalar(value any) bool {
	switch value.(type) {
	case string, int64, float64:
		return true
	}
	return false
}

// likeScalar gives a text the type of a model, if it can have that.
func likeScalar(model any, text string) any {
	switch model.(type) {
	case int64:
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return number
		}
	case float64:
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
	}
	return text
}

// Differences returns a mark for each scalar and each key of a value that its twin, which may be nil, does not share.
// isPublic, if set, spares the texts that are known to be public all the same.
func Differences(value, twin map[string]any, kind MarkKind, isPublic func(text string) bool) []Mark {
	c := comparison{kind: kind, isPublic: isPublic}
	c.compare(nil, value, twin)
	return c.marks
}

type comparison struct {
	kind     MarkKind
	isPublic func(text string) bool
	marks    []Mark
}

func (c *comparison) compare(path Path, value, twin any) {
	switch value := value.(type) {
	case map[string]any:
		others, _ := twin.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			other, isShared := others[key]
			if !isShared {
				c.add(Mark{Path: path.Key(key), InKey: true}, key)
			}
			c.compare(path.Key(key), value[key], other)
		}
	case []any:
		others, _ := twin.([]any)
		for i, item := range value {
			var other any
			if i < len(others) {
				other = others[i]
			}
			c.compare(path.Index(i), item, other)
		}
	default:
		if !reflect.DeepEqual(value, twin) {
			c.add(Mark{Path: path, Twin: twin}, strings.Join(Scalars(value), ""))
		}
	}
}

func (c *comparison) add(mark Mark, text string) {
	if c.isPublic == nil || !c.isPublic(text) {
		mark.Kind = c.kind
		c.marks = append(c.marks, mark)
	}
}
