package manifest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/finding"
)

// Object is a Kubernetes object: a whole document, or an item of a List.
type Object struct {
	Value    map[string]any
	Document *Decoded
	// Root is where the object sits in its document.
	Root Path
	// Origin is set if a tool has built the object. Document and Root are then those of what it started from.
	Origin Origin
	Marks  []Mark
}

// Objects returns the document's object, or the items if it is a List. Other YAML has none.
func (d *Decoded) Objects() []*Object {
	return d.objectsAt(nil, d.Value)
}

func (d *Decoded) objectsAt(root Path, value any) []*Object {
	entries, isMap := value.(map[string]any)
	if !isMap {
		return nil
	}
	object := &Object{Value: entries, Document: d, Root: root}
	if d.File.Outside {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if key != "apiVersion" && key != "kind" {
				object.Marks = append(object.Marks, Mark{Path: Keys(key), Kind: Secret})
			}
		}
	}
	items, hasItems := entries["items"].([]any)
	itemKind, namedList := strings.CutSuffix(object.Kind(), "List")
	if !namedList || !hasItems && itemKind != "" {
		return []*Object{object}
	}
	var objects []*Object
	for i, item := range items {
		// The server leaves the type out of a typed list's items, and kubectl puts it back.
		if fields, isMap := item.(map[string]any); isMap && itemKind != "" && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["kind"], fields["apiVersion"] = itemKind, object.APIVersion()
		}
		objects = append(objects, d.objectsAt(root.Key("items").Index(i), item)...)
	}
	return objects
}

// Objects decodes every document of the file.
func (f *File) Objects() (objects []*Object, unreadable []*Error) {
	for _, document := range f.Documents() {
		if decoded, err := document.DecodeObjects(); err != nil {
			unreadable = append(unreadable, err)
		} else {
			objects = append(objects, decoded.Objects()...)
		}
	}
	return objects, unreadable
}

// Text returns the string at the given keys, or "".
func (o *Object) Text(keys ...string) string {
	value, _ := Keys(keys...).Get(o.Value)
	text, _ := value.(string)
	return text
}

// Mentions reports whether a string beneath some keys is exactly a text.
func (o *Object) Mentions(text string, keys ...string) bool {
	value, _ := Keys(keys...).Get(o.Value)
	return slices.Contains(Scalars(value), text)
}

// APIVersion returns the object's apiVersion.
func (o *Object) APIVersion() string { return o.Text("apiVersion") }

// Kind returns the object's kind.
func (o *Object) Kind() string { return o.Text("kind") }

// Name returns the object's metadata.name.
func (o *Object) Name() string { return o.Text("metadata", "name") }

// GVK returns the object's group, version and kind.
func (o *Object) GVK() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion(), o.Kind())
}

// ID names the object in findings, as Kind/name.
func (o *Object) ID() string { return o.Kind() + "/" + o.Name() }

// Subject tells the object from all others in a finding's key. It leaves out the version, which is only a view of it.
func (o *Object) Subject() string {
	return o.GVK().GroupKind().String() + "/" + o.Text("metadata", "namespace") + "/" + o.Name()
}

// FileName returns the name of the file that holds the object.
func (o *Object) FileName() string { return o.Document.File.Name }

// Where names the object's file in a message, as REVISION:FILE if it is from a revision.
func (o *Object) Where() string {
	if revision := o.Document.File.Revision; revision != "" {
		return revision + ":" + o.FileName()
	}
	return o.FileName()
}

// Annotations returns the annotations that are strings.
func (o *Object) Annotations() map[string]string {
	written, _ := Keys("metadata", "annotations").Get(o.Value)
	entries, _ := written.(map[string]any)
	annotations := make(map[string]string, len(entries))
	for key, value := range entries {
		if text, isString := value.(string); isString {
			annotations[key] = text
		}
	}
	return annotations
}

// Find returns where the value at a path is written; see Decoded.Find.
func (o *Object) Find(path Path) (Entry, bool) {
	if o.Origin != nil {
		spot := o.Origin.Trace(path)
		return spot.Object.Find(spot.Path)
	}
	return o.Document.Find(slices.Concat(o.Root, path))
}

// Unquoted returns the text of the scalar at a path, if it is written without quotes.
func (o *Object) Unquoted(path Path) (string, bool) {
	if o.Origin != nil {
		return o.tracedUnquoted(path)
	}
	entry, found := o.Find(path)
	node := resolve(entry.Value)
	return node.Value, found && node.Kind == yaml.ScalarNode && node.Style == 0
}

// Misreadings lists where kubectl reads the object otherwise than it is written.
func (o *Object) Misreadings() []Misreading {
	var within []Misreading
	for _, misreading := range o.Document.misreadingsNear(o.Root) {
		if misreading.Path.Within(o.Root) && (o.Origin == nil || misreading.survivesBuild()) {
			misreading.Path = misreading.Path[len(o.Root):]
			within = append(within, misreading)
		}
	}
	return within
}

// Finding reports a mistake at the key that a path ends in, or at the nearest one that is written.
func (o *Object) Finding(rule finding.Rule, path Path, message, hint string) finding.Finding {
	if o.Origin != nil {
		return o.tracedFinding(rule, path, message, hint)
	}
	found := o.unplaced(rule, path, message, hint)
	o.Document.placeAtPath(&found, slices.Concat(o.Root, path))
	o.conceal(&found, path)
	return found
}

// MisreadingFinding reports a misreading at its own key, which may have lost to another.
func (o *Object) MisreadingFinding(rule finding.Rule, misreading Misreading, message, hint string) finding.Finding {
	found := o.unplaced(rule, misreading.Path, message, hint)
	o.Document.placeAt(&found, misreading.node)
	o.conceal(&found, misreading.Path)
	return found
}

func (o *Object) unplaced(rule finding.Rule, path Path, message, hint string) finding.Finding {
	found := rule.InFile(o.FileName(), strings.Clone(message), hint)
	o.identify(&found, path)
	return found
}

func (o *Object) identify(found *finding.Finding, path Path) {
	found.Object, found.Path = o.ID(), path.String()
	found.Subject, found.Field = o.Subject(), path.Stable(o.Value)
	found.InCRD = o.crdPlace(path)
}
