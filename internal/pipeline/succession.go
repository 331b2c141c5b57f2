package pipeline

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// pair returns the release of the base revision that a chart's succeeds, or nil. Of several with the same chart,
// that is the first with the same settings, or else name, or else any. A chart that moved is known by its release's name.
func (r *run) pair(chart string, settings Charts) *configuredRelease {
	samePath := func(old *configuredRelease) bool { return filepath.Clean(old.chart) == filepath.Clean(chart) }
	sameName := func(old *configuredRelease) bool {
		return old.settings.Release == settings.Release && old.settings.Namespace == settings.Namespace
	}
	for _, matches := range []func(*configuredRelease) bool{
		func(old *configuredRelease) bool {
			return samePath(old) && sameName(old) && reflect.DeepEqual(old.settings.Values, settings.Values)
		},
		func(old *configuredRelease) bool { return samePath(old) && sameName(old) },
		samePath,
		func(old *configuredRelease) bool {
			return isGone(old.chart) && old.settings.Namespace == settings.Namespace &&
				r.old.releaseName(old.chart, old.settings) == r.releaseName(chart, settings)
		},
	} {
		for _, old := range r.oldReleases {
			if !old.paired && matches(old) {
				old.paired = true
				return old
			}
		}
	}
	return nil
}

func isGone(chart string) bool {
	return isMissing(chart) || source.OnDisk(chart).IsFolder() && !helm.IsChartFolder(chart)
}

// releaseName is "" for a chart that does not load, which its own trial reports.
func (r *run) releaseName(chart string, settings Charts) string {
	if settings.Release != "" {
		return settings.Release
	}
	place, err := r.place(chart)
	if err != nil {
		return ""
	}
	if metadata, err := chartutil.LoadChartfile(place.Join("Chart.yaml").Path); err == nil {
		return metadata.Name
	}
	if loaded, err := loader.Load(place.Path); err == nil {
		return loaded.Name()
	}
	return ""
}

// isRenamed reports whether a release that is named after its chart now has another name.
func (r *run) isRenamed(old *configuredRelease, chart string, settings Charts) bool {
	if settings.Release != "" || old.settings.Release != "" {
		return false
	}
	before, after := r.old.releaseName(old.chart, old.settings), r.releaseName(chart, settings)
	return before != "" && after != "" && before != after
}

// asInstalled returns a release of the base revision with its own values, under the name that settings give.
func (r *run) asInstalled(old *configuredRelease, settings release.Settings) (deploy.Predecessor, error) {
	place, err := r.old.place(old.chart)
	if err != nil {
		return nil, err
	}
	flags, err := r.old.readableValues(old.settings.Values)
	if err != nil {
		return nil, err
	}
	if settings.Values, err = r.values.of(flags); err != nil {
		return nil, fmt.Errorf("cannot read the values of %s: %w", place, err)
	}
	return release.New(place, settings), nil
}

// removals returns a trial for each release of the base revision whose chart is gone, and that nothing succeeds.
func (r *run) removals(result *finding.Result) (trials []trial) {
	for _, old := range r.oldReleases {
		if !old.paired && isGone(old.chart) && old.settings.UpgradeFrom == "" {
			trials = append(trials, r.removal(old, result)...)
		}
	}
	return trials
}

func (r *run) removal(old *configuredRelease, result *finding.Result) []trial {
	settings := release.Settings{
		Name:        r.old.releaseName(old.chart, old.settings),
		Namespace:   old.settings.Namespace,
		Deployer:    old.settings.Deployer,
		KubeVersion: r.plan.KubeVersion,
		AllowAlpha:  r.plan.AllowAlpha,
	}
	previous, err := r.asInstalled(old, settings)
	if err != nil {
		result.Note(finding.Unchecked, old.chart, "its removal: "+helm.OneLine(err))
		return nil
	}
	return []trial{removalTrial{run: r, chart: old.chart, previous: previous, settings: settings}}
}

// removalTrial uninstalls a release, which deletes what an upgrade to an empty chart does.
type removalTrial struct {
	run      *run
	chart    string
	previous deploy.Predecessor
	settings release.Settings
}

func (t removalTrial) name() string {
	return t.chart
}

func (t removalTrial) play() (result finding.Result) {
	folder, err := os.MkdirTemp("", "crdgate-removed")
	if err != nil {
		result.Fail(err)
		return result
	}
	defer func() { _ = os.RemoveAll(folder) }()
	metadata := fmt.Appendf(nil, "{apiVersion: v2, name: %q, version: 0.0.0}", cmp.Or(t.settings.Name, "removed"))
	if err := os.WriteFile(filepath.Join(folder, "Chart.yaml"), metadata, 0o600); err != nil {
		result.Fail(err)
		return result
	}
	empty := release.New(source.Place{Path: folder, Name: t.chart}, t.settings)
	start := t.run.withOtherCharts(t.run.bare, t.chart)
	result = unitTrial{start: start, unit: empty, previous: t.previous, onlyUpgrade: true, unreleased: true}.play()
	for i := range result.Findings {
		result.Findings[i].Circumstances.Removal = true
	}
	return result
}
