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
	// structuralDocsSince is the first release that refuses example and externalDocs on the root metadata.
	structuralDocsSince kube.Version = 36
	// boundedNamesSince is the first release whose CEL cost estimate knows that a name is short.
	boundedNamesSince kube.Version = 37
)

func ignoreNumberFormat(schema *spec.Schema) {
	if schema.Type.Contains("integer") || schema.Type.Contains("number") {
		schema.Format = ""
	}
}

func rootSchemas(crd *apiextensions.CustomResourceDefinition) (roots []*apiextensions.JSONSchemaProps) {
	add := func(schema *apiextensions.CustomResourceValidation) {
		if schema != nil && schema.OpenAPIV3Schema != nil {
			roots = append(roots, schema.OpenAPIV3Schema)
		}
	}
	add(crd.Spec.Validation)
	for _, version := range crd.Spec.Versions {
		add(version.Schema)
	}
	return roots
}

// hideWhatIsIgnored removes from a CRD what only later releases object to.
func hideWhatIsIgnored(crd *apiextensions.CustomResourceDefinition, version kube.Version) {
	for _, root := range rootSchemas(crd) {
		if metadata, declared := root.Properties["metadata"]; declared && version < structuralDocsSince {
			metadata.Example, metadata.ExternalDocs = nil, nil
			root.Properties["metadata"] = metadata
		}
	}
}

// unboundNames declares metadata.name and generateName without a length wherever a root rule may
// read them, which is how older releases estimate. It reports whether it changed anything.
func unboundNames(crd *apiextensions.CustomResourceDefinition) (changed bool) {
	readsMetadata := func(rule apiextensions.ValidationRule) bool {
		return strings.Contains(rule.Rule+rule.MessageExpression, "metadata")
	}
	text := apiextensions.JSONSchemaProps{Type: "string"}
	for _, root := range rootSchemas(crd) {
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
