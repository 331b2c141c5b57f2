package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Write is one object on its way into a cluster.
type Write struct {
	Object *manifest.Object
	// Namespace is for an object that names none.
	Namespace string
	Origin    Origin
	// Definition must be set for a CRD.
	Definition *Definition
	// Manager owns the applied fields. Force takes them from other managers.
	Manager string
	Force   bool
	// Alone judges the object as a create, in a cluster that holds no other of its kind.
	Alone bool
	// ReleaseName is that of the Helm release which the object is part of, if any, for hints.
	ReleaseName string
}

// Answer is what a cluster says to a write.
type Answer struct {
	Findings []finding.Finding
	// Judged is false if the cluster has no Kind to judge the object by.
	Judged  bool
	Refused bool

	object *Object
}

// DryRun answers a server-side apply, and stores nothing. A CRD's verdict is in its Definition.
func (c *Cluster) DryRun(w Write) Answer {
	object := c.objectOf(w)
	kind := c.Kind(object.ID.GroupKind)
	if kind == nil {
		return Answer{object: object}
	}
	old := c.Get(object.ID)
	if w.Alone || old != nil && old.Origin.Guessed {
		old = nil
	}
	if old != nil && old.Written == w.Object && old.judge == kind {
		// Most objects are the same in each revision, and applying one again changes nothing.
		again := *old
		again.Origin = w.Origin
		return Answer{Judged: true, object: &again}
	}
	verdict := c.judge(w, kind, old)
	object.stored = verdict.Stored
	object.ownersUnknown = old != nil && old.ownersUnknown
	if !verdict.Refused {
		object.judge = kind
	}
	return Answer{Judged: true, Refused: verdict.Refused, Findings: verdict.Findings, object: object}
}

func (c *Cluster) judge(w Write, kind apiserver.Kind, old *Object) rules.Verdict {
	id := c.Identify(w.Object, w.Namespace)
	options := c.options
	options.ReleaseName = w.ReleaseName
	request := apiserver.Request{Namespace: id.Namespace, Manager: w.Manager, Force: w.Force}
	if !w.Alone {
		request.Others = func(yield func(map[string]any) bool) {
			for _, other := range c.List(id.GroupKind, "") {
				if other.ID != id && !other.Origin.Guessed && !yield(other.content()) {
					return
				}
			}
		}
	}
	if old == nil {
		return rules.Resource(w.Object, kind, request, options)
	}
	request.Stored = old.Value()
	request.Force = w.Force || old.ownersUnknown
	if !old.ownersUnknown {
		request.Earlier = &apiserver.Request{Object: old.Written.Value, Manager: old.manager}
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

// Apply answers a server-side apply. It stores even an object that is refused, so that one mistake gives one finding.
func (c *Cluster) Apply(w Write) Answer {
	answer := c.DryRun(w)
	c.Store(answer.object)
	return answer
}

// Put stores an object without judging it.
func (c *Cluster) Put(w Write) {
	c.Store(c.objectOf(w))
}

func (c *Cluster) objectOf(w Write) *Object {
	_, hasOwners := manifest.Keys("metadata", "managedFields").Get(w.Object.Value)
	return &Object{
		ID:            c.Identify(w.Object, w.Namespace),
		Written:       w.Object,
		Origin:        w.Origin,
		Definition:    w.Definition,
		manager:       w.Manager,
		ownersUnknown: !hasOwners,
	}
}

// Store takes an object as another cluster holds it.
func (c *Cluster) Store(object *Object) {
	c.objects.ReplaceOrInsert(object)
	c.journal = append(c.journal, Change{Stored: object})
	if object.Definition != nil {
		c.crds[object.Definition.Defines()] = object
	}
	if object.ID.GroupKind == NamespaceKind {
		c.options.Secrets.Exempt(object.ID.Name)
	}
	kind := object.Written.GVK()
	mayBeOff := !catalog.IsBuiltInGroup(kind.Group) || catalog.IsOptional(kind, c.options.Version)
	if object.Origin == (Origin{}) && kind.Kind != "" && mayBeOff {
		c.seen[kind] = true
	}
}
