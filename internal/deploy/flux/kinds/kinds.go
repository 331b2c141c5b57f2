// Package kinds holds the CRDs of each release of Flux.
package kinds

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// origin stands for a file's name in messages.
const origin = "flux bootstrap"

// generated is what hack/update-codegen.sh makes of the API modules of the newest release's controllers.
//
//go:embed crds.yaml
var generated string

var newest = sync.OnceValue(func() []*manifest.Object {
	objects, unreadable := (&manifest.File{Name: origin, Text: generated}).Objects()
	if len(unreadable) > 0 {
		panic(fmt.Sprintf("the embedded CRDs of Flux are damaged: %v", unreadable[0]))
	}
	for _, crd := range objects {
		allowOperatorKinds(crd)
	}
	return objects
})

// allowOperatorKinds lets an Alert or a Receiver name the kinds of Flux Operator, which patches the two CRDs so.
// A tree that has no operator has the CRDs themselves.
func allowOperatorKinds(crd *manifest.Object) {
	list, hasList := map[string]string{"Alert": "eventSources", "Receiver": "resources"}[crd.Text("spec", "names", "kind")]
	if !hasList {
		return
	}
	kind := fieldOf(fieldOf(fieldOf(schemaOf(storedVersion(crd.Value)), "spec"), list), "kind")
	kind["enum"] = append(kind["enum"].([]any), "FluxInstance", "ResourceSet", "ResourceSetInputProvider")
}

// Definitions returns the CRDs of a minor release of Flux 2, taken as they are. Their objects must not be changed.
func Definitions(minor int, options rules.Options) []*cluster.Definition {
	var definitions []*cluster.Definition
	for _, crd := range newest() {
		if crd = asOf(minor, crd); crd == nil {
			continue
		}
		definition, err := cluster.AssumeDefined(crd, options)
		if err != nil {
			panic(fmt.Sprintf("the embedded CRDs of Flux are damaged: %v", err))
		}
		definitions = append(definitions, definition)
	}
	return definitions
}
