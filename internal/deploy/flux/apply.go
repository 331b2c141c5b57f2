package flux

import (
	"context"
	"fmt"
	"slices"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	ssautils "github.com/fluxcd/pkg/ssa/utils"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/flux/kinds"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
)

// owner is a unit that applies objects as github.com/fluxcd/pkg/ssa does: a Kustomization or a ResourceSet.
type owner struct {
	id cluster.UnitID
	// group starts the labels and annotations that it obeys.
	group, manager string
	force, prunes  bool
	// namespace is for an object that names none. Flux has no default, and namespaceHint says what to do about that.
	namespace, namespaceHint string
	// isKubectl is set for a folder with none of Flux's objects, which is sent as it is written.
	isKubectl     bool
	isFluxAssumed bool
	// ignored are the fields that an update leaves as they are.
	ignored []kustomizev1.IgnoreRule
}

// application is one reconciliation.
type application struct {
	owner
	cluster *cluster.Cluster
	// before is the cluster as the dry runs find it.
	before  *cluster.Cluster
	outcome deploy.Outcome
	// recreated are the objects that force has deleted, to make them anew.
	recreated map[cluster.ID]bool
}

// reconcile applies some objects, and prunes the others if those are known to be all.
func (o owner) reconcile(ctx context.Context, c *cluster.Cluster, objects []*manifest.Object, isComplete bool) deploy.Outcome {
	outcome := o.apply(ctx, c, objects)
	outcome.Result.Report(o.collect(c, objects, isComplete)...)
	return outcome
}

// collect remembers the objects of this revision, and prunes those of the last one that are not among them.
func (o owner) collect(c *cluster.Cluster, objects []*manifest.Object, isComplete bool) (findings []finding.Finding) {
	if o.prunes && isComplete {
		findings = o.prune(c, o.leftovers(c, objects), o.id.String()+" no longer has it and prunes")
	}
	c.Remember(o.id, objects)
	return findings
}

func (o owner) apply(ctx context.Context, c *cluster.Cluster, objects []*manifest.Object) deploy.Outcome {
	a := &application{owner: o, cluster: c, before: c.Fork(), recreated: map[cluster.ID]bool{}}
	objects = inStages(objects)
	for i, object := range objects {
		if object.IsCRD() && !o.isKubectl {
			objects[i] = withoutBrokenCABundle(object)
		}
	}
	applier := deploy.Applier{Cluster: c, Definitions: deploy.Definitions{}, Result: &a.outcome.Result}
	applier.Apply(ctx, deploy.Batch{
		Objects: objects,
		Method:  profile.ServerSide,
		Request: func(i int) (cluster.Write, bool) { return a.request(objects[i]) },
		Review:  func(i int, answer cluster.Answer) { a.review(objects[i], answer) },
	})
	a.outcome.Result.Add(finding.Result{Counts: applier.Counts()})
	return a.outcome
}

// The stages of ApplyAllStaged in github.com/fluxcd/pkg/ssa, which needs a client.
const (
	definitionStage = iota
	classStage
	// accountStage is the start of the last stage, so that checkDryRun finds the accounts of its Pods.
	accountStage
	resourceStage
	// admissionStage ends the last stage. All else in it has passed its dry run before a policy or a webhook is stored.
	admissionStage
)

func stageOf(object *manifest.Object) int {
	switch typed := (&unstructured.Unstructured{Object: object.Value}); {
	case ssautils.IsClusterDefinition(typed):
		return definitionStage
	case ssautils.IsClassDefinition(typed):
		return classStage
	case object.GVK().GroupKind() == cluster.ServiceAccountKind:
		return accountStage
	case object.GVK().Group == "admissionregistration.k8s.io":
		return admissionStage
	}
	return resourceStage
}

func inStages(objects []*manifest.Object) []*manifest.Object {
	return slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int { return stageOf(a) - stageOf(b) })
}

var caBundlePath = manifest.Keys("spec", "conversion", "webhook", "clientConfig", "caBundle")

// withoutBrokenCABundle leaves out a placeholder, such as Cg==, as ssa does.
func withoutBrokenCABundle(crd *manifest.Object) *manifest.Object {
	if _, hasBundle := caBundlePath.Get(crd.Value); !hasBundle {
		return crd
	}
	sent := withoutField(crd, manifest.Keys("status"))
	ssautils.RemoveCABundleFromCRD(&unstructured.Unstructured{Object: sent.Value})
	return sent
}

func isInFirstStage(object *cluster.Object) bool {
	return stageOf(object.Written) == definitionStage
}

// isSetTo reads one of the owner's settings for a single object, which may be a label or an annotation.
func (o owner) isSetTo(object *manifest.Object, setting, value string) bool {
	wanted := map[string]string{o.group + "/" + setting: value}
	return ssautils.AnyInMetadata(&unstructured.Unstructured{Object: object.Value}, wanted)
}

