package flux

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/manifest"
)

// withLegacyPatches returns a HelmRelease whose post-renderers have the two older lists of its beta versions among patches.
func withLegacyPatches(release *manifest.Object) *manifest.Object {
	if release.GVK().Version == "v2" {
		return release
	}
	converted := *release
	converted.Value = runtime.DeepCopyJSON(release.Value)
	encode := func(patch manifest.Spot) string {
		text, _ := json.Marshal(patch.Value()) // It was decoded from YAML.
		return string(text)
	}
	for _, renderer := range (manifest.Spot{Object: release}).Key("spec", "postRenderers").Items() {
		lists := renderer.Key("kustomize")
		patches, _ := lists.Key("patches").Value().([]any)
		patches = slices.Clone(patches)
		for _, patch := range lists.Key("patchesStrategicMerge").Items() {
			patches = append(patches, map[string]any{"patch": encode(patch)})
		}
		for _, patch := range lists.Key("patchesJson6902").Items() {
			patches = append(patches, map[string]any{"patch": encode(patch.Key("patch")), "target": patch.Key("target").Value()})
		}
		if len(patches) > 0 {
			lists.Key("patches").Path.Set(converted.Value, patches)
		}
	}
	return &converted
}
