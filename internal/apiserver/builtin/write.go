package builtin

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/user"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/resource"

	"github.com/cozystack/crdgate/internal/apiserver"
)

// write takes one merged object through admission and the registry.
type write struct {
	endpoint *endpoint
	request  apiserver.Request
	resource schema.GroupVersionResource
	object   object
	// old is nil for a create.
	old      object
	warnings []string
}

func newWrite(e *endpoint, request apiserver.Request, merged, old object) *write {
	resource, _ := meta.UnsafeGuessKindToResource(e.kind)
	request.Namespace = e.namespaceOf(request)
	return &write{endpoint: e, request: request, resource: resource, object: merged, old: old}
}

// AddWarning records a warning once, as the server's response headers do.
func (w *write) AddWarning(_, text string) {
	if !slices.Contains(w.warnings, text) {
		w.warnings = append(w.warnings, text)
	}
}

func (w *write) context() context.Context {
	ctx := apirequest.WithNamespace(context.Background(), w.request.Namespace)
	ctx = apirequest.WithUser(ctx, &user.DefaultInfo{Name: defaultManager, Groups: []string{user.AllAuthenticated}})
	ctx = warning.WithWarningRecorder(ctx, w)
	return apirequest.WithRequestInfo(ctx, &apirequest.RequestInfo{
		IsResourceRequest: true,
		Verb:              "patch",
		APIGroup:          w.resource.Group,
		APIVersion:        w.resource.Version,
		Resource:          w.resource.Resource,
		Namespace:         w.request.Namespace,
		Name:              w.object.GetName(),
	})
}

func (w *write) run() apiserver.Outcome {
	if err := w.identify(); err != nil {
		return refusal(err)
	}
	merged, err := w.printWithoutOwners()
	if err != nil {
		return refusal(field.InternalError(nil, err))
	}
	errs := w.admitAndValidate(w.context())
	result, err := w.endpoint.print(w.object)
	switch {
	case errs != nil && w.old != nil:
		return apiserver.Outcome{Errors: errs, Merged: result}
	case errs != nil:
		return refusal(errs...)
	case err != nil:
		return refusal(field.InternalError(nil, err))
	}
	pruned := w.blameImageVolumes(droppedFields(w.request.Object, merged, result), result)
	return apiserver.Outcome{Stored: result, Warnings: w.warnings, Pruned: pruned}
}

// printWithoutOwners leaves out the managedFields, which take as long to print as all the rest.
func (w *write) printWithoutOwners() (map[string]any, error) {
	owners := w.object.GetManagedFields()
	w.object.SetManagedFields(nil)
	defer w.object.SetManagedFields(owners)
	return w.endpoint.print(w.object)
}

// identify checks the object against the request's URL, and sets the metadata that is the server's to set.
func (w *write) identify() *field.Error {
	metadata := field.NewPath("metadata")
	if w.object.GetName() == "" {
		return field.Required(metadata.Child("name"), "an apply needs a name")
	}
	if err := rest.EnsureObjectNamespaceMatchesRequestNamespace(w.request.Namespace, w.object); err != nil {
		return field.Invalid(metadata.Child("namespace"), w.object.GetNamespace(), err.Error())
	}
	if _, err := (storage.APIObjectVersioner{}).ObjectResourceVersion(w.object); err != nil {
		return field.Invalid(metadata.Child("resourceVersion"), w.object.GetResourceVersion(), "must be a number")
	}
	if w.old != nil {
		// Which resourceVersion a cluster is at cannot be known.
		w.object.SetResourceVersion(w.old.GetResourceVersion())
		return nil
	}
	if uid := w.object.GetUID(); uid != "" {
		return field.Invalid(metadata.Child("uid"), string(uid), "uid mismatch: no existing object was found")
	}
	rest.WipeObjectMetaSystemFields(w.object)
	w.object.SetUID(fixedUID)
	w.object.SetCreationTimestamp(fixedTime())
	w.object.SetResourceVersion(fixedResourceVersion)
	return nil
}

func (w *write) admitAndValidate(ctx context.Context) field.ErrorList {
	first := []admissionStep{(*write).dropGatedOff}
	registry := []admissionStep{(*write).allocate, (*write).validate}
	for _, step := range slices.Concat(first, mutatingSteps, registry, validatingSteps) {
		if errs := step(w, ctx); len(errs) > 0 {
			return errs
		}
	}
	w.fixClock()
	return nil
}

// complete adds what a create would have, such as a Job's selector, to a stored object that is given as it was written.
// That object is not the one being judged, so its errors count only if the update still has them.
func (w *write) complete() {
	ctx := w.context()
	for _, step := range mutatingSteps {
		_ = step(w, ctx)
	}
	_ = w.allocate(ctx)
	w.newStrategy().PrepareForCreate(ctx, w.object)
	w.fixClock()
}

// validate runs the strategy.
func (w *write) validate(ctx context.Context) field.ErrorList {
	strategy := w.newStrategy()
	strategy.asRelease = w.releaseErrors()
	var err error
	switch old := w.old.(type) {
	case nil:
		err = rest.BeforeCreate(strategy, ctx, w.object)
	case *core.PersistentVolumeClaim:
		err = rest.BeforeUpdate(strategy, ctx, w.object, asBound(old))
		w.object.(*core.PersistentVolumeClaim).Status = old.Status
	default:
		err = rest.BeforeUpdate(strategy, ctx, w.object, old)
	}
	if err != nil && len(strategy.errs) == 0 {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	return distinct(strategy.errs)
}

// asBound returns a claim as it is once a volume is bound to it. Only then may it grow.
func asBound(claim *core.PersistentVolumeClaim) *core.PersistentVolumeClaim {
	if claim.Status.Phase == core.ClaimBound && len(claim.Status.Capacity) > 0 {
		return claim
	}
	bound := claim.DeepCopy()
	bound.Status.Phase = core.ClaimBound
	bound.Status.Capacity = bound.Spec.Resources.Requests
	return bound
}

// fixClock replaces the times that defaulting and strategies take from the clock.
func (w *write) fixClock() {
	switch stored := w.object.(type) {
	case *core.PersistentVolume:
		if w.old == nil {
			stored.Status.LastPhaseTransitionTime = new(fixedTime())
		}
	case *resource.DeviceTaintRule:
		if !isWritten("spec.taint.timeAdded", w.request.Object) {
			stored.Spec.Taint.TimeAdded = new(fixedTime())
		}
	}
}

// distinct drops repeats: an update's metadata is validated both by the registry and by the strategy.
func distinct(errs field.ErrorList) field.ErrorList {
	var kept field.ErrorList
	seen := map[string]bool{}
	for _, err := range errs {
		text := err.Error()
		if !seen[text] {
			kept = append(kept, err)
		}
		seen[text] = true
	}
	return kept
}
