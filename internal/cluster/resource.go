package cluster

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
)

// judgeResource asks the kind of any object but a CRD, and notes in the object what the server makes of it.
func (c *Cluster) judgeResource(w Write, object, old *Object) rules.Verdict {
	kind := c.Kind(object.ID.GroupKind)
	if same := cmp.Or(old, w.Precedent); same != nil && same.Written == w.Object && same.judge == kind {
		// Most objects are the same in each revision, and the schema's verdict on one stands.
		*object = *same
		object.Origin = w.Origin
		return rules.Verdict{}
	}
	verdict := c.merge(w, kind, old)
	object.stored = verdict.Stored
	object.isInvalid = old == nil && verdict.IsInvalid
	object.isCounted = old != nil && old.IsCounted() || w.Users == PastUsers
	object.ownersUnknown = old != nil && old.ownersUnknown
	if !verdict.Refused {
		object.judge = kind
	}
	return verdict
}

// merge sends the object to its kind, as an update if there is an old one.
func (c *Cluster) merge(w Write, kind apiserver.Kind, old *Object) rules.Verdict {
	id := c.Identify(w.Object, w.Namespace)
	options := c.optionsFor(w)
	request := apiserver.Request{Namespace: id.Namespace, Manager: w.Manager, Force: w.Force, Lookup: c.lookUp}
	if !w.Alone {
		request.Others = func(yield func(map[string]any) bool) {
			for _, other := range c.List(id.GroupKind, "") {
				if other.ID != id && !other.IsAssumed() && !yield(other.content()) {
					return
				}
			}
		}
	}
	if old == nil {
		return rules.Resource(w.Object, kind, request, options)
	}
	options.Previous = old.Written
	request.Stored = old.Value()
	request.Force = w.Force || old.ownersUnknown
	if !old.ownersUnknown {
		request.Earlier = &apiserver.Request{Object: old.Written.Value, Manager: old.manager}
	}
	if w.Sender.Method == profile.ClientSide {
		return rules.Resource(w.Object, kind, request, options)
	}
	adoptUpdates(request.Stored, w.Manager)
	verdict := rules.Resource(w.Object, kind, request, options)
	if !verdict.Refused || !old.ownersUnknown {
		return verdict
	}
	// That took the stored fields to be another's, which stay. They may as well be this manager's, which go.
	request.Stored = asAppliedBy(w.Manager, kind, old)
	request.Earlier = &apiserver.Request{Object: request.Stored, Manager: w.Manager}
	if request.Stored == nil {
		return verdict
	}
	if other := rules.Resource(w.Object, kind, request, options); !other.Refused {
		return other
	}
	return verdict
}

// adoptUpdates counts a manager's client-side writes as applies, as Helm, Flux and kubectl do when they switch over.
func adoptUpdates(stored map[string]any, manager string) {
	owners, _, _ := unstructured.NestedFieldNoCopy(stored, "metadata", "managedFields")
	entries, _ := owners.([]any)
	var own []map[string]any
	for _, entry := range entries {
		if fields, _ := entry.(map[string]any); fields["manager"] == manager && fields["subresource"] == nil {
			own = append(own, fields)
		}
	}
	if len(own) > 0 && !slices.ContainsFunc(own, func(fields map[string]any) bool { return fields["operation"] == "Apply" }) {
		own[0]["operation"] = "Apply"
	}
}

// asAppliedBy returns what would be stored if a manager had created an object, or nil if it could not have.
func asAppliedBy(manager string, kind apiserver.Kind, object *Object) map[string]any {
	value := object.Value()
	for _, key := range []string{"uid", "resourceVersion", "managedFields", "creationTimestamp", "generation"} {
		unstructured.RemoveNestedField(value, "metadata", key)
	}
	version := object.Written.GVK().Version
	if !slices.Contains(kind.Versions(), version) {
		return nil
	}
	return kind.Apply(apiserver.Request{Version: version, Object: value, Namespace: object.ID.Namespace, Manager: manager}).Stored
}
