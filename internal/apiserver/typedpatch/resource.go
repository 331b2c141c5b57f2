package typedpatch

import (
	"fmt"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kube-openapi/pkg/schemaconv"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v4/schema"
	"sigs.k8s.io/structured-merge-diff/v4/typed"
)

var objectMeta = metav1.ObjectMeta{}.OpenAPIModelName()

// ForResource returns the type of the custom resources of a kind, from the schema of one of its versions.
// The server takes it from a whole OpenAPI document with routes, which takes three times as long to build.
func ForResource(kind string, version *structuralschema.Structural) (Type, error) {
	model := version.ToKubeOpenAPI()
	declareIdentity(model)
	declareEmbeddedIdentities(model)
	types, err := schemaconv.ToSchemaFromOpenAPI(map[string]*spec.Schema{kind: model}, false)
	if err != nil {
		return Type{}, fmt.Errorf("converting the OpenAPI of %s: %w", kind, err)
	}
	metadata, err := reachableFrom(objectMeta)
	if err != nil {
		return Type{}, err
	}
	types.Types = append(types.Types, metadata.Types...)
	return Type{typed.ParseableType{Schema: fromConverter(types), TypeRef: schema.TypeRef{NamedType: &kind}}}, nil
}

// declareIdentity sets the fields that every object has, whatever its schema says of them.
func declareIdentity(object *spec.Schema) {
	object.SetProperty("apiVersion", *spec.StringProperty())
	object.SetProperty("kind", *spec.StringProperty())
	object.SetProperty("metadata", *spec.RefSchema("#/definitions/" + objectMeta))
}

func declareEmbeddedIdentities(node *spec.Schema) {
	if node == nil {
		return
	}
	for name, property := range node.Properties {
		declareEmbeddedIdentities(&property)
		node.Properties[name] = property
	}
	if node.Items != nil {
		declareEmbeddedIdentities(node.Items.Schema)
	}
	if node.AdditionalProperties != nil {
		declareEmbeddedIdentities(node.AdditionalProperties.Schema)
	}
	if isEmbedded, _ := node.Extensions.GetBool("x-kubernetes-embedded-resource"); isEmbedded {
		declareIdentity(node)
	}
}
