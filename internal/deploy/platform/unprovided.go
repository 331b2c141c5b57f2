package platform

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// judgeUnprovided takes the needs of a unit that no other unit meets. Only those that surely stay unmet are errors.
func (j *judge) judgeUnprovided(n *node) {
	for _, need := range n.outcome.Needs {
		if _, isReported := j.unprovided[need.String()]; isReported || need.Optional || j.providerOf(need, n) != nil {
			continue
		}
		found, isFinding := j.judgeMissingKind(need)
		if need.Kind.Empty() {
			found, isFinding = j.judgeMissingObject(n, need)
		}
		switch {
		case !isFinding:
			j.unknown[need.String()] = true
			continue
		case found.Severity == finding.Error:
			j.reportStuck(n, found)
		default:
			j.report(n, found)
		}
		j.unprovided[need.String()] = n.own(found).Key()
	}
}

// judgeMissingKind gives no finding for a kind that an operator may register.
func (j *judge) judgeMissingKind(need deploy.Need) (found finding.Finding, isFinding bool) {
	kind := need.Kind
	if catalog.IsOptional(kind, j.final.Options().Version) {
		message := fmt.Sprintf("%s is off by default, and a cluster without it refuses this object", need)
		const format = "use a version that is served or, if the cluster has it on, write apis: [%s] in .crdgate.yaml"
		hint := fmt.Sprintf(format, kind.GroupVersion())
		return need.Place(rules.NotProvided, message, hint).Because(need.String()).AsWarning(), true
	}
	var siblings []string
	for _, crd := range j.final.List(cluster.CRDKind, "") {
		switch served := crd.Definition.Defines(); {
		case !j.isExplained(served):
		case served.Group == kind.Group && j.isExplained(kind.GroupKind()):
			siblings = append(siblings, served.Kind)
		case served.Kind == kind.Kind && suggest.Distance(served.Group, kind.Group) <= 2:
			hint := fmt.Sprintf("did you mean the group %s?", served.Group)
			return need.Place(rules.NotProvided, fmt.Sprintf("nothing serves %s", need), hint).Because(need.String()), true
		}
	}
	if len(siblings) == 0 {
		return found, false
	}
	message := fmt.Sprintf("%s has no kind %q, so it is never applied", kind.Group, kind.Kind)
	return need.Place(rules.NotProvided, message, suggest.Choices(kind.Kind, "kinds", siblings)).Because(need.String()), true
}

func (j *judge) judgeMissingObject(n *node, need deploy.Need) (found finding.Finding, isFinding bool) {
	isOwn := need.IsOwn || slices.Contains(j.providers.of(need), n)
	switch {
	case isOwn && n.parent == nil && !need.IsOwn:
		return found, false // What the entry needs to apply itself was put there by whoever set it up.
	case isOwn && isBlocking(need):
		message := fmt.Sprintf("%s needs %s before it applies anything, and only it applies that, so it never does", n.name(), need)
		return need.Place(rules.UnitDeadlock, message, "move that into a unit which this one depends on"), true
	}
	hint, isSlip := j.meantObject(need.Object)
	if !isSlip && j.mayComeFromOutside(need, n) {
		return found, false
	}
	message := fmt.Sprintf("%s needs %s, which nothing provides, so it never succeeds", n.name(), need)
	switch doubt := j.doubtAbout(need, n); {
	case doubt.isExcuse && !isSlip:
		return found, false
	case doubt.softens(isSlip):
		return need.Place(rules.NotProvided, message+doubt.clause(), hint).Because(need.String()).AsWarning(), true
	}
	return need.Place(rules.NotProvided, message, hint).Because(need.String()), true
}

// mayComeFromOutside reports whether something other than a unit may make an object.
func (j *judge) mayComeFromOutside(need deploy.Need, n *node) bool {
	id := need.Object
	// What goes with an application depends on values that are only a guess, but for a ConfigMap that it cannot render without.
	isGuess := n.later && (id.GroupKind.Kind != "ConfigMap" || need.Effect != deploy.CannotRender)
	// Secrets are kept out of git, and a folder that brings no unit says nothing of the rest of its cluster.
	isOpen := j.destination.IsOpen || j.isHome() && len(j.byID) == 1
	if id.GroupKind.Kind == "Secret" || id.GroupKind == cluster.CRDKind || isGuess || n.given || isOpen {
		return true
	}
	// An operator may make it for a custom resource that names it.
	return slices.ContainsFunc(j.final.All(), func(object *cluster.Object) bool {
		isNear := object.ID.Namespace == id.Namespace || object.ID.Namespace == ""
		return j.isForOperator(object) && isNear && (object.ID.Name == id.Name || object.Written.Mentions(id.Name, "spec"))
	})
}

func (j *judge) isForOperator(object *cluster.Object) bool {
	kind := object.ID.GroupKind
	return !catalog.IsBuiltInGroup(kind.Group) && !j.isExplained(kind)
}

func (j *judge) isExplained(kind schema.GroupKind) bool {
	return slices.ContainsFunc(j.platform.Controllers, func(controller Controller) bool { return controller.Explains(kind) })
}

// meantObject looks for an object that was plainly meant in place of a missing one.
func (j *judge) meantObject(id cluster.ID) (hint string, found bool) {
	for _, object := range j.final.List(id.GroupKind, id.Namespace) {
		switch name := object.ID.Name; {
		case manifest.HashSuffix.ReplaceAllString(name, "") == id.Name && name != id.Name:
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
