package builtin

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/manifest"
)

// What a server makes up for an object is fixed here, so that every run gives the same answer.
const (
	fixedUID             = types.UID("00000000-0000-4000-8000-000000000000")
	fixedResourceVersion = "1"
	defaultManager       = "crdgate"
)

func fixedTime() metav1.Time {
	return metav1.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
}

// object is an API object in its internal version.
type object interface {
	runtime.Object
	metav1.Object
}

func (e *endpoint) apply(request apiserver.Request) apiserver.Outcome {
	request.Manager = cmp.Or(request.Manager, defaultManager)
	outcome := e.applyToStored(request)
	for _, err := range outcome.Errors {
		err.Field = writtenField(e.kind, err.Field, request.Object)
		err.Field = withIndex(err, request.Object)
	}
	// A kubelet registers its Node with a status.
	createsNode := e.kind.Kind == "Node" && request.Stored == nil
	outcome.IgnoresStatus = e.ignoresStatus && !createsNode
	return outcome
}

func (e *endpoint) applyToStored(request apiserver.Request) apiserver.Outcome {
	if request.Stored == nil {
		return e.mergeAndWrite(request, nil)
	}
	old, err := e.readStored(request)
	if err != nil {
		return refusal(field.InternalError(nil, fmt.Errorf("the stored object does not decode: %w", err)))
	}
	if len(old.GetManagedFields()) > 0 || request.ClientSide {
		return e.mergeAndWrite(request, old)
	}
	return e.applyOverUnknownOwners(request, old)
}

// applyOverUnknownOwners updates an object that was printed without its managedFields. No conflict can be known, nor
// whether a field that the request leaves out stays. So the update is refused only if it fails both with and without them.
func (e *endpoint) applyOverUnknownOwners(request apiserver.Request, old object) apiserver.Outcome {
	request.Force = true
	kept := e.mergeAndWrite(request, old.DeepCopyObject().(object))
	if kept.Stored != nil {
		return kept
	}
	printed, err := e.print(old)
	if err != nil {
		return kept
	}
	owned, err := e.merge(nil, printed, request.Manager, true)
	if err != nil {
		return kept
	}
	old.SetManagedFields(owned.GetManagedFields())
	if removed := e.mergeAndWrite(request, old); removed.Stored != nil {
		return removed
	}
	return kept
}

// readStored fills in what every stored object has, though a printed one may lack it.
func (e *endpoint) readStored(request apiserver.Request) (object, error) {
	internal, err := e.read(runtime.DeepCopyJSON(request.Stored))
	if err != nil {
		return nil, err
	}
	old := internal.(object)
	old.SetNamespace(e.namespaceOf(request))
	if old.GetUID() == "" {
		old.SetUID(fixedUID)
		newWrite(e, apiserver.Request{Namespace: old.GetNamespace()}, old, nil).complete()
	}
	old.SetResourceVersion(cmp.Or(old.GetResourceVersion(), fixedResourceVersion))
	if old.GetCreationTimestamp().Time.IsZero() {
		old.SetCreationTimestamp(fixedTime())
	}
	return old, nil
}

func (e *endpoint) namespaceOf(request apiserver.Request) string {
	if !e.strategy.NamespaceScoped() {
		return metav1.NamespaceNone
	}
	written := unstructured.Unstructured{Object: request.Object}
	return cmp.Or(request.Namespace, written.GetNamespace(), metav1.NamespaceDefault)
}

// mergeAndWrite answers a request. For a create, old is nil.
func (e *endpoint) mergeAndWrite(request apiserver.Request, old object) apiserver.Outcome {
	if request.ClientSide {
		return e.patchAndWrite(request, old)
	}
	sent := request.Object
	if request.EncodesStringData && e.kind.Kind == "Secret" {
		sent = manifest.WithStringDataEncoded(sent)
	}
	merged, err := e.merge(old, sent, request.Manager, request.Force)
	if err == nil {
		return newWrite(e, request, merged, old).run()
	}
	if errs := e.findUndecodable(request.Object); errs != nil {
		return refusal(errs...)
	}
	return apiserver.FailedMerge(err)
}

// merge runs the field manager, which also decodes, defaults and converts the result.
func (e *endpoint) merge(old object, written map[string]any, manager string, force bool) (object, error) {
	live, err := e.scheme.New(e.kind)
	if err != nil {
		return nil, err
	}
	if old != nil {
		live = old.DeepCopyObject()
	}
	patch := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(written)}
	result, err := e.fields.Apply(live, patch, manager, force)
	if err != nil {
		return nil, err
	}
	merged := result.(object)
	fixOwnerTimes(merged)
	return merged, nil
}

func fixOwnerTimes(merged object) {
	entries := merged.GetManagedFields()
	for i := range entries {
		entries[i].Time = new(fixedTime())
	}
	merged.SetManagedFields(entries)
}
