package options_test

import (
	"fmt"
	"log"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/markers/options"
)

func ExampleParse() {
	fields, err := options.Parse(map[string]string{
		"options.cozystack.io/fields":              "spec.zones[]:zone",
		"options.cozystack.io/source.planRef.name": "plan",
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, field := range fields {
		fmt.Println(field.Path, field.Source)
	}
	// Output:
	// spec.planRef.name plan
	// spec.zones[] zone
}

func ExampleGraft() {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal([]byte(`
metadata:
  annotations: {options.cozystack.io/fields: "plan:plan"}
spec:
  versions:
  - storage: true
    schema: {openAPIV3Schema: {properties: {plan: {type: string}}}}
`), &crd); err != nil {
		log.Fatal(err)
	}
	schema, err := options.Graft(&crd)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(schema)
	// Output: map[properties:map[plan:map[type:string x-cozystack-options:map[source:plan]]]]
}
