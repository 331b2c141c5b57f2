package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// pair returns the release of the base revision that a chart's succeeds, or nil. Of several with the same chart,
// that is the first with the same settings, or else name, or else any. A chart that moved is known by its release's name.
func (r *run) pair(ctx context.Context, chart string, settings Charts) *configuredRelease {
	samePath := func(old *configuredRelease) bool { return filepath.Clean(old.chart) == filepath.Clean(chart) }
	sameName := func(old *configuredRelease) bool {
		return old.settings.Release == settings.Release && old.settings.Namespace == settings.Namespace
	}
	// One that is still there as it was belongs to that one.
	isTaken := func(old *configuredRelease) bool {
		label := old.settings.label(old.chart)
		return old.paired || label != settings.label(chart) && r.releaseLabels()[label]
	}
	for _, matches := range []func(*configuredRelease) bool{
		func(old *configuredRelease) bool {
			return samePath(old) && sameName(old) && reflect.DeepEqual(old.settings.Values, settings.Values)
		},
		func(old *configuredRelease) bool { return samePath(old) && sameName(old) },
		samePath,
		func(old *configuredRelease) bool {
			return isGone(old.chart) && old.settings.Namespace == settings.Namespace &&
				r.base.tree.releaseName(ctx, old.chart, old.settings) == r.releaseName(ctx, chart, settings)
		},
	} {
		for _, old := range r.base.releases {
			if matches(old) && !isTaken(old) {
				old.paired = true
				return old
			}
		}
	}
	return nil
}

func isGone(chart string) bool {
	return isMissing(chart) || source.OnDisk(chart).IsFolder() && !source.IsChartFolder(chart)
}

// releaseName is "" for a chart that does not load, which its own scenario reports.
func (t *tree) releaseName(ctx context.Context, chart string, settings Charts) string {
	if settings.Release != "" {
		return settings.Release
	}
	place, err := t.place(chart)
	if err != nil {
		return ""
	}
	if definition := place.Join("Chart.yaml").Path; source.CheckRegular(definition) == nil {
		if metadata, err := chartutil.LoadChartfile(definition); err == nil {
			return metadata.Name
		}
	}
	if loaded, err := helm.Load(ctx, nil, place); err == nil {
		return loaded.Name()
	}
	return ""
}

// isRenamed reports whether a release that is named after its chart now has another name.
func (r *run) isRenamed(ctx context.Context, old *configuredRelease, chart string, settings Charts) bool {
	if settings.Release != "" || old.settings.Release != "" {
		return false
	}
	before, after := r.base.tree.releaseName(ctx, old.chart, old.settings), r.releaseName(ctx, chart, settings)
	return before != "" && after != "" && before != after
}

// asInstalled returns a release of the base revision with its own values, under the name that settings give.
func (r *run) asInstalled(old *configuredRelease, settings release.Settings) (deploy.Predecessor, error) {
	place, err := r.base.tree.chartPlace(old.chart)
	if err != nil {
		return nil, err
	}
	flags, err := r.base.tree.readableValues(old.settings.Values)
	if err != nil {
		return nil, err
	}
	if settings.Values, err = r.values.of(flags); err != nil {
		return nil, fmt.Errorf("cannot read the values of %s: %w", place, err)
	}
	return release.Alone(place, settings), nil
}

// removals returns a scenario for each release of the base revision whose chart is gone, and that nothing succeeds.
func (r *run) removals(ctx context.Context, result *finding.Result) (scenarios []scenario) {
	for _, old := range r.base.releases {
		if !old.paired && isGone(old.chart) && old.settings.UpgradeFrom == "" {
			scenarios = append(scenarios, r.removal(ctx, old, result)...)
		}
	}
	return scenarios
}

// removal returns the uninstall of a release, which deletes what an upgrade to an empty chart does.
func (r *run) removal(ctx context.Context, old *configuredRelease, result *finding.Result) []scenario {
	settings := release.Settings{Name: r.base.tree.releaseName(ctx, old.chart, old.settings), Namespace: old.settings.Namespace}
	var previous deploy.Predecessor
	var err error
	if settings.Actions, err = r.plan.profile().ActionsOf(old.settings.Deployer); err == nil {
		previous, err = r.asInstalled(old, settings)
	}
	if err != nil {
		result.Note(finding.Unchecked, old.chart, "its removal: "+helm.OneLine(err))
		return nil
	}
	place := source.OnDisk(old.chart)
	metadata := fmt.Appendf(nil, "{apiVersion: v2, name: %q, version: 0.0.0}", cmp.Or(settings.Name, "removed"))
	settings.Load = func(ctx context.Context) (*helm.Chart, error) {
		return helm.LoadFiles(ctx, place, []artifact.File{{Path: "Chart.yaml", Data: metadata, Place: place.Join("Chart.yaml")}})
	}
	return []scenario{unitScenario{
		name:        old.chart,
		env:         r.env(r.withOtherCharts(r.bare, old.chart)),
		unit:        release.Alone(place, settings),
		previous:    previous,
		onlyUpgrade: true,
		isRemoval:   true,
		unreleased:  true,
		observers:   r.plan.observers(old.chart, old.settings.Values),
	}}
}
