// Package builtin answers an apply of a built-in kind with the API server's own code.
//
// A request takes the server's steps in the server's order: the field manager merges it into the stored object (merge.go),
// admission changes or refuses the result (admission.go), and the kind's strategy prepares and validates it (write.go).
// Nothing is loaded until a kind is first used.
package builtin

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
)

// kinds holds, for each release asked about, a func() map[schema.GroupKind]*kind.
var kinds sync.Map

// Kind returns a built-in kind as a release serves it, or nil if the release does not store it by default.
// A CustomResourceDefinition is not among them.
func Kind(name schema.GroupKind, release kube.Version) apiserver.Kind {
	load, _ := kinds.LoadOrStore(release, sync.OnceValue(func() map[schema.GroupKind]*kind { return kindsOf(release) }))
	if found := load.(func() map[schema.GroupKind]*kind)()[name]; found != nil {
		return found
	}
	return nil
}

func kindsOf(release kube.Version) map[schema.GroupKind]*kind {
	stored := map[schema.GroupKind]*kind{}
	for _, api := range catalog.Served(release) {
		name := api.Kind.GroupKind()
		strategy := strategies()[name.Group][name.Kind]
		if strategy == nil {
			continue
		}
		if stored[name] == nil {
			stored[name] = &kind{name: name, release: release, strategy: strategy, endpoints: map[string]func() (*endpoint, error){}}
		}
		stored[name].serve(api.Kind.Version)
	}
	return stored
}

type kind struct {
	name      schema.GroupKind
	release   kube.Version
	strategy  rest.RESTCreateUpdateStrategy
	versions  []string
	endpoints map[string]func() (*endpoint, error)
}

func (k *kind) serve(version string) {
	k.versions = append(k.versions, version)
	k.endpoints[version] = sync.OnceValues(func() (*endpoint, error) { return newEndpoint(k, version) })
}

func (k *kind) GroupKind() schema.GroupKind {
	return k.name
}

func (k *kind) Namespaced() bool {
	return k.strategy.NamespaceScoped()
}

func (k *kind) Versions() []string {
	return slices.Clone(k.versions)
}

func (k *kind) endpoint(version string) (*endpoint, error) {
	endpoint, served := k.endpoints[version]
	if !served {
		return nil, fmt.Errorf("version %q of %s is not served by Kubernetes %s", version, k.name, k.release)
	}
	return endpoint()
}

func (k *kind) Patch(version string) (typedpatch.Type, error) {
	endpoint, err := k.endpoint(version)
	if err != nil {
		return typedpatch.Type{}, err
	}
	return endpoint.patch, nil
}

func (k *kind) Types(version string) (managedfields.TypeConverter, error) {
	endpoint, err := k.endpoint(version)
	if err != nil {
		return nil, err
	}
	return endpoint.types, nil
}

func (k *kind) Apply(request apiserver.Request) (outcome apiserver.Outcome) {
	// A real server also answers a panic in its code with an internal error.
	defer func() {
		if cause := recover(); cause != nil {
			outcome = refusal(field.InternalError(nil, fmt.Errorf("the API server's code fails on this object: %v", cause)))
		}
	}()
	endpoint, err := k.endpoint(request.Version)
	if err != nil {
		return refusal(field.InternalError(field.NewPath("apiVersion"), err))
	}
	k.release.Emulate(func() { outcome = endpoint.apply(request) })
	return outcome
}

func refusal(errs ...*field.Error) apiserver.Outcome {
	return apiserver.Outcome{Errors: errs}
}
