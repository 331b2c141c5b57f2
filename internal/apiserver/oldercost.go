package apiserver

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/celsyntax"
)

// The first releases whose CEL cost estimates know the size of these values, or charge for these functions.
const (
	sizedFilterSince      kube.Version = 30
	chargedQuantitySince  kube.Version = 30
	chargedMatchesSince   kube.Version = 33
	sizedDynSince         kube.Version = 33
	sizedIntOrStringSince kube.Version = 34
	sizedNameSince        kube.Version = 37
)

// asEstimatedBy returns a CRD whose rules cost what an older release's estimator makes
// of them, or nil if that makes no difference. It may change the CRD's own schemas.
func asEstimatedBy(version kube.Version, crd *apiextensions.CustomResourceDefinition) *apiextensions.CustomResourceDefinition {
	changed := false
	if version < sizedNameSince {
		changed = unboundNames(crd)
	}
	hasRules := func(schema *apiextensions.JSONSchemaProps) bool {
		return validation.SchemaHas(schema, func(node *apiextensions.JSONSchemaProps) bool { return len(node.XValidations) > 0 })
	}
	if version < sizedIntOrStringSince && slices.ContainsFunc(rootSchemas(crd), hasRules) {
		crd = crd.DeepCopy() // Its rules and bounds share memory with the caller's CRD.
		for _, root := range rootSchemas(crd) {
			forgot := forgetSizes(root, version)
			changed = changed || forgot
		}
	}
	if !changed {
		return nil
	}
	return crd
}

func forgetSizes(schema *apiextensions.JSONSchemaProps, version kube.Version) (changed bool) {
	var unsized, free []string
	if version < chargedQuantitySince {
		free = append(free, "quantity", "isQuantity")
	}
	if version < chargedMatchesSince {
		free = append(free, "matches")
	}
	if version < sizedDynSince {
		unsized = append(unsized, "dyn")
	}
	if version < sizedFilterSince {
		unsized = append(unsized, "filter", "map")
	}
	if schema.XIntOrString && schema.MaxLength != nil {
		schema.MaxLength = nil
		changed = true
	}
	for i, rule := range schema.XValidations {
		schema.XValidations[i].Rule = celsyntax.ForEstimate(rule.Rule, unsized, free)
		changed = changed || schema.XValidations[i].Rule != rule.Rule
	}
	for name, property := range schema.Properties {
		forgot := forgetSizes(&property, version)
		if forgot {
			schema.Properties[name] = property
			changed = true
		}
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		forgot := forgetSizes(schema.Items.Schema, version)
		changed = changed || forgot
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		forgot := forgetSizes(schema.AdditionalProperties.Schema, version)
		changed = changed || forgot
	}
	return changed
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
		hasTypeMeta := root.Properties["kind"].Type != "" && root.Properties["apiVersion"].Type != ""
		declared := hasTypeMeta && len(root.Properties["metadata"].Properties) == 2
		if declared || !slices.ContainsFunc(root.XValidations, readsMetadata) {
			continue
		}
		properties := map[string]apiextensions.JSONSchemaProps{}
		maps.Copy(properties, root.Properties)
		properties["kind"], properties["apiVersion"] = text, text
		properties["metadata"] = apiextensions.JSONSchemaProps{
			Type: "object", Properties: map[string]apiextensions.JSONSchemaProps{"name": text, "generateName": text},
		}
		root.Properties = properties
		changed = true
	}
	return changed
}
