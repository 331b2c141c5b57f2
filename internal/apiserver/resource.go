package apiserver

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/crdschema"
)

// Endpoint is what the server sets up to serve one version of a CRD. It is safe for concurrent use.
type Endpoint struct {
	// Patch is the type of an apply request, which is checked before Create or Update runs.
	Patch typedpatch.Type
	// HasStatus is set when the status subresource is on, so that a create ignores status.
	HasStatus  bool
	structural *structuralschema.Structural
	// storage is set when objects pass through another version's schema.
	storage  *structuralschema.Structural
	strategy rest.RESTCreateUpdateStrategy
	release  kube.Version
}

// NewEndpoint serves a version of a CRD that CreateCRD accepts.
func NewEndpoint(crd *CRD, version string, release kube.Version) (*Endpoint, error) {
	internal, errs := prepareCreate(crd, release)
	if errs != nil {
		return nil, errs.ToAggregate()
	}
	written, structural, schemaErr := schemasOf(internal, version)
	subresources, subresourcesErr := apiextensions.GetSubresourcesForVersion(internal, version)
	if err := errors.Join(schemaErr, subresourcesErr); err != nil {
		return nil, err
	}
	if subresources == nil {
		subresources = &apiextensions.CustomResourceSubresources{}
	}
	patch, patchErr := typedpatch.ForResource(crd.Spec.Names.Kind, structural)
	validator, validatorErr := newValidator(written, release)
	err := errors.Join(patchErr, validatorErr)
	if err != nil {
		return nil, err
	}
	endpoint := &Endpoint{Patch: patch, HasStatus: subresources.Status != nil, structural: structural, release: release}
	if storage := crdschema.StoredThrough(crd, version); storage >= 0 {
		if _, endpoint.storage, err = schemasOf(internal, crd.Spec.Versions[storage].Name); err != nil {
			return nil, err
		}
	}
	release.Emulate(func() {
		kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version, Kind: crd.Spec.Names.Kind}
		endpoint.strategy = customresource.NewStrategy(nil, internal.Spec.Scope == apiextensions.NamespaceScoped, kind,
			validator, nil, endpoint.structural, subresources.Status, subresources.Scale, nil)
	})
	return endpoint, nil
}

func schemasOf(
	crd *apiextensions.CustomResourceDefinition, version string,
) (*apiextensions.JSONSchemaProps, *structuralschema.Structural, error) {
	written, err := apiextensions.GetSchemaForVersion(crd, version)
	if err != nil {
		return nil, nil, err
	}
	if written == nil || written.OpenAPIV3Schema == nil {
		return nil, nil, fmt.Errorf("%s has no schema for %s", crd.Name, version)
	}
	structural, err := structuralschema.NewStructural(written.OpenAPIV3Schema)
	if err != nil {
		return nil, nil, err
	}
	return written.OpenAPIV3Schema, structural, defaulting.PruneDefaults(structural)
}

// ValueTest returns whether a value passes one schema node, leaving aside CEL, defaults and list types.
func ValueTest(node *crdschema.Schema, release kube.Version) (func(value any) bool, error) {
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(node, &internal, nil); err != nil {
		return nil, err
	}
	validator, err := newValidator(&internal, release)
	return func(value any) bool { return validator.Validate(value).IsValid() }, err
}

func newValidator(written *apiextensions.JSONSchemaProps, release kube.Version) (validation.SchemaValidator, error) {
	stripUnsupported := validation.StripUnsupportedFormatsPostProcessorForVersion(release.Compatibility())
	converted := &spec.Schema{}
	err := validation.ConvertJSONSchemaPropsWithPostProcess(written, converted, func(node *spec.Schema) error {
		if release < numberFormatsSince {
			ignoreNumberFormat(node)
		}
		return stripUnsupported(node)
	})
	if err != nil {
		return nil, err
	}
	return validation.NewSchemaValidatorFromOpenAPI(converted), nil
}

// Create answers a server-side apply of a new object.
func (e *Endpoint) Create(object map[string]any) (outcome Outcome) {
	e.release.Emulate(func() { outcome = e.create(object) })
	return outcome
}

func (e *Endpoint) create(object map[string]any) Outcome {
	ctx := context.Background()
	created, errs := e.admit(object)
	if errs != nil {
		return Outcome{Errors: errs}
	}
	e.strategy.PrepareForCreate(ctx, created)
	if errs := rest.ValidateCreate(ctx, created, e.strategy); len(errs) > 0 {
		return Outcome{Errors: errs}
	}
	return e.store(created, e.strategy.WarningsOnCreate(ctx, created))
}

// Update answers a server-side apply that replaces an object which Create stored.
func (e *Endpoint) Update(stored, object map[string]any) (outcome Outcome) {
	e.release.Emulate(func() { outcome = e.update(stored, object) })
	return outcome
}

// Replace answers a PUT, as a Go client's Update sends it. Unlike an apply, that is pruned before it is validated.
func (e *Endpoint) Replace(stored, object map[string]any) Outcome {
	object = runtime.DeepCopyJSON(object)
	if _, err := coerce(object, e.structural); err != nil {
		return Outcome{Errors: field.ErrorList{err}}
	}
	return e.Update(stored, object)
}

func (e *Endpoint) update(stored, object map[string]any) Outcome {
	ctx := context.Background()
	updated, errs := e.admit(object)
	if errs != nil {
		return Outcome{Errors: errs}
	}
	old := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(stored)}
	old.SetResourceVersion("1")
	updated.SetResourceVersion("1")
	updated.SetGeneration(old.GetGeneration())
	e.strategy.PrepareForUpdate(ctx, updated, old)
	if errs := e.strategy.ValidateUpdate(ctx, updated, old); len(errs) > 0 {
		return Outcome{Errors: errs}
	}
	return e.store(updated, nil)
}

// admit defaults a copy of the object. An apply prunes only on the way to storage, after validation,
// which is why it refuses a null that a plain create would drop.
func (e *Endpoint) admit(object map[string]any) (*unstructured.Unstructured, field.ErrorList) {
	admitted := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object)}
	if _, _, err := objectmeta.GetObjectMeta(admitted.Object, false); err != nil {
		return nil, field.ErrorList{field.Invalid(field.NewPath("metadata"), field.OmitValueType{}, err.Error())}
	}
	defaulting.Default(admitted.Object, e.structural)
	rest.WipeObjectMetaSystemFields(admitted)
	switch {
	case !e.strategy.NamespaceScoped():
		admitted.SetNamespace("")
	case admitted.GetNamespace() == "":
		admitted.SetNamespace("default")
	}
	return admitted, nil
}

func (e *Endpoint) store(object *unstructured.Unstructured, warnings []string) Outcome {
	outcome := Outcome{Warnings: warnings, Stored: object.Object}
	var err *field.Error
	if outcome.Pruned, err = coerce(object.Object, e.structural); err == nil && e.storage != nil {
		if outcome.PrunedInStorage, err = coerce(object.Object, e.storage); err == nil {
			defaulting.Default(object.Object, e.storage)
			_, err = coerce(object.Object, e.structural)
		}
	}
	if err != nil {
		return Outcome{Errors: field.ErrorList{err}}
	}
	return outcome
}

// coerce is what the server does to an object whenever it converts one to a version.
func coerce(object map[string]any, version *structuralschema.Structural) (pruned []string, err *field.Error) {
	pruned = pruning.PruneWithOptions(object, version, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(object, version)
	options := objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true}
	err, unknown := objectmeta.CoerceWithOptions(nil, object, version, false, options)
	return append(pruned, unknown...), err
}
