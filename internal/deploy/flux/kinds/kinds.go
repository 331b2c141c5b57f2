// Package kinds holds the CRDs that a cluster has after flux bootstrap, in the versions that Flux 2.9 serves.
package kinds

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// origin stands for a file's name in messages.
const origin = "flux bootstrap"

// generated is what hack/update-codegen.sh makes of the API modules of the helm, kustomize and source controllers.
//
//go:embed crds.yaml
var generated string

// openKinds are the rest. Their Go types are no dependency, so their CRDs keep any field.
var openKinds = []struct{ group, version, kind, plural string }{
	{"image.toolkit.fluxcd.io", "v1", "ImagePolicy", "imagepolicies"},
	{"image.toolkit.fluxcd.io", "v1", "ImageRepository", "imagerepositories"},
	{"image.toolkit.fluxcd.io", "v1", "ImageUpdateAutomation", "imageupdateautomations"},
	{"notification.toolkit.fluxcd.io", "v1beta3", "Alert", "alerts"},
	{"notification.toolkit.fluxcd.io", "v1beta3", "Provider", "providers"},
	{"notification.toolkit.fluxcd.io", "v1", "Receiver", "receivers"},
	{"source.extensions.fluxcd.io", "v1beta1", "ArtifactGenerator", "artifactgenerators"},
}

const openCRD = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]s.%[1]s}
spec:
  group: %[1]s
  names: {kind: %[3]s, plural: %[4]s}
  scope: Namespaced
  versions:
  - name: %[2]s
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

var decoded = sync.OnceValue(func() []*manifest.Object {
	var text strings.Builder
	text.WriteString(generated)
	for _, open := range openKinds {
		fmt.Fprintf(&text, openCRD, open.group, open.version, open.kind, open.plural)
	}
	file := &manifest.File{Name: origin, Text: text.String()}
	objects, unreadable := file.Objects()
	if len(unreadable) > 0 {
		panic(fmt.Sprintf("the embedded CRDs of Flux are damaged: %v", unreadable[0]))
	}
	return objects
})

// Definitions returns the CRDs of Flux's kinds, taken as they are. All calls share their objects, which must not be changed.
func Definitions(options rules.Options) []*cluster.Definition {
	var definitions []*cluster.Definition
	for _, object := range decoded() {
		definition, err := cluster.AssumeDefined(object, options)
		if err != nil {
			panic(fmt.Sprintf("the embedded CRDs of Flux are damaged: %v", err))
		}
		definitions = append(definitions, definition)
	}
	return definitions
}
