package release

import (
	"context"
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// applyRendering takes a render in Helm's order: the whole manifest is mapped to kinds first, and then come
// the pre hooks, the manifest, and the post hooks, each hook being mapped when its turn comes.
func (d *deployment) applyRendering(ctx context.Context) {
	d.applier.Define(manifestsOf(d.rendering.Objects), d.action.Method)
	d.outcome.Result.Report(d.rendering.Problems()...)
	d.checkLookups()
	d.checkPostRendering()
	pre, post := d.events()
	tracked := slices.DeleteFunc(d.rendering.Manifest(), func(object *helm.Object) bool {
		return !object.IsCRD() && !d.mapKind(object, d.before)
	})
	d.checkOwnership(tracked)
	d.checkGeneratedNames(tracked)
	d.checkNames(tracked)
	d.runHooks(ctx, pre)
	d.applyManifest(ctx, tracked)
	d.deleteLeftovers()
	d.runHooks(ctx, post)
	d.checkOtherHooks(ctx, pre, post, helmrelease.HookPreInstall, helmrelease.HookPostInstall)
	d.checkUnappliedCRDs(pre, post)
	d.checkUnknownHooks()
	d.checkFolderChanges()
	d.cluster.Remember(d.release.ID(), manifestsOf(d.rendering.Manifest()))
}

// apply sends the objects that isWanted lets through, each when its turn comes. Either function may be nil.
func (d *deployment) apply(
	ctx context.Context, objects []*helm.Object, isWanted func(*helm.Object) bool, applied func(*helm.Object, cluster.Answer),
) {
	d.applier.Apply(ctx, deploy.Batch{
		Objects: manifestsOf(objects),
		Method:  d.action.Method,
		Request: func(i int) (cluster.Write, bool) {
			if isWanted != nil && !isWanted(objects[i]) {
				return cluster.Write{}, false
			}
			return d.write(objects[i]), true
		},
		Review: func(i int, answer cluster.Answer) {
			d.review(objects[i], answer)
			if applied != nil {
				applied(objects[i], answer)
			}
		},
	})
}

func (d *deployment) write(object *helm.Object) cluster.Write {
	isTracked := object.Role == helm.InManifest
	w := cluster.Write{
		Object:    object.Object,
		Namespace: d.release.settings.Namespace,
		Origin:    cluster.Origin{Unit: d.release.ID(), Tracked: isTracked},
		Manager:   d.action.Manager,
		Force:     d.action.Force || d.seeded,
		Sender: rules.Sender{
			Method:       d.action.Method,
			Replaces:     d.action.Replace,
			Reencodes:    d.isPostRendered(object),
			Release:      d.release.settings.Name,
			Unrepeatable: d.isUpgrade() && d.release.chart.IsUnrepeatable(),
			IsCertain:    d.release.chart.Certainty(object),
		},
	}
	if isTracked {
		w.Object = d.release.withOwnership(object.Object)
	}
	if d.unvaried != nil {
		w.Precedent = d.unvaried.Get(d.identify(object.Object))
	}
	if d.seeded {
		w.Users = cluster.PastUsers
	}
	if object.IsCRD() {
		w.Object = keepingPolicy(d.cluster.Get(d.identify(object.Object)), w.Object)
	}
	return w
}

func (d *deployment) review(object *helm.Object, answer cluster.Answer) {
	if answer.Previous == nil {
		for _, required := range answer.Missing {
			d.require(object, required, "the API server refuses this "+object.Kind())
		}
	}
	for _, call := range answer.Calls {
		d.checkCall(object, call)
	}
	// Before 2.8, Flux applied a release client-side.
	isByDefault := d.action.PostRender && d.env.Profile.Flux.IsAssumed && !d.release.settings.NamesMethod
	for i, found := range answer.Findings {
		if found.Circumstances.ServerSide && isByDefault {
			answer.Findings[i].Circumstances.FluxSince = "2.8"
		}
	}
	if d.isUpgrade() && finding.HasError(answer.Findings) {
		d.blameStaleFolder(object, answer.Findings)
	}
}

// checkUnappliedCRDs covers those in hooks that this deployment does not run.
func (d *deployment) checkUnappliedCRDs(pre, post helmrelease.HookEvent) {
	for _, crd := range d.rendering.Objects {
		hasRun := d.action.Hooks && (crd.RunsAt(pre) || crd.RunsAt(post))
		if !crd.IsCRD() || crd.Role == helm.InManifest || hasRun {
			continue
		}
		d.outcome.Result.Report(d.definitionOf(crd).Findings...)
		if crd.Role == helm.InUnknownHook {
			hook := crd.Annotations()[helmrelease.HookAnnotation]
			message := fmt.Sprintf("Helm does not know the hook %q, and skips this CRD without a word", hook)
			d.report(crd, rules.CRDNotInstalled, message, "remove the annotation, and move the CRD to crds/")
		}
	}
}
