package platform

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// judgeUnprovided takes the needs of a unit that no other unit meets. Only those that surely stay unmet are errors.
func (j *judge) judgeUnprovided(n *node) {
	for _, need := range n.outcome.Needs {
		if need.Optional || j.providerOf(need, n) != nil || j.unprovided[need.String()] {
			continue
		}
		if isBlocking(need) && n.parent != nil && slices.Contains(j.providers.of(need), n) {
			message := fmt.Sprintf("%s needs %s before it applies anything, and only it applies that, so it never does",
				n.name(), need)
			j.reportStuck(n, need.Place(rules.UnitDeadlock, message, "move that into a unit which this one depends on"))
			continue
		}
		hint, isSlip := j.meantObject(need.Object)
		// What the entry needs to apply itself was put there by whoever set it up.
		isGiven := n.parent == nil && slices.Contains(j.providers.of(need), n)
		if !need.Kind.Empty() || isGiven || !isSlip && j.mayComeFromOutside(need.Object, n) {
			j.unknown[need.String()] = true
			continue
		}
		j.unprovided[need.String()] = true
		message := fmt.Sprintf("%s needs %s, which nothing provides, so it never succeeds", n.name(), need)
		j.reportStuck(n, need.Place(rules.NotProvided, message, hint).Because(need.String()))
	}
}

// mayComeFromOutside reports whether something that crdgate cannot see may make an object.
func (j *judge) mayComeFromOutside(id cluster.ID, n *node) bool {
	// Secrets are kept out of git, and a folder that brings no unit says nothing of the rest of its cluster.
	if id.GroupKind.Kind == "Secret" || n.later || len(j.nodes) == 1 || j.opaqueBefore(n) != nil {
		return true
	}
	// An operator may make it for a custom resource that names it.
	return slices.ContainsFunc(j.final.All(), func(object *cluster.Object) bool {
		isNear := object.ID.Namespace == id.Namespace || object.ID.Namespace == ""
		return j.isForOperator(object) && isNear && (object.ID.Name == id.Name || mentions(object.Written.Value["spec"], id.Name))
	})
}

func (j *judge) isForOperator(object *cluster.Object) bool {
	group := object.ID.GroupKind.Group
	explains := func(controller Controller) bool { return controller.Explains(group) }
	return !catalog.IsBuiltInGroup(group) && !slices.ContainsFunc(j.platform.Controllers, explains)
}

func mentions(value any, name string) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return mentions(item, name) })
	case map[string]any:
		for _, item := range value {
			if mentions(item, name) {
				return true
			}
		}
	}
	text, _ := value.(string)
	return text == name
}

// opaqueBefore returns a unit whose objects are not known and that may be applied before this one, or nil.
func (j *judge) opaqueBefore(n *node) *node {
	for _, other := range j.order {
		if other != n && other.outcome.IsOpaque() && !other.later && !other.predecessors(inferred)[n] {
			return other
		}
	}
	return nil
}

// kustomize ends the names of what it generates with a hash of the content.
var hashSuffix = regexp.MustCompile(`-[bcdfghkmt2456789]{10}$`)

// meantObject looks for an object that was plainly meant in place of a missing one.
func (j *judge) meantObject(id cluster.ID) (hint string, found bool) {
	for _, object := range j.final.List(id.GroupKind, id.Namespace) {
		switch name := object.ID.Name; {
		case hashSuffix.ReplaceAllString(name, "") == id.Name && name != id.Name:
			const hint = "kustomize names it %q; set disableNameSuffixHash, or teach kustomize this reference with nameReference"
			return fmt.Sprintf(hint, name), true
		case suggest.IsSlip(id.Name, name) && !strings.ContainsAny(name, "0123456789"):
			return fmt.Sprintf("did you mean %q?", name), true
		}
	}
	hint = "add it, or correct the name"
	if id.GroupKind == cluster.NamespaceKind {
		hint = "add the Namespace, or set " + j.platform.terms().CreateNamespace
	}
	return hint + "; if it is made outside this tree, give it with --with", false
}
