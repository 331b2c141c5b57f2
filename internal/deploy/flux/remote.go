package flux

import (
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/rules"
)

// fetchedChart takes a remote chart from the store.
func (r *HelmRelease) fetchedChart(
	env deploy.Env, address remote.Chart, repository *manifest.Object,
) (*chart, deploy.Outcome) {
	if hasUnknown(repository, manifest.Keys("spec"), "url", "ref") {
		return nil, deploy.Unchecked(deploy.UnknownInput, "the address of its chart")
	}
	place, files, outcome := pack.FetchedChart(r.controller.settings.Resolver, env.Files, address)
	if outcome.GaveNothing() {
		return nil, outcome
	}
	if r.controller.settings.Resolver.Store.IndexLacksAPIVersion(address) {
		const message = "the index.yaml of this repository has no apiVersion, so Flux refuses it and gets none of its charts"
		const hint = "have its owner run helm repo index, and then fetch again"
		outcome.Result.Report(repository.Finding(rules.NotProvided, manifest.Keys("spec", "url"), message, hint))
	}
	return &chart{place: place, files: files, isRemote: true}, outcome
}

// valuesSpot is where the findings in a remote chart's files stand.
func (r *HelmRelease) valuesSpot() manifest.Spot {
	return manifest.Spot{Object: r.object, Path: valuesPath}
}
