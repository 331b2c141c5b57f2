package crdschema

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
)

// The schemas that hold in effect where none is written.
var (
	// Anything is kept as it is.
	Anything = &Schema{Nullable: true, XPreserveUnknownFields: new(true)}
	// AnyShallow is kept, but the fields of an object in it are pruned.
	AnyShallow = &Schema{Nullable: true}
)

// Child returns the schema in effect for a key of an object, or nil if the server prunes that key.
func Child(parent *Schema, name string) *Schema {
	switch {
	case Property(parent, name) != nil:
		return Property(parent, name)
	case Values(parent) != nil:
		return Values(parent)
	case parent.AdditionalProperties != nil && parent.AdditionalProperties.Allows:
		return AnyShallow
	case KeepsUnknown(parent) && parent.AdditionalProperties == nil:
		return Anything
	}
	return nil
}

// Element returns the schema in effect for a list's items, which keep unknown fields if the list does.
func Element(list *Schema) *Schema {
	switch items := Items(list); {
	case items == nil && KeepsUnknown(list):
		return Anything
	case items == nil:
		return AnyShallow
	case KeepsUnknown(list):
		kept := *items
		kept.XPreserveUnknownFields = new(true)
		return &kept
	default:
		return items
	}
}

// ListType returns a list's x-kubernetes-list-type, or its default.
func ListType(list *Schema) string {
	return ptr.Deref(list.XListType, "atomic")
}

// Branches returns the schemas under allOf, anyOf, oneOf and not.
func Branches(schema *Schema) []Schema {
	branches := slices.Concat(schema.AllOf, schema.AnyOf, schema.OneOf)
	if schema.Not != nil {
		branches = append(branches, *schema.Not)
	}
	return branches
}

// Enum returns the decoded values of a schema's enum.
func Enum(schema *Schema) (values []any) {
	for i := range schema.Enum {
		values = append(values, Decoded(&schema.Enum[i]))
	}
	return values
}

// Decoded returns the value of a default or an enum entry, or nil if there is none.
func Decoded(raw *apiextensionsv1.JSON) (value any) {
	if raw != nil && len(raw.Raw) > 0 {
		_ = json.Unmarshal(raw.Raw, &value) // The decoder that set Raw has checked it.
	}
	return value
}
