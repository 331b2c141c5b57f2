package apiserver

import (
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

func (k *customKind) Types(version string) (managedfields.TypeConverter, error) {
	served, err := k.version(version)
	if err != nil {
		return nil, err
	}
	return served.types()
}

func newTypeConverter(crd *CRD, version string) (managedfields.TypeConverter, error) {
	document, err := builder.BuildOpenAPIV3(crd, version, builder.Options{})
	if err != nil {
		return nil, fmt.Errorf("building the OpenAPI of %s: %w", crd.Name, err)
	}
	types, err := managedfields.NewTypeConverter(document.Components.Schemas, false)
	if err != nil {
		return nil, fmt.Errorf("converting the OpenAPI of %s: %w", crd.Name, err)
	}
	return types, nil
}

// newFieldManager returns what merges the applies of one version of a CRD.
func newFieldManager(
	crd *CRD, version string, types managedfields.TypeConverter, hasStatus bool,
) (*managedfields.FieldManager, error) {
	kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version, Kind: crd.Spec.Names.Kind}
	reset := map[fieldpath.APIVersion]*fieldpath.Set{}
	if hasStatus {
		reset[fieldpath.APIVersion(kind.GroupVersion().String())] = fieldpath.NewSet(fieldpath.MakePathOrDie("status"))
	}
	return managedfields.NewDefaultCRDFieldManager(types, oneVersion{}, unstructuredscheme.NewUnstructuredDefaulter(),
		unstructuredscheme.NewUnstructuredCreator(), kind, kind.GroupVersion(), "", fieldpath.NewExcludeFilterSetMap(reset))
}

// oneVersion converts nothing, because readBack has already put the stored object in the request's version.
type oneVersion struct{ runtime.ObjectConvertor }

func (oneVersion) ConvertToVersion(object runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return object, nil
}

// readBack returns a stored object as the endpoint reads it, which its schema of today prunes and defaults.
func (e *Endpoint) readBack(stored map[string]any, apiVersion string) *unstructured.Unstructured {
	live := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(stored)}
	live.SetAPIVersion(apiVersion)
	owners := live.GetManagedFields()
	for i := range owners {
		owners[i].APIVersion = apiVersion
	}
	live.SetManagedFields(owners)
	_, _ = coerce(live.Object, e.structural) // What no longer fits shows when the update is validated.
	defaulting.Default(live.Object, e.structural)
	return live
}

// withoutTimes keeps the clock out of what is stored, so that reports are the same from run to run.
func withoutTimes(owners []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	for i := range owners {
		owners[i].Time = nil
	}
	return owners
}

// ownersAfter returns the owners that a create leaves, or none if its object no longer fits the schema.
func ownersAfter(fields *managedfields.FieldManager, create Request, kind schema.GroupVersionKind) []metav1.ManagedFieldsEntry {
	empty, applied := &unstructured.Unstructured{}, &unstructured.Unstructured{Object: create.Object}
	empty.SetGroupVersionKind(kind)
	applied.SetGroupVersionKind(kind)
	applied.SetManagedFields(nil)
	created, err := fields.Apply(empty, applied, create.manager(), true)
	if err != nil {
		return nil
	}
	return created.(*unstructured.Unstructured).GetManagedFields()
}
