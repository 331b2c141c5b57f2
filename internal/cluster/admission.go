package cluster

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/admission"
	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// inReach returns the objects of a kind that a write into a namespace can see. Of Namespaces, that is its own.
func (c *Cluster) inReach(kind schema.GroupKind, namespace string) []*Object {
	if kind != NamespaceKind || namespace == "" {
		return slices.DeleteFunc(c.List(kind, namespace), func(object *Object) bool { return object.IsAssumed() || object.isInvalid })
	}
	if own := c.Get(ID{GroupKind: kind, Name: namespace}); own != nil {
		return []*Object{own}
	}
	return nil
}

// lookUp is the Lookup of an apiserver.Request. It leaves out what is not known.
func (c *Cluster) lookUp(kind schema.GroupKind, namespace string) (values []map[string]any) {
	for _, object := range c.inReach(kind, namespace) {
		if !object.isPlaceholder && !object.Written.IsMarked(manifest.Unknown, nil) {
			values = append(values, object.content())
		}
	}
	return values
}

// Stored implements admission.View.
func (c *Cluster) Stored(kind schema.GroupKind, namespace string) (stored []admission.Stored) {
	for _, object := range c.inReach(kind, namespace) {
		stored = append(stored, admission.Stored{Written: object.Written, Read: object.asAdmitted, IsCounted: object.IsCounted()})
	}
	return stored
}

// Scope implements admission.View.
func (c *Cluster) Scope(kind schema.GroupKind) (isNamespaced, isKnown bool) {
	known := c.Kind(kind)
	return known != nil && known.Namespaced(), known != nil
}

// asAdmitted is Value. For a CRD it adds the defaults, and shares the schemas, which are large and which no policy changes.
func (o *Object) asAdmitted() map[string]any {
	if o.Definition == nil || o.Definition.CRD == nil {
		return o.Value()
	}
	outline := o.Definition.CRD.Spec
	outline.Versions = nil
	spec, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&outline) // It has been decoded from that form.
	spec["versions"], _ = manifest.Keys("spec", "versions").Get(o.Written.Value)
	value := maps.Clone(o.Written.Value)
	value["spec"] = spec
	return value
}

// requestOf takes the stored object of an update, or nil.
func (c *Cluster) requestOf(object, old *Object) admission.Request {
	request := c.requestFor(object.Written.GVK(), object.ID)
	request.Object = object.asAdmitted
	if old != nil {
		request.Old = old.asAdmitted
	}
	return request
}

func (c *Cluster) requestFor(kind schema.GroupVersionKind, id ID) admission.Request {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	if definition := c.Definition(id.GroupKind); definition != nil {
		resource.Resource = definition.Object.Text("spec", "names", "plural")
	}
	return admission.Request{Kind: kind, Resource: resource.Resource, Namespace: id.Namespace, Name: id.Name}
}

// mutate runs the mutating policies on an object that has been judged. The server validates only what they make of it,
// so that verdict takes the place of the first in all that is about values.
func (c *Cluster) mutate(w Write, object, old *Object, first rules.Verdict, answer *Answer) rules.Verdict {
	kind := c.Kind(object.ID.GroupKind)
	if !slices.Contains(kind.Versions(), w.Object.GVK().Version) {
		return first
	}
	mutated, verdict := c.chain.Mutate(c, c.requestOf(object, old), kind)
	answer.UnknownPolicies = verdict.Unknown
	decisions := rules.Decisions(rules.Subject{Object: w.Object}, verdict.Denials, verdict.Warnings, c.optionsFor(w))
	first.Findings = append(first.Findings, decisions...)
	if mutated == nil {
		return first
	}
	request := apiserver.Request{Namespace: object.ID.Namespace, Manager: w.Manager, Lookup: c.lookUp}
	if old != nil {
		request.Stored = old.Value()
	}
	second := rules.Mutated(w.Object, mutated, first, kind, request, c.optionsFor(w))
	object.stored = second.Stored
	object.isInvalid = old == nil && second.IsInvalid
	if !second.Refused {
		object.judge = kind
	}
	return second
}

// validate runs the last plugins of the chain, on an object that the server finds valid.
func (c *Cluster) validate(w Write, object, old *Object, answer *Answer) {
	request := c.requestOf(object, old)
	verdict := c.chain.Validate(c, request)
	if ledger := admission.NewLedger(c, request); ledger != nil && (old != nil || answer.Previous == nil) {
		verdict.Denials = append(verdict.Denials, ledger.Check(request)...)
	}
	options := c.optionsFor(w)
	if old != nil {
		options.Previous = old.Written
	}
	findings := rules.Decisions(rules.Subject{Object: w.Object}, verdict.Denials, verdict.Warnings, options)
	answer.Findings = append(answer.Findings, findings...)
	answer.Calls = verdict.Calls
	answer.UnknownPolicies = append(answer.UnknownPolicies, verdict.Unknown...)
}

// Readmit puts a stored object to the validating policies of this cluster, as a create or as an apply that changes nothing.
func (c *Cluster) Readmit(object *Object, isUpdate bool, when string) []finding.Finding {
	var old *Object
	if isUpdate {
		old = object
	}
	verdict := c.chain.Validate(c, c.requestOf(object, old))
	return rules.Decisions(rules.Subject{Object: object.Written, When: when}, verdict.Denials, verdict.Warnings, c.OptionsOf(object))
}

// Trial is the answer to a create that a controller sends.
type Trial struct {
	// Errors are those of validation and of the typed plugins. With none, Request has the object as it would be stored.
	Errors  field.ErrorList
	Request admission.Request
	admission.Verdict
}

// Try takes a built-in object through the whole chain but for quota, and stores nothing.
func (c *Cluster) Try(value map[string]any) (trial Trial) {
	typed := &unstructured.Unstructured{Object: value}
	id := c.IDOf(typed.GroupVersionKind().GroupKind(), typed.GetNamespace(), typed.GetName())
	kind := c.Kind(id.GroupKind)
	trial.Request = c.requestFor(typed.GroupVersionKind(), id)
	create := func(object map[string]any) {
		outcome := kind.Apply(apiserver.Request{
			Version: trial.Request.Kind.Version, Object: object, Namespace: id.Namespace, ClientSide: true, Lookup: c.lookUp,
		})
		trial.Errors = outcome.Errors
		if outcome.Stored != nil {
			object = outcome.Stored
		}
		trial.Request.Object = func() map[string]any { return runtime.DeepCopyJSON(object) }
	}
	create(value)
	mutated, mutation := c.chain.Mutate(c, trial.Request, kind)
	if mutated != nil {
		create(mutated)
	}
	if len(trial.Errors) == 0 {
		trial.Verdict = c.chain.Validate(c, trial.Request)
	}
	trial.Denials = append(trial.Denials, mutation.Denials...)
	trial.Unknown = append(trial.Unknown, mutation.Unknown...)
	return trial
}

// OptionsOf returns those by which a stored object was judged.
func (c *Cluster) OptionsOf(object *Object) rules.Options {
	return c.optionsFor(Write{Sender: object.sender})
}
