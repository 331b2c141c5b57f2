package manifest

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
)

// Outline returns a CRD without its schemas, which are nearly all of its weight, for a caller that keeps many.
// It still places findings about its name and its spec.names.
func (o *Object) Outline() *Object {
	spec, _ := o.Value["spec"].(map[string]any)
	versions, _ := spec["versions"].([]any)
	// The items of a List share one document, which the others keep in memory anyway, and so does an origin.
	if versions == nil || len(o.Root) > 0 || o.Origin != nil {
		return o
	}
	bare := make([]any, len(versions))
	for i, version := range versions {
		entries, _ := version.(map[string]any)
		entries = maps.Clone(entries)
		delete(entries, "schema")
		bare[i] = entries
	}
	spec = maps.Clone(spec)
	spec["versions"] = bare
	shallow := maps.Clone(o.Value)
	shallow["spec"] = spec
	// Decoded strings point into the file's text, and would keep all of it in memory.
	var value map[string]any
	if text, err := json.Marshal(shallow); err != nil || json.Unmarshal(text, &value) != nil {
		return o
	}
	document := o.Document.beforeVersions().undecoded()
	document.Value = value
	document.plain = o.Document.plain
	return &Object{Value: value, Document: document}
}

// beforeVersions lets go of the file's text, if the names stand before the versions, as generators write them.
func (d *Decoded) beforeVersions() *Document {
	head, _, _ := strings.Cut(d.Text, "\n  versions:\n")
	if !d.plain || !strings.Contains(head, "\nmetadata:\n") || !strings.Contains(head, "\n  names:\n") {
		return d.Document
	}
	file := *d.File
	file.Text = ""
	document := d.WithText(strings.Clone(head))
	document.File = &file
	return document
}
