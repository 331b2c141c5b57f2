package apiserver

import (
	"cmp"
	"fmt"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/crdschema"
)

// customKind is the Kind that a CRD gives.
type customKind struct {
	crd      *CRD
	versions map[string]func() (*customVersion, error)
}

type customVersion struct {
	endpoint *Endpoint
	types    func() (managedfields.TypeConverter, error)
	fields   func() (*managedfields.FieldManager, error)
}

func newCustomVersion(crd *CRD, name string, release kube.Version) (*customVersion, error) {
	endpoint, err := NewEndpoint(crd, name, release)
	if err != nil {
		return nil, err
	}
	types := sync.OnceValues(func() (managedfields.TypeConverter, error) { return newTypeConverter(crd, name) })
	fields := sync.OnceValues(func() (*managedfields.FieldManager, error) {
		converter, err := types()
		if err != nil {
			return nil, err
		}
		return newFieldManager(crd, name, converter, endpoint.HasStatus)
	})
	return &customVersion{endpoint: endpoint, types: types, fields: fields}, nil
}

// KindOf returns the Kind of a CRD that CreateCRD accepts. It is cheap: a version is compiled on first use.
func KindOf(crd *CRD, release kube.Version) Kind {
	kind := &customKind{crd: crd, versions: map[string]func() (*customVersion, error){}}
	for _, version := range crdschema.Served(crd) {
		kind.versions[version] = sync.OnceValues(func() (*customVersion, error) { return newCustomVersion(crd, version, release) })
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

func (k *customKind) version(name string) (*customVersion, error) {
	compile, served := k.versions[name]
	if !served {
		return nil, fmt.Errorf("%s does not serve version %q", k.crd.Name, name)
	}
	return compile()
}

func (k *customKind) Patch(version string) (typedpatch.Type, error) {
	served, err := k.version(version)
	if err != nil {
		return typedpatch.Type{}, err
	}
	return served.endpoint.Patch, nil
}

func (k *customKind) Apply(request Request) Outcome {
	version, err := k.version(request.Version)
	if err != nil {
		return Outcome{Errors: field.ErrorList{field.InternalError(field.NewPath("apiVersion"), err)}}
	}
	applied := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(request.Object)}
	applied.SetManagedFields(nil)
	if request.Namespace != "" {
		applied.SetNamespace(request.Namespace)
	}
	// What a webhook makes of an object in another version is not known offline.
	if request.Stored != nil && request.Stored["apiVersion"] != applied.GetAPIVersion() && k.hasWebhook() {
		request.Stored = nil
	}
	if request.Earlier != nil && request.Stored != nil {
		// The schema of today may no longer have all that was applied.
		earlier := *request.Earlier
		earlier.Object = runtime.DeepCopyJSON(earlier.Object)
		_, _ = coerce(earlier.Object, version.endpoint.structural)
		request.Earlier = &earlier
	}
	outcome := version.apply(applied, request)
	outcome.IgnoresStatus = version.endpoint.HasStatus
	if storage := crdschema.StoredThrough(k.crd, request.Version); storage >= 0 {
		outcome.StorageVersion = k.crd.Spec.Versions[storage].Name
	}
	return outcome
}

func (k *customKind) hasWebhook() bool {
	return k.crd.Spec.Conversion != nil && k.crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
}

func (v *customVersion) apply(applied *unstructured.Unstructured, request Request) Outcome {
	if request.ClientSide {
		return v.applyClientSide(applied, request)
	}
	if request.Stored == nil {
		return v.endpoint.Create(applied.Object)
	}
	fields, err := v.fields()
	if err != nil {
		return FailedMerge(err)
	}
	live := v.endpoint.readBack(request.Stored, applied.GetAPIVersion())
	if len(live.GetManagedFields()) == 0 && request.Earlier != nil {
		live.SetManagedFields(ownersAfter(fields, *request.Earlier, applied.GroupVersionKind()))
	}
	// Owners that are not known give no conflict.
	force := request.Force || len(live.GetManagedFields()) == 0
	result, err := fields.Apply(live.DeepCopy(), applied, request.manager(), force)
	if err != nil {
		return FailedMerge(err)
	}
	merged := result.(*unstructured.Unstructured)
	merged.SetManagedFields(withoutTimes(merged.GetManagedFields()))
	rest.WipeObjectMetaSystemFields(live)
	outcome := v.endpoint.Update(live.Object, merged.Object)
	if outcome.Stored == nil {
		outcome.Merged = merged.Object
		defaulting.Default(outcome.Merged, v.endpoint.structural)
	}
	return outcome
}

func (r Request) manager() string {
	return cmp.Or(r.Manager, "crdgate")
}
