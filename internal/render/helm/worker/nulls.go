package worker

import (
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/cozystack/crdgate/internal/profile"
)

// coalesce merges the given values with the charts' own as a release of Helm does. Before 4.2, a null in a parent's
// values.yaml removed a subchart's default, and a null that overrode nothing stayed.
func coalesce(chart *helmchart.Chart, given map[string]any, release profile.HelmVersion) (common.Values, error) {
	if release == profile.NewestHelm {
		return commonutil.CoalesceValues(chart, given)
	}
	merged, err := commonutil.MergeValues(chart, given)
	if err == nil {
		removeNulled(chart, merged, given, release)
	}
	return merged, err
}

// removeNulled takes out of a chart's merged values each key that the values above the chart set to null.
func removeNulled(chart *helmchart.Chart, merged, above map[string]any, release profile.HelmVersion) {
	isSubchart := map[string]bool{}
	for _, subchart := range chart.Dependencies() {
		name := subchart.Name()
		isSubchart[name] = true
		if own := tableAt(merged, name); own != nil {
			removeNulled(subchart, own, loader.MergeMaps(tableAt(chart.Values, name), tableAt(above, name)), release)
		}
	}
	for key, value := range above {
		if _, hasDefault := chart.Values[key]; value == nil && hasDefault {
			delete(merged, key)
		} else if !isSubchart[key] {
			removeNested(tableAt(merged, key), tableAt(above, key), tableAt(chart.Values, key), release)
		}
	}
}

func removeNested(merged, above, defaults map[string]any, release profile.HelmVersion) {
	if defaults == nil {
		return
	}
	for key, value := range above {
		if _, hasDefault := defaults[key]; value == nil && (hasDefault || release == profile.Helm411) {
			delete(merged, key)
		} else {
			removeNested(tableAt(merged, key), tableAt(above, key), tableAt(defaults, key), release)
		}
	}
}

func tableAt(values map[string]any, key string) map[string]any {
	table, _ := values[key].(map[string]any)
	return table
}
