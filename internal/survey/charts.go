package survey

import (
	"os"
	"path/filepath"
	"slices"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/source"
)

// Charts is a chart, or a folder of them.
type Charts struct {
	Path  string
	Count int
	// Presets are the patterns of their values files for CI.
	Presets []string
	// Unbuilt are those that lack their dependencies.
	Unbuilt []string
}

// chartsOf gives the charts that lie side by side one entry.
func chartsOf(charts []string) (entries []Charts) {
	var paths []string
	for _, chart := range charts {
		isSibling := func(other string) bool { return other != chart && filepath.Dir(other) == filepath.Dir(chart) }
		if slices.ContainsFunc(charts, isSibling) {
			chart = filepath.Dir(chart)
		}
		paths = append(paths, chart)
	}
	for _, path := range outermost(paths) {
		entry := Charts{Path: path}
		for _, chart := range charts {
			if isWithin(chart, path) {
				entry.add(chart)
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

func (c *Charts) add(chart string) {
	c.Count++
	for _, pattern := range []string{"ci/*.yaml", "ci/*.yml"} {
		if len(config.FindPresets(source.Finder{}, chart, []string{pattern})) > 0 && !slices.Contains(c.Presets, pattern) {
			c.Presets = append(c.Presets, pattern)
		}
	}
	if source.CheckRegular(filepath.Join(chart, "Chart.yaml")) != nil {
		return
	}
	vendored, _ := os.ReadDir(filepath.Join(chart, "charts")) // With no such folder, it has none.
	names := map[string]bool{}
	if metadata, err := chartutil.LoadChartfile(filepath.Join(chart, "Chart.yaml")); err == nil {
		for _, dependency := range metadata.Dependencies {
			if dependency != nil {
				names[dependency.Name] = true
			}
		}
	}
	if len(vendored) < len(names) {
		c.Unbuilt = append(c.Unbuilt, chart)
	}
}
