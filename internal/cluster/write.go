package cluster

import (
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/admission"
	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
)

// Write is one object on its way into a cluster.
type Write struct {
	Object *manifest.Object
	// Namespace is for an object that names none.
	Namespace string
	Origin    Origin
	Sender    rules.Sender
	// Manager owns the applied fields. Force takes them from other managers.
	Manager string
	Force   bool
	// Definition is the verdict on a CRD as a create, if the caller has it already.
	Definition *Definition
	// Precedent, if set, is what a like cluster has made of the same create. The schema's verdict on it stands.
	Precedent *Object
	// Users says who may have objects of the kind, for a CRD that replaces another.
	Users Users
	// Alone judges the object as a create, in a cluster that holds no other of its kind.
	Alone bool
	// DryRun stores nothing. Dry runs may be made from several goroutines.
	DryRun bool
	// Unjudged is set if its deployer does not send it. It is still mapped to its kind, and admitted.
	Unjudged bool
}

// Answer is what a cluster says to a write.
type Answer struct {
	ID       ID
	Findings []finding.Finding
	// Judged is set if the object was validated.
	Judged  bool
	Refused bool
	// Unserved is set if nothing is known to serve the kind, though something could.
	Unserved bool
	// Missing are the objects that admission looked for in vain.
	Missing []Requirement
	// Calls are the webhooks that would be asked, and UnknownPolicies those that may refuse it for all that is known.
	Calls           []admission.Call
	UnknownPolicies []string
	// Object is what is stored, or would be.
	Object *Object
	// Previous is what was stored under the ID, or nil.
	Previous *Object
	// Definition is set for a CRD.
	Definition *Definition
	// Offers are the dropdowns that the object declares.
	Offers []finding.Offer
}

// Write is the one way in which an object is judged. It maps the kind, merges the object with the stored one, validates
// and admits it, and stores it. It stores even one that is refused, so that one mistake gives one finding.
func (c *Cluster) Write(w Write) Answer {
	if isCreatedAsHook(w) {
		w.Object = w.Object.WithGeneratedName("xxxxx")
	}
	object := c.objectOf(w)
	answer := Answer{ID: object.ID, Object: object, Previous: c.Get(object.ID)}
	old := answer.Previous
	if w.Alone || old != nil && (old.IsAssumed() || old.isInvalid || w.Object.HasUnknownID()) {
		old = nil
	}
	if w.Object.IsCRD() {
		c.judgeCRD(w, object, old, &answer)
	} else {
		c.mapKind(w.Object, &answer)
	}
	switch {
	case answer.Judged || answer.Refused || w.Unjudged:
	case c.Kind(object.ID.GroupKind) != nil && !c.isSwitchedOn(w.Object.GVK()):
		verdict := c.mutate(w, object, old, c.judgeResource(w, object, old), &answer)
		answer.Judged = true
		answer.Refused = verdict.Refused
		answer.Findings = verdict.Findings
	case w.Origin.Unit != UnitID{}:
		// Among plain files, such an object may be the settings of some tool.
		isAggregated := c.HasAggregated(w.Object.GVK().GroupVersion()) || catalog.IsBuiltInGroup(object.ID.GroupKind.Group)
		answer.Findings = rules.Metadata(w.Object, isAggregated, c.optionsFor(w))
	}
	if w.Object.IsApplication() && !w.Object.IsMarked(manifest.Unknown, manifest.Keys("spec", "application")) {
		c.judgeApplication(w, old, &answer)
	}
	if answer.Judged || !answer.Refused {
		c.admit(object, &answer)
	}
	// A client-side apply sends nothing for an object that has not changed.
	isSent := old == nil || old.Written != w.Object || w.Sender.Method != profile.ClientSide
	if answer.Judged && !answer.Refused && isSent {
		c.validate(w, object, old, &answer)
	}
	answer.Missing = slices.DeleteFunc(answer.Missing, func(required Requirement) bool {
		isInUnknown := required.ID.Namespace != "" && w.Object.IsMarked(manifest.Unknown, manifest.Keys("metadata", "namespace"))
		hasStandIn := strings.Contains(required.ID.String(), manifest.StandIn)
		return isInUnknown || hasStandIn || w.Object.IsMarked(manifest.Unknown, required.Path)
	})
	c.conceal(&answer)
	if !w.DryRun {
		c.Store(object)
	}
	return answer
}

// isCreatedAsHook reports whether the object is meant for Argo CD, which makes up the name of a hook that has none.
// Flux applies it like any other, and a chart's own hooks are Helm's.
func isCreatedAsHook(w Write) bool {
	isArgoHook := w.Object.Text("metadata", "annotations", manifest.ArgoHook) != ""
	isHelmHook := w.Object.Text("metadata", "annotations", manifest.HelmHook) != ""
	return !w.Sender.Normalizes && (isArgoHook || isHelmHook && w.Sender.Release == "")
}

// mapKind refuses an object whose API no cluster of this release can serve.
func (c *Cluster) mapKind(object *manifest.Object, answer *Answer) {
	kind := object.GVK()
	if c.CRD(kind.GroupKind()) != nil || c.Serves(kind) {
		return
	}
	answer.Findings = rules.UnknownAPI(object, c.options.Version)
	answer.Refused = len(answer.Findings) > 0
	answer.Unserved = !answer.Refused
}

func (c *Cluster) optionsFor(w Write) rules.Options {
	options := c.options
	options.Sender = w.Sender
	return options
}

// Put stores an object that is taken as given, such as one that a cluster starts with.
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
		sender:        w.Sender,
		ownersUnknown: !hasOwners,
	}
}

// Store takes an object as another cluster holds it.
func (c *Cluster) Store(object *Object) {
	c.objects.ReplaceOrInsert(object)
	c.journal = append(c.journal, Change{Stored: object})
	if object.Definition != nil {
		c.crds.set(object.Definition.Defines(), object)
	}
	c.noteNames(object)
	kind := object.Written.GVK()
	mayBeOff := !catalog.IsBuiltInGroup(kind.Group) || catalog.IsOptional(kind, c.options.Version)
	if object.Origin == (Origin{}) && !object.IsAssumed() && kind.Kind != "" && mayBeOff {
		c.seen[kind] = true
	}
}
