package apiserver

import (
	"regexp"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// The linked code follows the emulated version for CEL libraries and string formats, but not for these.
const (
	// numberFormatsSince is the first release that holds resources to int32, int64, float and double.
	numberFormatsSince kube.Version = 36
	// structuralDocsSince is the first release that refuses example and externalDocs on the root metadata.
	structuralDocsSince kube.Version = 36
	// formatCallsSince is the first release that checks the arguments of CEL's format() when it compiles.
	formatCallsSince kube.Version = 31
)

var formatCallFailure = regexp.MustCompile(`compilation failed: .*` +
	`(error during formatting|could not parse formatting clause|supplied to string\.format|index \d+ out of range)`)

// as leaves out the errors that only later releases find.
func (validate validator) as(version kube.Version) validator {
	return func(crd *apiextensions.CustomResourceDefinition) field.ErrorList {
		return slices.DeleteFunc(validate(crd), func(err *field.Error) bool {
			return version < formatCallsSince && formatCallFailure.MatchString(err.Error())
		})
	}
}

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
