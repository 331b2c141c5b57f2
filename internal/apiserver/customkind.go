package apiserver

import (
	"fmt"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/crdschema"
)

// customKind is the Kind that a CRD gives.
type customKind struct {
	crd       *CRD
	endpoints map[string]func() (*Endpoint, error)
}

// KindOf returns the Kind of a CRD that CreateCRD accepts. It is cheap: a version is compiled on first use.
func KindOf(crd *CRD, release kube.Version) Kind {
	kind := &customKind{crd: crd, endpoints: map[string]func() (*Endpoint, error){}}
	for _, version := range crdschema.Served(crd) {
		kind.endpoints[version] = sync.OnceValues(func() (*Endpoint, error) { return NewEndpoint(crd, version, release) })
	}
	return kind
}

func (k *customKind) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: k.crd.Spec.Group, Kind: k.crd.Spec.Names.Kind}
}

func (k *customKind) Namespaced() bool {
	return k.crd.Spec.Scope == apiextensionsv1.NamespaceScoped
}

func (k *customKind) Versions() []string {
	return crdschema.Served(k.crd)
}

func (k *customKind) endpoint(version string) (*Endpoint, error) {
	endpoint, served := k.endpoints[version]
	if !served {
		return nil, fmt.Errorf("%s does not serve version %q", k.crd.Name, version)
	}
	return endpoint()
}

func (k *customKind) Patch(version string) (typedpatch.Type, error) {
	endpoint, err := k.endpoint(version)
	if err != nil {
		return typedpatch.Type{}, err
	}
	return endpoint.Patch, nil
}

func (k *customKind) Apply(request Request) (outcome Outcome) {
	endpoint, err := k.endpoint(request.Version)
	switch {
	case err != nil:
		return Outcome{Errors: field.ErrorList{field.InternalError(field.NewPath("apiVersion"), err)}}
	case request.Stored == nil:
		outcome = endpoint.Create(request.Object)
	default:
		outcome = endpoint.Update(request.Stored, request.Object)
	}
	outcome.IgnoresStatus = endpoint.HasStatus
	if storage := crdschema.StoredThrough(k.crd, request.Version); storage >= 0 {
		outcome.StorageVersion = k.crd.Spec.Versions[storage].Name
	}
	return outcome
}
