package flux

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Flux adds to the version of some charts, as in 1.0.0+0123456789ab. These stand for the digests before and after a change.
const (
	firstDigest  = "0123456789ab"
	secondDigest = "ba9876543210"
)

// tracked is what the digest in a chart's version is of.
type tracked int

const (
	tracksNothing tracked = iota
	tracksContent
	tracksCommit
)

// digestAfter returns the digest that follows an old release's, or "" if the version gets none.
func (c *chart) digestAfter(old, facts map[string]string) string {
	switch {
	case c.tracks == tracksNothing:
		return ""
	case old[digestFact] != "" && (c.tracks == tracksCommit || old[contentFact] != facts[contentFact]):
		return secondDigest
	}
	return firstDigest
}

// asBuilt returns the chart with the version that Flux gives it.
func (c *chart) asBuilt(digest string) *chart {
	var parts []string
	if c.tracks != tracksNothing {
		parts = append(parts, digest)
	}
	if c.hasValuesFiles {
		parts = append(parts, "1") // The generation of the HelmChart.
	}
	metadata := pack.MetadataOf(c.files)
	version, err := semver.NewVersion(metadata.Version)
	if err != nil || len(parts) == 0 {
		return c
	}
	withBuild, _ := version.SetMetadata(strings.Join(parts, ".")) // The parts are valid.
	metadata.Version = withBuild.String()
	built := *c
	built.files = slices.Clone(c.files)
	for i, file := range built.files {
		if file.Path == "Chart.yaml" {
			built.files[i].Data, _ = yaml.Marshal(metadata) // It has just been decoded.
		}
	}
	return &built
}

// checkTag follows mutateChartWithSourceRevision in helm-controller v1.6, for a chart from an OCIRepository.
func (c *chart) checkTag(repository *manifest.Object) []finding.Finding {
	ref := manifest.Spot{Object: repository}.Key("spec", "ref")
	tag, tagErr := semver.NewVersion(strings.ReplaceAll(ref.Key("tag").Text(), "_", "+"))
	version, err := semver.NewVersion(pack.MetadataOf(c.files).Version)
	isByTag := ref.Key("digest").Value() == nil && ref.Key("semver").Value() == nil
	if tagErr != nil || err != nil || !isByTag || tag.Equal(version) {
		return nil
	}
	message := fmt.Sprintf("the chart under this tag has the version %s, and Flux refuses one that differs from its tag", version)
	const hint = "push the chart under its own version"
	return []finding.Finding{repository.Finding(rules.UnitRefused, ref.Key("tag").Path, message, hint)}
}
