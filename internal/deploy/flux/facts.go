package flux

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/maphash"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// The facts that helm-controller keeps about a release, to tell whether it must be upgraded.
const (
	nameFact      = "name"
	namespaceFact = "namespace"
	storageFact   = "storage"
	versionFact   = "version"
	contentFact   = "content"
	configFact    = "config"
	chartFact     = "chart"
	digestFact    = "digest"
	methodFact    = "method"
)

// contentSeed is for a quick hash of large charts. Facts are compared only within one run.
var contentSeed = maphash.MakeSeed()

func (r *HelmRelease) factsOf(chart *chart, values map[string]any) map[string]string {
	content := &maphash.Hash{}
	content.SetSeed(contentSeed)
	for _, file := range chart.files {
		fmt.Fprintf(content, "%q %d ", file.Path, len(file.Data))
		_, _ = content.Write(file.Data) // A hash takes any bytes.
	}
	spec := r.typed.Spec
	config := sha256.New()
	encoder := json.NewEncoder(config)
	// All three were decoded from JSON or YAML, and so they encode.
	_ = encoder.Encode(values)
	_ = encoder.Encode(spec.PostRenderers)
	_ = encoder.Encode(spec.CommonMetadata)
	return map[string]string{
		nameFact:      r.releaseName(),
		namespaceFact: r.typed.GetReleaseNamespace(),
		storageFact:   r.typed.GetStorageNamespace(),
		chartFact:     pack.MetadataOf(chart.files).Name,
		versionFact:   chart.pinnedVersion,
		contentFact:   fmt.Sprintf("%x", content.Sum(nil)),
		configFact:    fmt.Sprintf("%x", config.Sum(nil)),
	}
}

// inputsOf returns all that an install depends on, besides the cluster.
func (r *HelmRelease) inputsOf(chart *chart, facts map[string]string, values helm.Values, actions profile.Actions) deploy.Inputs {
	built := fmt.Sprint(chart.isRemote, chart.tracks, chart.hasValuesFiles)
	settings := []string{r.ID().String(), chart.place.Name, built, fmt.Sprint(facts), fmt.Sprint(actions)}
	for _, file := range chart.files {
		settings = append(settings, file.Place.Name)
	}
	return deploy.InputsOf(append(settings, values.Digest()), r.object)
}

// whyReinstalled follows ReleaseTargetChanged in internal/action/verify.go of helm-controller v1.6. It returns "" for an upgrade.
func (r *HelmRelease) whyReinstalled(old, facts map[string]string) string {
	differs := func(fact string) bool { return old[fact] != facts[fact] && old[fact] != "" && facts[fact] != "" }
	switch {
	case differs(nameFact) || differs(namespaceFact) || differs(storageFact):
		return "the upgrade changes the name or a namespace of the release"
	case differs(chartFact) && r.typed.GetUpgrade().GetChartNameChangeStrategy() == helmv2.ChartNameChangeStrategyReinstall:
		return "the upgrade gives the release a chart of another name"
	}
	return ""
}

// isKeptBack reports whether the chart has changed, and source-controller does not pack it again.
func (c *chart) isKeptBack(old, facts map[string]string) bool {
	return c.pinnedVersion != "" && old[versionFact] == facts[versionFact] && old[contentFact] != facts[contentFact]
}

func (c *chart) notUpgraded(r *HelmRelease) finding.Finding {
	return r.object.Finding(rules.ChartNotUpgraded, manifest.Keys("spec", "chart", "spec", "chart"),
		fmt.Sprintf("the chart in %s has changed and its version has not, so Flux keeps the old one", c.place),
		"raise the version in Chart.yaml, or set reconcileStrategy: Revision")
}
