package server

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/cozystack/crdgate/internal/kube"
)

// The linked code follows the emulated version for CEL libraries and string formats, but not for these.
const (
	// numberFormatsSince is the first release that holds resources to int32, int64, float and double.
	numberFormatsSince kube.Version = 36
	// boundedNamesSince is the first release whose CEL cost estimate knows that a name is short.
	boundedNamesSince kube.Version = 37
)

func ignoreNumberFormat(schema *spec.Schema) {
	if schema.Type.Contains("integer") || schema.Type.Contains("number") {
		schema.Format = ""
	}
}

// unboundNames declares metadata.name and generateName without a length wherever a root rule may
// read them, which is how older releases estimate. It reports whether it changed anything.
func unboundNames(crd *apiextensions.CustomResourceDefinition) (changed bool) {
	schemas := []*apiextensions.CustomResourceValidation{crd.Spec.Validation}
	for _, version := range crd.Spec.Versions {
		schemas = append(schemas, version.Schema)
	}
	readsMetadata := func(rule apiextensions.ValidationRule) bool {
		return strings.Contains(rule.Rule+rule.MessageExpression, "metadata")
	}
	text := apiextensions.JSONSchemaProps{Type: "string"}
	for _, schema := range schemas {
		if schema == nil || schema.OpenAPIV3Schema == nil {
			continue
		}
		root := schema.OpenAPIV3Schema
		// With all four declared, every release uses the bounds as written.
		declared := root.Properties["kind"].Type != "" && root.Properties["apiVersion"].Type != "" && len(root.Properties["metadata"].Properties) == 2
		if declared || !slices.ContainsFunc(root.XValidations, readsMetadata) {
			continue
		}
		properties := map[string]apiextensions.JSONSchemaProps{}
		maps.Copy(properties, root.Properties)
		properties["kind"], properties["apiVersion"] = text, text
		properties["metadata"] = apiextensions.JSONSchemaProps{
			Type: "object", Properties: map[string]apiextensions.JSONSchemaProps{"name": text, "generateName": text},
		}
		root.Properties, changed = properties, true
	}
	return changed
}
