package standin

import (
	"cmp"
	"encoding/base64"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Text fills every leaf of a stand-in. It is a DNS label, and valid base64.
const Text = "crdgatestandin00"

// Style is how much structure a stand-in has.
type Style int

// The styles, in the order in which to try them.
const (
	// Shaped nests maps and lists as the templates' field chains suggest.
	Shaped Style = iota
	// Flat has only text beneath data, spec and status, for templates that take those whole.
	Flat
	// Bare has none of the templates' fields beneath them.
	Bare
)

// Styles is the number of styles.
const Styles = 3

const (
	// maxDepth ends the nesting where a name is, by some path, its own child.
	maxDepth = 4
	// maxValues makes a stand-in shallower, where names have so many children that each level multiplies its size.
	maxValues = 100_000
)

// depth returns the most levels that a stand-in can have within maxValues.
func (v *Vocabulary) depth() int {
	// sizes has, for each name, how many values are at and beneath it with the levels so far.
	sizes := map[string]int{}
	for name := range v.names {
		sizes[name] = 1
	}
	for depth := range maxDepth {
		deeper := map[string]int{}
		total := 0
		for name := range v.names {
			deeper[name] = v.size(name, sizes)
			total += deeper[name]
		}
		if total > maxValues {
			return depth
		}
		sizes = deeper
	}
	return maxDepth
}

// size counts what value gives for a name, from the sizes of its children.
func (v *Vocabulary) size(name string, ofChildren map[string]int) int {
	size := 1
	switch {
	case v.lists[name]:
		size += len(v.names)
	case v.expected[name] == nil:
		for _, child := range v.children[name] {
			size += ofChildren[child]
		}
	}
	return size
}

// Object returns a new stand-in. An empty namespace or name becomes Text.
func (v *Vocabulary) Object(kind schema.GroupVersionKind, namespace, name string, style Style) map[string]any {
	data := v.texts(style)
	if kind.Kind == "Secret" {
		for key, text := range data {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text.(string)))
		}
	}
	object := map[string]any{
		"apiVersion": kind.GroupVersion().String(),
		"kind":       kind.Kind,
		"metadata": map[string]any{
			"name":        cmp.Or(name, Text),
			"namespace":   cmp.Or(namespace, Text),
			"uid":         Text,
			"labels":      v.texts(style),
			"annotations": v.texts(style),
		},
		"data": data,
	}
	if style != Shaped {
		object["spec"] = v.texts(style)
		object["status"] = v.texts(style)
		return object
	}
	depth := v.depth()
	object["spec"] = v.everything(depth)
	object["status"] = v.everything(depth)
	// Some kinds, such as Endpoints and StorageClass, keep their fields at the top. With items it would pass for a list.
	for field := range v.names {
		if object[field] == nil && field != "items" {
			object[field] = v.value(field, depth)
		}
	}
	return object
}

func (v *Vocabulary) texts(style Style) map[string]any {
	entries := map[string]any{Text: Text}
	if style == Bare {
		return entries
	}
	for name := range v.names {
		entries[name] = Text
		if expected, isText := v.expected[name].(string); isText {
			entries[name] = expected
		}
	}
	return entries
}

func (v *Vocabulary) everything(depth int) map[string]any {
	entries := map[string]any{}
	for name := range v.names {
		entries[name] = v.value(name, depth)
	}
	return entries
}

func (v *Vocabulary) value(name string, depth int) any {
	switch {
	case v.lists[name] && depth > 0:
		return []any{v.everything(0)}
	case v.expected[name] != nil:
		return v.expected[name]
	case len(v.children[name]) == 0 || depth == 0:
		return Text
	}
	entries := map[string]any{}
	for _, child := range v.children[name] {
		entries[child] = v.value(child, depth-1)
	}
	return entries
}
