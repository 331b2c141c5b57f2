// Package admission runs the server's plugins that can meet an object of any kind: policies, webhooks and quota.
// It uses their own code, and gives that what informers would. No webhook is called.
package admission

import (
	"slices"
	"sync"

	"github.com/cozystack/crdgate/internal/rules"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/cozystack/crdgate/internal/manifest"
)

// View is what admission sees of a cluster.
type View interface {
	// Stored returns the objects of a kind in a namespace, or in all for "".
	Stored(kind schema.GroupKind, namespace string) []Stored
	// Scope says whether the objects of a kind have a namespace, if the kind is known.
	Scope(kind schema.GroupKind) (isNamespaced, isKnown bool)
}

// Stored is an object of the cluster.
type Stored struct {
	// Written is the same pointer for as long as the object is unchanged.
	Written *manifest.Object
	// Read returns a copy of it, as a client gets it.
	Read func() map[string]any
	// IsCounted is set if the status of a quota that the user has given already counts it.
	IsCounted bool
}

// Request is a create or an update.
type Request struct {
	Kind            schema.GroupVersionKind
	Resource        string
	Namespace, Name string
	// Object and Old return copies. Old is nil for a create.
	Object, Old func() map[string]any
}

func (r Request) operation() admission.Operation {
	if r.Old == nil {
		return admission.Create
	}
	return admission.Update
}

// attributes takes the objects in the form that a plugin wants. old is nil for a create.
func (r Request) attributes(object, old runtime.Object) admission.Attributes {
	resource := r.Kind.GroupVersion().WithResource(r.Resource)
	sender := &user.DefaultInfo{Name: "crdgate"}
	return admission.NewAttributesRecord(object, old, r.Kind, r.Namespace, r.Name, resource, "", r.operation(), nil, false, sender)
}

func (r Request) unstructuredAttributes() admission.Attributes {
	var old runtime.Object
	if r.Old != nil {
		old = &unstructured.Unstructured{Object: r.Old()}
	}
	return r.attributes(&unstructured.Unstructured{Object: r.Object()}, old)
}

// mayMatch spares most writes a copy of their object. The server's matcher decides for the rest.
func (r Request) mayMatch(resources *admissionv1.MatchResources) bool {
	has := func(names []string, name string) bool {
		return slices.Contains(names, name) || slices.Contains(names, "*") || slices.Contains(names, "*/*")
	}
	return resources != nil && slices.ContainsFunc(resources.ResourceRules, func(rule admissionv1.NamedRuleWithOperations) bool {
		return has(rule.APIGroups, r.Kind.Group) && (has(rule.Resources, r.Resource) || has(rule.Resources, r.Resource+"/*"))
	})
}

// Verdict is what the policies and the webhooks make of a request.
type Verdict struct {
	Denials, Warnings []rules.Decision
	// Unknown names the policies that match, and whose answers cannot be known offline.
	Unknown []string
	// Calls are the webhooks that the server would ask.
	Calls []Call
}

// Chain holds what has been compiled, for all the forks of a cluster. Its zero value is ready, and safe for concurrent use.
type Chain struct {
	prepared, knowable sync.Map
}

// prepared returns what is made of a stored object, and makes it once.
func prepared[T any](c *Chain, stored Stored, prepare func(map[string]any) T) T {
	once, isKnown := c.prepared.Load(stored.Written)
	if !isKnown {
		once, _ = c.prepared.LoadOrStore(stored.Written, sync.OnceValue(func() T { return prepare(stored.Read()) }))
	}
	return once.(func() T)()
}

func kindNamed(name string) schema.GroupKind {
	return schema.GroupKind{Group: admissionv1.GroupName, Kind: name}
}

// Validate runs the validating policies, and finds the webhooks. The server shows its own settings to neither.
func (c *Chain) Validate(view View, request Request) (verdict Verdict) {
	if request.Kind.Group == admissionv1.GroupName {
		return verdict
	}
	// None of them changes the object, so one copy serves all.
	request.Object = sync.OnceValue(request.Object)
	if request.Old != nil {
		request.Old = sync.OnceValue(request.Old)
	}
	c.validate(view, request, &verdict)
	c.findCalls(view, request, &verdict)
	return verdict
}
