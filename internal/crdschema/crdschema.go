// Package crdschema finds its way around the schemas of a decoded CRD.
package crdschema

import (
	"cmp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Schema is one node of a CRD's schema.
type Schema = apiextensionsv1.JSONSchemaProps

// Of returns a version's schema, or nil.
func Of(version apiextensionsv1.CustomResourceDefinitionVersion) *Schema {
	if version.Schema == nil {
		return nil
	}
	return version.Schema.OpenAPIV3Schema
}

// Storage returns the index and schema of the storage version, or -1 and nil.
func Storage(crd *apiextensionsv1.CustomResourceDefinition) (int, *Schema) {
	for i, version := range crd.Spec.Versions {
		if version.Storage {
			return i, Of(version)
		}
	}
	return -1, nil
}

// StoredThrough returns the index of the storage version if it is another one, and no webhook converts to it.
// The server then prunes and defaults a version's objects by that schema too. Otherwise it returns -1.
func StoredThrough(crd *apiextensionsv1.CustomResourceDefinition, version string) int {
	index, schema := Storage(crd)
	hasWebhook := crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy != apiextensionsv1.NoneConverter
	if schema == nil || crd.Spec.Versions[index].Name == version || hasWebhook {
		return -1
	}
	return index
}

// VersionIndex returns the index of a version, or -1.
func VersionIndex(crd *apiextensionsv1.CustomResourceDefinition, name string) int {
	return slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Name == name
	})
}

// Served returns the names of the served versions.
func Served(crd *apiextensionsv1.CustomResourceDefinition) (names []string) {
	for _, version := range crd.Spec.Versions {
		if version.Served {
			names = append(names, version.Name)
		}
	}
	return names
}

// Property returns a copy of a property's schema, or nil.
func Property(schema *Schema, name string) *Schema {
	if property, found := schema.Properties[name]; found {
		return &property
	}
	return nil
}

// Items returns the schema of a list's items, or nil.
func Items(schema *Schema) *Schema {
	if schema.Items == nil {
		return nil
	}
	return schema.Items.Schema
}

// Values returns the schema of a map's values, or nil.
func Values(schema *Schema) *Schema {
	if schema.AdditionalProperties == nil {
		return nil
	}
	return schema.AdditionalProperties.Schema
}

// KeepsUnknown reports whether the server stores properties that the schema does not declare.
func KeepsUnknown(schema *Schema) bool {
	return schema.XPreserveUnknownFields != nil && *schema.XPreserveUnknownFields ||
		schema.AdditionalProperties != nil && schema.AdditionalProperties.Allows && schema.AdditionalProperties.Schema == nil
}

// The names that TypeName adds to OpenAPI's.
const (
	IntOrString = "int-or-string"
	AnyType     = "any"
)

// TypeName returns the schema's type, IntOrString or AnyType.
func TypeName(schema *Schema) string {
	if schema.XIntOrString {
		return IntOrString
	}
	return cmp.Or(schema.Type, AnyType)
}

// Fits reports whether a decoded value that is not null is of the schema's type.
func Fits(value any, schema *Schema) bool {
	var types []string
	switch value.(type) {
	case string:
		types = []string{"string", IntOrString}
	case int64:
		types = []string{"integer", "number", IntOrString}
	case float64:
		types = []string{"number"}
	case bool:
		types = []string{"boolean"}
	case []any:
		types = []string{"array"}
	case map[string]any:
		types = []string{"object"}
	}
	return TypeName(schema) == AnyType || slices.Contains(types, TypeName(schema))
}
