package diff

import (
	"cmp"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/sample"
	"github.com/cozystack/crdgate/markers/options"
)

// side is the schema in effect at one place of one CRD, or nil where the server prunes.
type side struct {
	schema *crdschema.Schema
	// path is where that is written, or would be.
	path manifest.Path
}

// pair is one place in an object, with what each CRD says about it.
type pair struct {
	old, updated side
	// parent is nil at the root. step leads here from it.
	parent *pair
	step   options.Step
	// renamed is set on first use.
	renamed map[string]string
}

// unknownKey stands for every key that neither schema names.
const unknownKey = "anyKey"

func (p pair) String() string {
	return cmp.Or(p.fieldPath().String(), "the object")
}

func (p pair) fieldPath() (path options.Path) {
	for ; p.parent != nil; p = *p.parent {
		path = slices.Insert(path, 0, p.step)
	}
	return path
}

// inNewFile returns the pair without its old path, so that a finding is never placed there.
func (p pair) inNewFile() pair {
	p.old.path = nil
	return p
}

// objectPath returns where an example has this place.
func (p pair) objectPath() manifest.Path {
	switch {
	case p.parent == nil:
		return nil
	case p.step.Kind == options.Items:
		return p.parent.objectPath().Index(0)
	}
	return p.parent.objectPath().Key(p.key())
}

func (p pair) key() string {
	return cmp.Or(p.step.Name, unknownKey)
}

func (s side) child(step options.Step) side {
	var child side
	var keys []string
	switch name := cmp.Or(step.Name, "\x00"); {
	case s.schema == nil:
		return side{}
	case step.Kind == options.Items:
		child.schema = crdschema.Element(s.schema)
		keys = []string{"items"}
	case crdschema.Property(s.schema, name) != nil:
		child.schema = crdschema.Property(s.schema, name)
		keys = []string{"properties", name}
	case s.schema.AdditionalProperties != nil:
		child.schema = crdschema.Child(s.schema, name)
		keys = []string{"additionalProperties"}
	default:
		child.schema = crdschema.Child(s.schema, name)
		keys = []string{"x-kubernetes-preserve-unknown-fields"}
	}
	if child.schema != nil && child.schema.XEmbeddedResource {
		child.schema = asResource(child.schema)
	}
	if child.schema != nil && s.path != nil {
		child.path = s.path.Key(keys...)
	}
	return child
}

// rootOf returns the root of a version's objects.
func rootOf(crd *apiextensionsv1.CustomResourceDefinition, index int) side {
	schema := crdschema.Of(crd.Spec.Versions[index])
	if schema == nil {
		return side{}
	}
	return side{asResource(schema), manifest.SchemaPath(index)}
}

// follow goes from a root to the place of a pair.
func (s side) follow(p pair) side {
	if p.parent == nil {
		return s
	}
	return s.follow(*p.parent).child(p.step)
}

func (p *pair) child(step options.Step) pair {
	return pair{old: p.old.child(step), updated: p.updated.child(step), parent: p, step: step}
}

// asResource spells out the fields that the server keeps in a root or embedded resource, declared or not.
func asResource(schema *crdschema.Schema) *crdschema.Schema {
	declare := func(parent crdschema.Schema, names ...string) crdschema.Schema {
		properties := map[string]crdschema.Schema{}
		for _, name := range names {
			properties[name] = crdschema.Schema{Type: "string"}
		}
		maps.Copy(properties, parent.Properties)
		parent.Properties = properties
		return parent
	}
	resource := declare(*schema, "apiVersion", "kind")
	metadata := declare(resource.Properties["metadata"], "name", "generateName", "namespace")
	for _, name := range []string{"name", "generateName"} {
		text := metadata.Properties[name]
		text.MinLength = new(max(ptr.Deref(text.MinLength, 0), 1))
		text.MaxLength = new(min(ptr.Deref(text.MaxLength, 253), 253))
		metadata.Properties[name] = text
	}
	for _, name := range []string{"labels", "annotations"} {
		if _, declared := metadata.Properties[name]; !declared {
			values := &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &crdschema.Schema{Type: "string"}}
			metadata.Properties[name] = crdschema.Schema{Type: "object", AdditionalProperties: values}
		}
	}
	if _, declared := metadata.Properties["finalizers"]; !declared {
		items := &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &crdschema.Schema{Type: "string"}}
		metadata.Properties["finalizers"] = crdschema.Schema{Type: "array", Items: items}
	}
	metadata.Type = "object"
	metadata.XPreserveUnknownFields = new(true)
	resource.Properties["metadata"] = metadata
	resource.Required = slices.DeleteFunc(slices.Clone(resource.Required), func(name string) bool {
		return name == "apiVersion" || name == "kind" || name == "metadata" && !schema.XEmbeddedResource
	})
	return &resource
}

// The usual ways to make a value for a change.

func anyValue(p pair) func(*sample.Sampler) any {
	return func(s *sample.Sampler) any { return s.Value(p.old.schema) }
}

func oneOf(values ...any) func(*sample.Sampler) any {
	return func(s *sample.Sampler) any { return runtime.DeepCopyJSONValue(sample.Pick(s, values)) }
}

func withField(p pair, name string) func(*sample.Sampler) any {
	return func(s *sample.Sampler) any {
		object := s.Object(p.old.schema, 0)
		if child := crdschema.Child(p.old.schema, name); child != nil {
			object[name] = s.Object(child, 1)
		}
		return object
	}
}

func withoutField(p pair, name string) func(*sample.Sampler) any {
	return func(s *sample.Sampler) any {
		object := s.Object(p.old.schema, 0)
		delete(object, name)
		return object
	}
}
