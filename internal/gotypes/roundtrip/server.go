package roundtrip

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/sample"
)

// server serves one version of a CRD, and finds objects that it stores.
type server struct {
	definition           *apiserver.CRD
	version              string
	hasStatusSubresource bool
	// endpoint gives nil for a CRD that cannot be served, which has its own findings.
	endpoint func() *apiserver.Endpoint
	sampler  *sample.Sampler
}

func newServer(definition *apiserver.CRD, index int, release kube.Version) *server {
	version := definition.Spec.Versions[index]
	s := &server{definition: definition, version: version.Name, sampler: sample.New()}
	s.hasStatusSubresource = version.Subresources != nil && version.Subresources.Status != nil
	// Without its subresource, a status can be written with the rest, and is judged the same.
	version.Subresources = nil
	version.Storage = true
	alone := *definition
	alone.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{version}
	s.endpoint = sync.OnceValue(func() *apiserver.Endpoint {
		apiserver.DefaultCRD(&alone)
		if len(apiserver.StructuralErrors(crdschema.Of(version))) > 0 {
			return nil
		}
		endpoint, _ := apiserver.NewEndpoint(&alone, version.Name, release)
		return endpoint
	})
	return s
}

// store returns nil if the server refuses or trims the object.
func (s *server) store(object map[string]any) map[string]any {
	if len(s.endpoint().Patch.Check(object)) > 0 {
		return nil
	}
	outcome := s.endpoint().Create(object)
	if len(outcome.Pruned) > 0 {
		return nil
	}
	return outcome.Stored
}

// draw returns a whole object that has a value at a place, and that is likely to be stored.
func (s *server) draw(number int, n *node, value func(*sample.Sampler) any) map[string]any {
	s.sampler.Reset(number)
	for above := n.parent; above != nil; above = above.parent {
		s.sampler.Learn(above.schema)
	}
	inner := value(s.sampler)
	for ; n.parent != nil; n = n.parent {
		step := n.path[len(n.path)-1]
		if step.IsIndex {
			list := s.sampler.List(n.parent.schema, int(max(ptr.Deref(n.parent.schema.MinItems, 0), 1)))
			n.parent.makeReadable(list)
			list[0] = inner
			inner = list
			continue
		}
		object := s.sampler.Object(n.parent.schema, 0)
		n.parent.makeReadable(object)
		object[step.Key] = inner
		if inner == absent {
			delete(object, step.Key)
		}
		dropSurplus(object, n.parent.schema, step.Key)
		inner = object
	}
	return s.identified(inner.(map[string]any), n.schema)
}

// dropSurplus makes room for one key in an object of a limited size, such as a union.
func dropSurplus(object map[string]any, written *crdschema.Schema, kept string) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		isTooLarge := written.MaxProperties != nil && int64(len(object)) > *written.MaxProperties
		if isTooLarge && key != kept && !slices.Contains(written.Required, key) {
			delete(object, key)
		}
	}
}

func (s *server) identified(object map[string]any, root *crdschema.Schema) map[string]any {
	// A rule may allow only one name.
	names := []string{"example"}
	for _, rule := range root.XValidations {
		for _, literal := range celsyntax.Compared(rule.Rule)["name"] {
			names = append(names, fmt.Sprint(literal))
		}
	}
	metadata := map[string]any{"name": sample.Pick(s.sampler, names)}
	if s.definition.Spec.Scope == apiextensionsv1.NamespaceScoped {
		metadata["namespace"] = "default"
	}
	object["apiVersion"] = s.definition.Spec.Group + "/" + s.version
	object["kind"] = s.definition.Spec.Names.Kind
	object["metadata"] = metadata
	return object
}

// makeReadable gives the known types beneath a place values that decode, which a schema alone does not ensure.
func (n *node) makeReadable(value any) {
	for _, child := range n.children() {
		for _, at := range (manifest.Path{}).Children(value) {
			if !child.Step.IsElement && at[0].Key != child.Step.Property {
				continue
			}
			inner, _ := at.Get(value)
			at.Set(value, child.readable(inner))
		}
	}
}

func (n *node) readable(value any) any {
	known := knownAs(n.Type)
	if known == nil {
		n.makeReadable(value)
		return value
	}
	text, _ := json.Marshal(value) // It holds only JSON values.
	if json.Unmarshal(text, reflect.New(known.real).Interface()) != nil && crdschema.Fits(known.plain, n.schema) {
		return runtime.DeepCopyJSONValue(known.plain)
	}
	return value
}
