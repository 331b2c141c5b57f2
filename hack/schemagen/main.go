// Command schemagen prints a patch schema that internal/apiserver/typedpatch embeds: that of a CRD, or of the built-in kinds.
package main

import (
	"errors"
	"log"
	"os"
	"regexp"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kubernetes/pkg/generated/openapi"

	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
)

// servedByDefault matches the models of the stable versions, and of the one beta that a supported release has on.
var servedByDefault = regexp.MustCompile(`^io\.k8s\.(api|kube-aggregator)\.(.*\.v\d+|flowcontrol\.v1beta3)\.\w+$`)

func main() {
	text, err := generate(strings.Join(os.Args[1:], " "))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := os.Stdout.Write(text); err != nil {
		log.Fatal(err)
	}
}

func generate(which string) ([]byte, error) {
	switch which {
	case "crd":
		return typedpatch.GenerateCRDSchema()
	case "builtin":
		return generateBuiltIn()
	}
	return nil, errors.New("usage: schemagen crd|builtin")
}

func generateBuiltIn() ([]byte, error) {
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
