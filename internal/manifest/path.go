package manifest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Step is a map key or, if IsIndex, a list index.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// Path leads from the root of an object to one of its values. Extending a path never changes it.
type Path []Step

// Keys returns the path through the given map keys.
func Keys(keys ...string) Path {
	return Path{}.Key(keys...)
}

// Key extends the path by map keys.
func (p Path) Key(keys ...string) Path {
	longer := append(make(Path, 0, len(p)+len(keys)), p...)
	for _, key := range keys {
		longer = append(longer, Step{Key: key})
	}
	return longer
}

// Index extends the path by a list index.
func (p Path) Index(i int) Path {
	return slices.Concat(p, Path{{Index: i, IsIndex: true}})
}

// Parent returns the path without its last step.
func (p Path) Parent() Path {
	return slices.Clip(p[:max(len(p)-1, 0)])
}

// LastKey returns the last step that is a map key.
func (p Path) LastKey() string {
	for _, step := range slices.Backward(p) {
		if !step.IsIndex {
			return step.Key
		}
	}
	return ""
}

// Within reports whether p is ancestor, or lies beneath it.
func (p Path) Within(ancestor Path) bool {
	return len(p) >= len(ancestor) && slices.Equal(p[:len(ancestor)], ancestor)
}

// isBare is true of a key that needs no quotes. It avoids a regular expression, since sorting findings calls it often.
func isBare(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		isAlphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !isAlphanumeric && r != '_' && r != '$' && r != '-'
	})
}

// String writes the path as .spec.versions[0]["a.b"].
func (p Path) String() string {
	var out strings.Builder
	for _, step := range p {
		switch {
		case step.IsIndex:
			out.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case isBare(step.Key):
			out.WriteByte('.')
			out.WriteString(step.Key)
		default:
			out.WriteString("[" + strconv.Quote(step.Key) + "]")
		}
	}
	return out.String()
}

var printedStep = regexp.MustCompile(`\.([^.\[]+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]`)

// ParsePath reads what String has written.
func ParsePath(text string) (path Path) {
	for _, match := range printedStep.FindAllStringSubmatch(text, -1) {
		if index, err := strconv.Atoi(match[2]); err == nil {
			path = path.Index(index)
		} else if key, err := strconv.Unquote(match[3]); err == nil {
			path = path.Key(key)
		} else {
			path = path.Key(match[1])
		}
	}
	return path
}

// Pointer writes the path as a JSON pointer.
func (p Path) Pointer() string {
	var pointer strings.Builder
	for _, step := range p {
		if step.IsIndex {
			pointer.WriteString("/" + strconv.Itoa(step.Index))
		} else {
			pointer.WriteString("/" + pointerEscapes.Replace(step.Key))
		}
	}
	return pointer.String()
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Get returns the value at the path.
func (p Path) Get(value any) (any, bool) {
	for _, step := range p {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[step.Key]
			found = found && !step.IsIndex
		case []any:
			found = step.IsIndex && step.Index < len(parent)
			if found {
				value = parent[step.Index]
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

// Set replaces the value at the path, if its parent exists.
func (p Path) Set(root, value any) {
	parent, _ := p.Parent().Get(root)
	switch parent := parent.(type) {
	case map[string]any:
		parent[p[len(p)-1].Key] = value
	case []any:
		parent[p[len(p)-1].Index] = value
	}
}

// Delete removes the value at the path. A list item becomes null, so that other paths still hold.
func (p Path) Delete(root any) {
	parent, _ := p.Parent().Get(root)
	if entries, isMap := parent.(map[string]any); isMap {
		delete(entries, p[len(p)-1].Key)
		return
	}
	p.Set(root, nil)
}

// ParseFieldPath reads a path as the API server prints it, a.b[c][0]. That form does not escape
// keys, so they are matched against the value that the path is about.
func ParseFieldPath(field string, value any) Path {
	var path Path
	for rest := "." + strings.TrimPrefix(field, "."); rest != "" && rest != "."; {
		step, length := matchKey(rest, value)
		if length == 0 {
			step, length = splitStep(rest, value)
		}
		path = append(path, step)
		rest = rest[length:]
		value, _ = Path{step}.Get(value)
	}
	return path
}

// matchKey finds the longest key of value that rest starts with.
func matchKey(rest string, value any) (step Step, length int) {
	entries, _ := value.(map[string]any)
	for end := len(rest); end > 0 && len(entries) > 0; end-- {
		if end < len(rest) && rest[end] != '.' && rest[end] != '[' {
			continue
		}
		for _, marks := range [][2]string{{".", ""}, {"[", "]"}, {".[", "]"}} {
			key, opens := strings.CutPrefix(rest[:end], marks[0])
			key, closes := strings.CutSuffix(key, marks[1])
			if _, exists := entries[key]; opens && closes && exists {
				return Step{Key: key}, end
			}
		}
	}
	return Step{}, 0
}

var firstStep = regexp.MustCompile(`^(?:\.?\[([^\]]*)\]|[.\[]?([^.\[]*))`)

func splitStep(rest string, value any) (step Step, length int) {
	match := firstStep.FindStringSubmatch(rest)
	name := match[1] + match[2]
	_, inMap := value.(map[string]any)
	if index, err := strconv.Atoi(name); err == nil && index >= 0 && !inMap {
		return Step{Index: index, IsIndex: true}, len(match[0])
	}
	return Step{Key: name}, len(match[0])
}
