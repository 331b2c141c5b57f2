package options

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/crdschema"
)

// Graft returns the schema of a CRD's storage version as decoded JSON, with
// x-cozystack-options: {source: ...} on each field that the CRD's annotations name.
// An annotation that is malformed or does not resolve is an error. The CRD is not changed.
func Graft(crd *apiextensionsv1.CustomResourceDefinition) (map[string]any, error) {
	_, schema := crdschema.Storage(crd)
	if schema == nil {
		return nil, fmt.Errorf("%s has no storage version with a schema", crd.Name)
	}
	fields, err := Parse(crd.Annotations)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", crd.Name, err)
	}
	grafted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(schema)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", crd.Name, err)
	}
	for _, field := range fields {
		if err := Resolve(schema, field.Path); err != nil {
			return nil, fmt.Errorf("%s: %w", crd.Name, err)
		}
		keys := append(schemaKeys(field.Path), SchemaKey, "source")
		if err := unstructured.SetNestedField(grafted, field.Source, keys...); err != nil {
			return nil, fmt.Errorf("%s: %w", crd.Name, err)
		}
	}
	return grafted, nil
}

func schemaKeys(path Path) []string {
	var keys []string
	for _, step := range path {
		switch step.Kind {
		case Items:
			keys = append(keys, "items")
		case Values:
			keys = append(keys, "additionalProperties")
		case Property:
			keys = append(keys, "properties", step.Name)
		}
	}
	return keys
}
