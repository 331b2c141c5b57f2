package builtin

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
)

// endpoint is what the server sets up to serve one version of a kind. It is safe for concurrent use.
type endpoint struct {
	kind          schema.GroupVersionKind
	release       kube.Version
	scheme        *runtime.Scheme
	strategy      rest.RESTCreateUpdateStrategy
	patch         typedpatch.Type
	types         typeConverter
	fields        *managedfields.FieldManager
	ignoresStatus bool
}

func newEndpoint(k *kind, version string) (*endpoint, error) {
	scheme, err := schemeOf(k.name.Group)
	if err != nil {
		return nil, err
	}
	e := &endpoint{kind: k.name.WithVersion(version), release: k.release, scheme: scheme, strategy: k.strategy}
	if k.name.Group == admissionregistration.GroupName {
		settleMatchConditions()
	}
	model, err := scheme.ToOpenAPIDefinitionName(e.kind)
	if err != nil {
		return nil, err
	}
	e.patch, err = typedpatch.ForBuiltIn(model)
	if err != nil {
		return nil, err
	}
	e.types, err = newTypeConverter(scheme, k)
	if err != nil {
		return nil, err
	}
	var reset map[fieldpath.APIVersion]*fieldpath.Set
	if strategy, resets := k.strategy.(rest.ResetFieldsStrategy); resets {
		reset = strategy.GetResetFields()
	}
	for _, fields := range reset {
		e.ignoresStatus = e.ignoresStatus || fields.Has(fieldpath.MakePathOrDie("status"))
	}
	e.fields, err = managedfields.NewDefaultFieldManager(e.types, runtime.UnsafeObjectConvertor(scheme), scheme, scheme,
		e.kind, e.hub(), "", fieldpath.NewExcludeFilterSetMap(reset))
	return e, err
}

// hub is the internal version, which admission and the strategy work on.
func (e *endpoint) hub() schema.GroupVersion {
	return schema.GroupVersion{Group: e.kind.Group, Version: runtime.APIVersionInternal}
}

// read turns an object in any version into the internal one, as reading from storage does.
func (e *endpoint) read(object map[string]any) (runtime.Object, error) {
	kind := (&unstructured.Unstructured{Object: object}).GroupVersionKind()
	versioned, err := e.decode(kind, object)
	if err != nil {
		return nil, err
	}
	e.scheme.Default(versioned)
	return e.scheme.ConvertToVersion(versioned, e.hub())
}

func (e *endpoint) decode(kind schema.GroupVersionKind, object map[string]any) (runtime.Object, error) {
	versioned, err := e.scheme.New(kind)
	if err != nil {
		return nil, err
	}
	return versioned, runtime.DefaultUnstructuredConverter.FromUnstructured(object, versioned)
}

// print turns an internal object into the endpoint's version.
func (e *endpoint) print(internal runtime.Object) (map[string]any, error) {
	versioned, err := e.scheme.ConvertToVersion(internal, e.kind.GroupVersion())
	if err != nil {
		return nil, err
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
}

// typeConverter knows every served version of one kind, since each field manager keeps its fields in the version it wrote.
type typeConverter map[schema.GroupVersionKind]typed.ParseableType

func newTypeConverter(scheme *runtime.Scheme, k *kind) (typeConverter, error) {
	types := typeConverter{}
	for _, version := range k.versions {
		kind := k.name.WithVersion(version)
		model, err := scheme.ToOpenAPIDefinitionName(kind)
		if err != nil {
			return nil, err
		}
		types[kind], err = typedpatch.ForBuiltInMerge(model)
		if err != nil {
			return nil, err
		}
	}
	return types, nil
}

func (c typeConverter) ObjectToTyped(object runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	kind := object.GetObjectKind().GroupVersionKind()
	parseable, served := c[kind]
	if !served {
		// On this error the field manager forgets a manager whose version is gone.
		return nil, runtime.NewNotRegisteredErrForKind("served kinds", kind)
	}
	if written, isWritten := object.(*unstructured.Unstructured); isWritten {
		return parseable.FromUnstructured(written.Object, options...)
	}
	return parseable.FromStructured(object, options...)
}

func (typeConverter) TypedToObject(value *typed.TypedValue) (runtime.Object, error) {
	object, isMap := value.AsValue().Unstructured().(map[string]any)
	if !isMap {
		return nil, errors.New("the merge gave no object")
	}
	return &unstructured.Unstructured{Object: object}, nil
}
