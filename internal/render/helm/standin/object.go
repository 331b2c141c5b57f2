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

// maxDepth ends the nesting where a name is, by some path, its own child.
const maxDepth = 4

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
	object["spec"] = v.everything(maxDepth)
	object["status"] = v.everything(maxDepth)
	// Some kinds, such as Endpoints and StorageClass, keep their fields at the top. With items it would pass for a list.
	for field := range v.names {
		if object[field] == nil && field != "items" {
			object[field] = v.value(field, maxDepth)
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
