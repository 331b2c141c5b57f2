package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/rules"
)

// application is one reconciliation of a Kustomization.
type application struct {
	unit    *kustomization
	cluster *cluster.Cluster
	outcome deploy.Outcome
}

// apply takes the objects in kustomize-controller's stages: CRDs and Namespaces, then classes, then the rest.
func (k *kustomization) apply(c *cluster.Cluster, objects []*manifest.Object) deploy.Outcome {
	a := &application{unit: k, cluster: c}
	objects = slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int { return stageOf(a) - stageOf(b) })
	definitions := parallel.Map(objects, func(object *manifest.Object) *cluster.Definition {
		if !object.IsCRD() {
			return nil
		}
		return cluster.Define(object, c.Options())
	})
	for i, object := range objects {
		a.applyObject(object, definitions[i])
	}
	if k.spec.Prune {
		remaining := map[cluster.ID]bool{}
		for _, object := range objects {
			remaining[c.Identify(object, k.defaultNamespace())] = true
		}
		leftovers := slices.DeleteFunc(slices.Clone(c.Record(k.Name()).Objects), func(old *manifest.Object) bool {
			return remaining[c.Identify(old, k.defaultNamespace())]
		})
		a.outcome.Result.Report(k.prune(c, leftovers, k.Name()+" no longer has it and prunes")...)
	}
	c.Remember(k.Name(), objects)
	return a.outcome
}

func stageOf(object *manifest.Object) int {
	switch kind := object.Kind(); {
	case object.IsCRD() || kind == "Namespace":
		return 0
	case strings.HasSuffix(kind, "Class") || kind == "ServiceAccount":
		return 1
	}
	return 2
}

func isInFirstStage(object *cluster.Object) bool {
	return stageOf(object.Written) == 0
}

// defaultNamespace is kubectl's for a plain folder. Flux has none.
func (k *kustomization) defaultNamespace() string {
	if k.isPlain {
		return "default"
	}
	return ""
}

// markOf reads one of kustomize-controller's settings for a single object, which may be a label or an annotation.
func markOf(object *manifest.Object, name string) string {
	key := kustomizationKind.Group + "/" + name
	return strings.ToLower(cmp.Or(object.Text("metadata", "annotations", key), object.Text("metadata", "labels", key)))
}

func (a *application) applyObject(object *manifest.Object, definition *cluster.Definition) {
	w := cluster.Write{
		Object:     object,
		Namespace:  a.unit.defaultNamespace(),
		Origin:     cluster.Origin{Unit: a.unit.Name(), Tracked: true},
		Definition: definition,
		Manager:    "kustomize-controller",
		Force:      true,
	}
	existing := a.cluster.Get(a.cluster.Identify(object, w.Namespace))
	policy := markOf(object, "ssa")
	switch {
	case policy == "ignore" || markOf(object, "reconcile") == "disabled":
		a.outcome.Result.Skip(finding.Skip{File: object.FileName(), Reason: "marked for Flux to leave alone"})
		return
	case policy == "ifnotpresent" && existing != nil:
		return
	case policy == "ifnotpresent" || policy == "merge":
		// Such an object is meant to be shared.
		w.Origin.Tracked = markOf(object, "prune") != "disabled"
	}
	if definition != nil {
		a.applyCRD(w, existing)
		return
	}
	if !a.canPlace(w) || !isKnown(object) {
		a.outcome.Result.Unchecked++
		a.cluster.Put(w)
		return
	}
	a.applyResource(w, existing)
}

func (a *application) applyCRD(w cluster.Write, existing *cluster.Object) {
	a.outcome.Result.CRDs++
	a.outcome.Result.Report(slices.DeleteFunc(w.Definition.Findings, rules.IsAboutClientSideApply)...)
	if existing != nil && !existing.Origin.Guessed && existing.Definition.Kind != nil && w.Definition.Kind != nil {
		options := diff.Options{Options: a.cluster.Options(), AllowAlpha: a.unit.controller.settings.AllowAlpha}
		a.outcome.Result.Report(diff.CRD(existing.Definition.Object, w.Object, options)...)
	}
	a.cluster.Put(w)
}

// canPlace reports whether the cluster has a kind to judge an object by, and notes what else it lacks.
func (a *application) canPlace(w cluster.Write) bool {
	object := w.Object
	kind := a.cluster.Kind(object.GVK().GroupKind())
	if !a.cluster.Serves(object.GVK()) && a.cluster.CRD(object.GVK().GroupKind()) == nil {
		if unknown := rules.UnknownAPI(object, a.cluster.Options().Version); len(unknown) > 0 {
			a.outcome.Result.Report(unknown...)
		} else {
			a.need(deploy.Need{Kind: object.GVK(), Place: deploy.At(object, manifest.Keys("kind"))})
		}
		return false
	}
	if kind != nil && kind.Namespaced() && a.cluster.Identify(object, w.Namespace).Namespace == "" {
		a.outcome.Result.Report(object.Finding(rules.NamespaceUnset, manifest.Keys("metadata", "name"),
			fmt.Sprintf("this %s has no namespace, and Flux has no default one, so it applies nothing", object.Kind()),
			"give it one, or set namespace in kustomization.yaml, or targetNamespace in "+a.unit.Name()))
		return false
	}
	for _, required := range a.cluster.Requirements(object, w.Namespace) {
		if a.cluster.Get(required.ID) == nil && isKnownID(required.ID) {
			a.need(deploy.Need{Object: required.ID, Place: deploy.At(object, required.Path)})
		}
	}
	return kind != nil
}

// need notes what a dry run fails without. A Kustomization is tried again for ever.
func (a *application) need(need deploy.Need) {
	need.Effect = deploy.Retries
	a.outcome.Needs = append(a.outcome.Needs, need)
}

func (a *application) applyResource(w cluster.Write, existing *cluster.Object) {
	a.outcome.Result.Resources++
	forced := existing != nil && (a.unit.spec.Force || markOf(w.Object, "force") == "enabled")
	if !forced || !a.cluster.DryRun(w).Refused {
		a.outcome.Result.Report(a.cluster.Apply(w).Findings...)
		return
	}
	// Flux takes any refused update for an immutable field, deletes the object, and makes it anew.
	cause := "force makes Flux replace what cannot be updated"
	a.outcome.Result.Report(deploy.Delete(a.cluster, existing, cause, "keep the field as it was, or take force off")...)
	w.Alone = true
	answer := a.cluster.Apply(w)
	for _, found := range answer.Findings {
		found.Circumstances.Recreated = answer.Refused && found.Severity == finding.Error
		a.outcome.Result.Report(found)
	}
}

// prune deletes those of the objects that are still the Kustomization's own, and are not marked to stay.
func (k *kustomization) prune(c *cluster.Cluster, objects []*manifest.Object, cause string) (findings []finding.Finding) {
	const hint = `ship the annotation "kustomize.toolkit.fluxcd.io/prune: disabled" on it one revision ahead`
	for _, old := range objects {
		live := c.Get(c.Identify(old, k.defaultNamespace()))
		if live != nil && live.Origin.Unit == k.Name() && markOf(live.Written, "prune") != "disabled" {
			findings = append(findings, deploy.Delete(c, live, cause, hint)...)
		}
	}
	return findings
}
