package flux

import (
	"context"
	"maps"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/kustomize"
)

// reconcile installs the release, or upgrades it if helm-controller sees a reason to.
func (r *HelmRelease) reconcile(ctx context.Context, env deploy.Env, chart *chart, values helm.Values) deploy.Outcome {
	c := env.Cluster
	old := c.Record(r.ID())
	facts := r.factsOf(chart, values.Given)
	facts[digestFact] = chart.digestAfter(old.Facts, facts)
	facts[methodFact] = old.Facts[methodFact]
	var findings []finding.Finding
	switch cause := r.whyReinstalled(old.Facts, facts); {
	case old.Revision == 0 || env.IsForced:
	case cause != "":
		findings = release.Uninstall(c, old.Facts[namespaceFact], old.Facts[nameFact], cause+", so Flux uninstalls the old one")
	case maps.Equal(old.Facts, facts):
		return r.idle(c)
	case chart.isKeptBack(old.Facts, facts):
		findings = append(findings, chart.notUpgraded(r))
		if old.Facts[configFact] == facts[configFact] {
			outcome := r.idle(c)
			outcome.Result.Report(findings...)
			return outcome
		}
	}
	last := profile.Method(old.Facts[methodFact])
	isInstall := c.Record(release.IDOf(r.typed.GetReleaseNamespace(), r.releaseName())).Revision == 0
	if isInstall {
		last = profile.EitherMethod
	}
	actions := r.actions(env.Profile.Flux, last)
	outcome := deploy.Recall(env, r.inputsOf(chart, facts, values, actions), func(env deploy.Env) deploy.Outcome {
		return r.install(ctx, env, chart.asBuilt(facts[digestFact]), values, actions)
	})
	outcome.Result.Report(findings...)
	facts[methodFact] = string(actions.Upgrade.Method)
	if isInstall {
		facts[methodFact] = string(actions.Install.Method)
	}
	if !isInstall && r.typed.GetUpgrade().PreserveValues && old.Facts[configFact] != facts[configFact] {
		outcome.Result.Note(finding.Unchecked, r.object.FileName(), "the old values that preserveValues keeps in "+r.ID().String())
	}
	c.SetRecord(r.ID(), cluster.Record{Revision: old.Revision + 1, Facts: facts})
	return outcome
}

// idle applies nothing. It stores the release's objects as they are, so that the units among them are still followed.
func (r *HelmRelease) idle(c *cluster.Cluster) deploy.Outcome {
	namespace := r.typed.GetReleaseNamespace()
	for _, object := range c.Record(release.IDOf(namespace, r.releaseName())).Objects {
		if live := c.Get(c.Identify(object, namespace)); live != nil {
			c.Store(live)
		}
	}
	// With drift correction, it makes anew what another unit deletes.
	return deploy.Outcome{Idle: r.typed.GetDriftDetection().GetMode() != helmv2.DriftDetectionEnabled}
}

// installElsewhere is for a release with a kubeConfig. Nothing is known of its cluster, so an empty one stands in.
func (r *HelmRelease) installElsewhere(ctx context.Context, env deploy.Env, chart *chart, values helm.Values) deploy.Outcome {
	actions := r.actions(env.Profile.Flux, profile.EitherMethod)
	inputs := r.inputsOf(chart, r.factsOf(chart, values.Given), values, actions)
	return deploy.Recall(env, inputs, func(env deploy.Env) deploy.Outcome {
		installed := r.install(ctx, env.On(cluster.New(env.Cluster.Options())), chart.asBuilt(firstDigest), values, actions)
		return deploy.Outcome{Result: installed.Result, Gaps: installed.Gaps}
	})
}

func (r *HelmRelease) install(
	ctx context.Context, env deploy.Env, chart *chart, values helm.Values, actions profile.Actions,
) deploy.Outcome {
	settings := release.Settings{
		Name:             r.releaseName(),
		Namespace:        r.typed.GetReleaseNamespace(),
		Values:           values,
		ValuesAreAssumed: r.object.IsMarked(manifest.Assumed, valuesPath),
		Actions:          actions,
		NamesMethod:      r.typed.GetInstall().ServerSideApply != nil || r.typed.GetUpgrade().ServerSideApply != "",
		RetriesInPlace:   r.typed.GetInstall().GetRetry(env.Profile.Flux.RetriesOnFailure) != nil,
		MustPass:         r.mustPass,
		Load:             func(ctx context.Context) (*helm.Chart, error) { return helm.LoadFiles(ctx, chart.place, chart.files) },
	}
	settings.IsRemote = chart.isRemote
	settings.IsFixed = r.IsGenerated() && !settings.ValuesAreAssumed
	settings.UpgradeCRDs = "set spec.upgrade.crds: CreateReplace in " + r.ID().String()
	if r.IsGenerated() {
		settings.UpgradeCRDs += "; in a PackageSource, that is the component's install.upgradeCRDs"
	}
	if twin := r.twin(); twin != nil {
		settings.TwinName, settings.TwinNamespace = twin.releaseName(), twin.typed.GetReleaseNamespace()
	}
	if len(r.typed.Spec.PostRenderers) > 0 || r.typed.Spec.CommonMetadata != nil {
		settings.PostRender = func(ctx context.Context, objects []*manifest.Object) ([]*manifest.Object, []finding.Finding) {
			return kustomize.PostRender(ctx, objects, withLegacyPatches(r.object))
		}
	}
	outcome := release.InPlatform(chart.place, settings).Deploy(ctx, env)
	for i, need := range outcome.Needs {
		if need.Effect == deploy.FailsPermanently && r.retriesForEver(env.Profile.Flux) {
			outcome.Needs[i].Effect = deploy.FailsAndRetries
		}
	}
	pack.Relocate(&outcome, r.valuesSpot())
	return outcome
}
