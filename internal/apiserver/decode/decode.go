// Package decode turns a decoded manifest into a typed CRD, as the server's JSON decoder does.
package decode

import (
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
)

// CRD gives what JSON decoding gives: unknown keys are lost, and nothing is defaulted.
func CRD(object map[string]any) (*apiextensionsv1.CustomResourceDefinition, error) {
	outline, schemas := withoutSchemas(object)
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := viaJSON(outline, crd); err != nil {
		return nil, err
	}
	for i, schema := range schemas {
		decoded := &crdschema.Schema{}
		if err := decodeSchema(schema, decoded); err != nil {
			return nil, err
		}
		crd.Spec.Versions[i].Schema.OpenAPIV3Schema = decoded
	}
	return crd, nil
}

// Defaulted decodes a CRD without judging it, and fills in what the server does.
func Defaulted(object *manifest.Object) (*apiextensionsv1.CustomResourceDefinition, error) {
	if object.APIVersion() != apiextensionsv1.SchemeGroupVersion.String() {
		return nil, fmt.Errorf("%s: %s is not %s", object.FileName(), object.ID(), apiextensionsv1.SchemeGroupVersion)
	}
	crd, err := CRD(object.Value)
	if err != nil {
		return nil, fmt.Errorf("%s: %s does not decode; crdgate validate says why", object.FileName(), object.ID())
	}
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)
	return crd, nil
}

func viaJSON[T any](value any, into *T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func withoutSchemas(object map[string]any) (outline map[string]any, schemas map[int]map[string]any) {
	spec, _ := object["spec"].(map[string]any)
	versions, _ := spec["versions"].([]any)
	if versions == nil {
		return object, nil
	}
	outline = maps.Clone(object)
	spec = maps.Clone(spec)
	versions = slices.Clone(versions)
	outline["spec"] = spec
	spec["versions"] = versions
	schemas = map[int]map[string]any{}
	for i := range versions {
		written, _ := manifest.SchemaPath(i).Get(object)
		if schema, isMap := written.(map[string]any); isMap {
			version := maps.Clone(versions[i].(map[string]any))
			version["schema"], versions[i], schemas[i] = map[string]any{}, version, schema
		}
	}
	return outline, schemas
}

// decodeSchema sets the commonest keywords itself and leaves the rest to the JSON decoder, which
// would otherwise read each nested items and additionalProperties once for every level above it.
func decodeSchema(written map[string]any, into *crdschema.Schema) error {
	var rest map[string]any
	for keyword, value := range written {
		done, err := decodeCommonKeyword(keyword, value, into)
		if err != nil {
			return err
		}
		if !done {
			if rest == nil {
				rest = map[string]any{}
			}
			rest[keyword] = value
		}
	}
	if rest == nil {
		return nil
	}
	return viaJSON(rest, into)
}

func decodeCommonKeyword(keyword string, value any, into *crdschema.Schema) (done bool, err error) {
	entries, isMap := value.(map[string]any)
	switch {
	case keyword == "type":
		into.Type, done = value.(string)
	case keyword == "description":
		into.Description, done = value.(string)
	case keyword == "format":
		into.Format, done = value.(string)
	case keyword == "pattern":
		into.Pattern, done = value.(string)
	case keyword == "x-kubernetes-int-or-string":
		into.XIntOrString, done = value.(bool)
	case keyword == "anyOf":
		return decodeBranches(value, &into.AnyOf)
	case keyword == "required":
		into.Required, done = allStrings(value)
	case keyword == "x-kubernetes-list-type":
		into.XListType, done = optionalString(value)
	case keyword == "x-kubernetes-map-type":
		into.XMapType, done = optionalString(value)
	case keyword == "items" && isMap:
		into.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &crdschema.Schema{}}
		return true, decodeSchema(entries, into.Items.Schema)
	case keyword == "additionalProperties" && isMap:
		into.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &crdschema.Schema{}}
		return true, decodeSchema(entries, into.AdditionalProperties.Schema)
	case keyword == "properties" && isMap:
		return decodeProperties(entries, into)
	}
	return done, nil
}

func decodeProperties(written map[string]any, into *crdschema.Schema) (done bool, err error) {
	properties := make(map[string]crdschema.Schema, len(written))
	property := &crdschema.Schema{}
	for name, value := range written {
		entries, isMap := value.(map[string]any)
		if !isMap {
			return false, nil
		}
		*property = crdschema.Schema{}
		if err := decodeSchema(entries, property); err != nil {
			return false, err
		}
		properties[name] = *property
	}
	into.Properties = properties
	return true, nil
}

func decodeBranches(value any, into *[]crdschema.Schema) (done bool, err error) {
	items, done := value.([]any)
	branches := make([]crdschema.Schema, len(items))
	for i := 0; done && err == nil && i < len(items); i++ {
		var entries map[string]any
		entries, done = items[i].(map[string]any)
		if done {
			err = decodeSchema(entries, &branches[i])
		}
	}
	if done {
		*into = branches
	}
	return done, err
}

func optionalString(value any) (*string, bool) {
	if text, isString := value.(string); isString {
		return &text, true
	}
	return nil, false
}

func allStrings(value any) ([]string, bool) {
	items, ok := value.([]any)
	texts := make([]string, len(items))
	for i := 0; ok && i < len(items); i++ {
		texts[i], ok = items[i].(string)
	}
	if !ok {
		return nil, false
	}
	return texts, true
}
