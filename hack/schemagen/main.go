// Command schemagen prints the patch schema of the built-in kinds, which internal/apiserver/typedpatch embeds.
package main

import (
	"log"
	"os"
	"regexp"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kubernetes/pkg/generated/openapi"

	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
)

// servedByDefault matches the models of the stable versions, and of the one beta that a supported release has on.
var servedByDefault = regexp.MustCompile(
	`^io\.k8s\.(api|apiextensions-apiserver|kube-aggregator)\.(.*\.v\d+|flowcontrol\.v1beta3)\.\w+$`,
)

func main() {
	text, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	if _, err := os.Stdout.Write(text); err != nil {
		log.Fatal(err)
	}
}

func generate() ([]byte, error) {
	definitions := openapi.GetOpenAPIDefinitions(func(name string) spec.Ref { return spec.MustCreateRef("#/definitions/" + name) })
	var kinds []string
	for name := range definitions {
		// What a server stores, it can list.
		_, isListed := definitions[name+"List"]
		if isListed && servedByDefault.MatchString(name) {
			kinds = append(kinds, name)
		}
	}
	return typedpatch.GenerateBuiltInSchema(definitions, kinds)
}
