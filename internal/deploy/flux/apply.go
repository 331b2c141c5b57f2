package flux

import (
	"context"
	"fmt"
	"slices"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	ssautils "github.com/fluxcd/pkg/ssa/utils"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
)

// application is one reconciliation of a Kustomization.
type application struct {
	unit    *kustomization
	cluster *cluster.Cluster
	outcome deploy.Outcome
	// recreated are the objects that force has deleted, to make them anew.
	recreated map[*manifest.Object]bool
}

func (k *kustomization) apply(ctx context.Context, c *cluster.Cluster, objects []*manifest.Object) deploy.Outcome {
	a := &application{unit: k, cluster: c, recreated: map[*manifest.Object]bool{}}
	objects = inStages(objects)
	applier := deploy.Applier{Cluster: c, Definitions: deploy.Definitions{}, Result: &a.outcome.Result}
	applier.Apply(ctx, deploy.Batch{
		Objects: objects,
		Method:  profile.ServerSide,
		Request: func(i int) (cluster.Write, bool) { return a.request(objects[i]) },
		Review:  func(i int, answer cluster.Answer) { a.review(objects[i], answer) },
	})
	a.outcome.Result.Add(finding.Result{Counts: applier.Counts()})
	if k.spec.Prune {
		a.outcome.Result.Report(k.prune(c, k.leftovers(c, objects), k.id.String()+" no longer has it and prunes")...)
	}
	c.Remember(k.id, objects)
	return a.outcome
}

// The stages of ApplyAllStaged in github.com/fluxcd/pkg/ssa, which needs a client.
const (
	definitionStage = iota
	classStage
	// accountStage is the start of the last stage, where ssa's order of kinds has a ServiceAccount before its Pods.
	accountStage
	resourceStage
)

func stageOf(object *manifest.Object) int {
	switch typed := (&unstructured.Unstructured{Object: object.Value}); {
	case ssautils.IsClusterDefinition(typed):
		return definitionStage
	case ssautils.IsClassDefinition(typed):
		return classStage
	case object.GVK().GroupKind() == cluster.ServiceAccountKind:
		return accountStage
	}
	return resourceStage
}

func inStages(objects []*manifest.Object) []*manifest.Object {
	return slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int { return stageOf(a) - stageOf(b) })
}

func isInFirstStage(object *cluster.Object) bool {
	return stageOf(object.Written) == definitionStage
}

// defaultNamespace is kubectl's for a plain folder. Flux has none.
func (k *kustomization) defaultNamespace() string {
	if k.isPlain {
		return "default"
	}
	return ""
}

// isSetTo reads one of kustomize-controller's settings for a single object, which may be a label or an annotation.
func isSetTo(object *manifest.Object, setting, value string) bool {
	wanted := map[string]string{kustomizationKind.Group + "/" + setting: value}
	return ssautils.AnyInMetadata(&unstructured.Unstructured{Object: object.Value}, wanted)
}

// request follows the ApplyOptions in internal/controller/kustomization_controller.go of kustomize-controller v1.9.
func (a *application) request(object *manifest.Object) (w cluster.Write, isWanted bool) {
	w = cluster.Write{
		Object:    object,
		Namespace: a.unit.defaultNamespace(),
		Origin:    cluster.Origin{Unit: a.unit.id, Tracked: true},
		Sender:    rules.Sender{Method: profile.ServerSide},
		Manager:   "kustomize-controller",
		Force:     true,
		Unjudged:  !isKnown(object) || a.lacksNamespace(object),
	}
	existing := a.cluster.Get(a.cluster.Identify(object, w.Namespace))
	isOnlyCreated := isSetTo(object, "ssa", kustomizev1.IfNotPresentValue)
	switch {
	case isSetTo(object, "ssa", kustomizev1.IgnoreValue) || isSetTo(object, "reconcile", kustomizev1.DisabledValue):
		a.outcome.Result.Skip(finding.Skip{File: object.FileName(), Reason: "marked for Flux to leave alone"})
		return w, false
	case isOnlyCreated && existing != nil:
		return w, false
	case isOnlyCreated || isSetTo(object, "ssa", kustomizev1.MergeValue):
		// Such an object is meant to be shared.
		w.Origin.Tracked = !isSetTo(object, "prune", kustomizev1.DisabledValue)
	}
	if existing != nil && !object.IsCRD() && (a.unit.spec.Force || isSetTo(object, "force", kustomizev1.EnabledValue)) {
		w.Alone = a.deleteIfRefused(w, existing)
	}
	return w, true
}