// request follows the ApplyOptions in internal/controller/kustomization_controller.go of kustomize-controller v1.9.
func (a *application) request(object *manifest.Object) (w cluster.Write, isWanted bool) {
	w = cluster.Write{
		Object:    object,
		Namespace: a.namespace,
		Origin:    cluster.Origin{Unit: a.id, Tracked: true},
		Sender:    rules.Sender{Method: profile.ServerSide, Normalizes: !a.isKubectl},
		Manager:   a.manager,
		Force:     true,
		Unjudged:  a.lacksNamespace(object),
	}
	existing := a.cluster.Get(a.cluster.Identify(object, w.Namespace))
	isOnlyCreated := a.isSetTo(object, "ssa", kustomizev1.IfNotPresentValue)
	switch {
	case a.isSetTo(object, "ssa", kustomizev1.IgnoreValue) || a.isSetTo(object, "reconcile", kustomizev1.DisabledValue):
		a.outcome.Result.Skip(finding.Skip{File: object.FileName(), Reason: "marked for Flux to leave alone"})
		return w, false
	case isOnlyCreated && existing != nil:
		return w, false
	case isOnlyCreated || a.isSetTo(object, "ssa", kustomizev1.MergeValue):
		// Such an object is meant to be shared.
		w.Origin.Tracked = !a.isSetTo(object, "prune", kustomizev1.DisabledValue)
	}
	if existing != nil && !object.IsCRD() {
		w.Object = a.keepingIgnored(object, existing)
	}
	if existing != nil && !object.IsCRD() && (a.force || a.isSetTo(object, "force", kustomizev1.EnabledValue)) {
		w.Alone = a.deleteIfRefused(w, existing)
	}
	return w, true
}

func (a *application) lacksNamespace(object *manifest.Object) bool {
	kind := a.cluster.Kind(object.GVK().GroupKind())
	return kind != nil && kind.Namespaced() && a.cluster.Identify(object, a.namespace).Namespace == ""
}

// deleteIfRefused is force: Flux takes any refused update for an immutable field, and deletes the object to make it anew.
func (a *application) deleteIfRefused(w cluster.Write, existing *cluster.Object) bool {
	w.DryRun = true
	if answer := a.cluster.Write(w); !answer.Judged || !answer.Refused {
		return false
	}
	const cause = "force makes Flux replace what cannot be updated"
	a.outcome.Result.Report(deploy.Delete(a.cluster, existing, cause, "keep the field as it was, or take force off")...)
	a.recreated[existing.ID] = true
	return true
}

// review notes what a dry run fails without. The unit is tried again for ever.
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
			a.namespaceHint))
	default:
		for _, required := range answer.Missing {
			need(deploy.Need{Object: required.ID}, required.Path)
		}
		a.checkDryRun(object, answer)
	}
	since := kinds.RemovedIn(object.Kind(), object.GVK().Version)
	if since > 0 && a.isFluxAssumed && isFluxGroup(object.GVK().Group) {
		for i := range answer.Findings {
			answer.Findings[i].Circumstances.FluxSince = fmt.Sprint("2.", since)
		}
	}
	for i, found := range answer.Findings {
		answer.Findings[i].Circumstances.Recreated = a.recreated[answer.ID] && answer.Refused && found.Severity == finding.Error
	}
}

// checkDryRun reports a Pod whose account is in the same stage. All of a stage must pass a dry run before any is applied.
func (a *application) checkDryRun(object *manifest.Object, answer cluster.Answer) {
	if answer.ID.GroupKind != (schema.GroupKind{Kind: "Pod"}) || answer.Previous != nil || a.isKubectl {
		return
	}
	for _, required := range a.before.MissingForPod(object, manifest.Keys("spec"), answer.ID.Namespace) {
		if required.ID.GroupKind == cluster.ServiceAccountKind && a.cluster.Get(required.ID) != nil {
			message := fmt.Sprintf("Flux tries this Pod in a dry run before it applies %s, so it fails on every retry", required.ID)
			const hint = "put the account in a unit that this one depends on, or let a Job or a Deployment make the Pod"
			a.outcome.Result.Report(object.Finding(rules.ApplyOrder, required.Path, message, hint))
		}
	}
}

// leftovers returns the objects of the last revision that are not among the new ones.
func (o owner) leftovers(c *cluster.Cluster, objects []*manifest.Object) []*manifest.Object {
	remaining := map[cluster.ID]bool{}
	for _, object := range objects {
		remaining[c.Identify(object, o.namespace)] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Record(o.id).Objects), func(old *manifest.Object) bool {
		// Where a name is not known, it may still be the same object.
		mayBeSame := func(object *manifest.Object) bool { return object.HasUnknownID() && object.Kind() == old.Kind() }
		return remaining[c.Identify(old, o.namespace)] || old.HasUnknownID() || slices.ContainsFunc(objects, mayBeSame)
	})
}

// prune deletes those of the objects that are still its own, and are not marked to stay.
func (o owner) prune(c *cluster.Cluster, objects []*manifest.Object, cause string) (findings []finding.Finding) {
	hint := fmt.Sprintf(`ship the annotation "%s/prune: disabled" on it one revision ahead`, o.group)
	for _, old := range objects {
		live := c.Get(c.Identify(old, o.namespace))
		if live != nil && live.Origin.Unit == o.id && !o.isSetTo(live.Written, "prune", kustomizev1.DisabledValue) {
			findings = append(findings, deploy.Delete(c, live, cause, hint)...)
		}
	}
	return findings
}
