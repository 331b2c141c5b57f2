package validate_test

import (
	"fmt"
	"log"

	"github.com/cozystack/crdgate/validate"
)

const widgets = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          ports:
            type: array
            items: {type: integer, min: 1}
`

func ExampleFiles() {
	files := []validate.File{{Name: "widgets.yaml", Data: []byte(widgets)}}
	result, err := validate.Files(files, validate.Options{KubeVersion: "1.34"})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Printf("%s:%d:%d: %s: %s\n", f.File, f.Line, f.Column, f.Rule, f.Hint)
	}
	fmt.Println("fails:", result.HasErrors())
	// Output:
	// widgets.yaml:18:36: dropped-key: did you mean "minimum"?
	// fails: true
}