func (a *application) lacksNamespace(object *manifest.Object) bool {
	kind := a.cluster.Kind(object.GVK().GroupKind())
	return kind != nil && kind.Namespaced() && a.cluster.Identify(object, a.unit.defaultNamespace()).Namespace == ""
}

// deleteIfRefused is force: Flux takes any refused update for an immutable field, and deletes the object to make it anew.
func (a *application) deleteIfRefused(w cluster.Write, existing *cluster.Object) bool {
	w.DryRun = true
	if answer := a.cluster.Write(w); !answer.Judged || !answer.Refused {
		return false
	}
	const cause = "force makes Flux replace what cannot be updated"
	a.outcome.Result.Report(deploy.Delete(a.cluster, existing, cause, "keep the field as it was, or take force off")...)
	a.recreated[w.Object] = true
	return true
}

// review notes what a dry run fails without. A Kustomization is tried again for ever.
func (a *application) review(object *manifest.Object, answer cluster.Answer) {
	need := func(need deploy.Need, at manifest.Path) {
		need.Effect = deploy.FailsAndRetries
		need.Place = deploy.At(object, at)
		a.outcome.Needs = append(a.outcome.Needs, need)
	}
	switch {
	case answer.Definition != nil:
		a.outcome.Result.CRDs++
	case answer.Unserved:
		need(deploy.Need{Kind: object.GVK()}, manifest.Keys("kind"))
	case len(answer.Findings) == 0 && a.lacksNamespace(object):
		a.outcome.Result.Report(object.Finding(rules.NamespaceUnset, manifest.Keys("metadata", "name"),
			fmt.Sprintf("this %s has no namespace, and Flux has no default one, so it applies nothing", object.Kind()),
			"give it one, or set namespace in kustomization.yaml, or targetNamespace in "+a.unit.id.String()))
	default:
		for _, required := range answer.Missing {
			isNamespaceKnown := required.ID.Namespace == "" || !object.IsMarked(manifest.Unknown, manifest.Keys("metadata", "namespace"))
			if isNamespaceKnown && !object.IsMarked(manifest.Unknown, required.Path) {
				need(deploy.Need{Object: required.ID}, required.Path)
			}
		}
	}
	for i, found := range answer.Findings {
		answer.Findings[i].Circumstances.Recreated = a.recreated[object] && answer.Refused && found.Severity == finding.Error
	}
}

// leftovers returns the objects of the last revision that are not among the new ones.
func (k *kustomization) leftovers(c *cluster.Cluster, objects []*manifest.Object) []*manifest.Object {
	remaining := map[cluster.ID]bool{}
	for _, object := range objects {
		remaining[c.Identify(object, k.defaultNamespace())] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Record(k.id).Objects), func(old *manifest.Object) bool {
		return remaining[c.Identify(old, k.defaultNamespace())]
	})
}

// prune deletes those of the objects that are still the Kustomization's own, and are not marked to stay.
func (k *kustomization) prune(c *cluster.Cluster, objects []*manifest.Object, cause string) (findings []finding.Finding) {
	const hint = `ship the annotation "kustomize.toolkit.fluxcd.io/prune: disabled" on it one revision ahead`
	for _, old := range objects {
		live := c.Get(c.Identify(old, k.defaultNamespace()))
		if live != nil && live.Origin.Unit == k.id && !isSetTo(live.Written, "prune", kustomizev1.DisabledValue) {
			findings = append(findings, deploy.Delete(c, live, cause, hint)...)
		}
	}
	return findings
}
