package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// Charts is the step that installs and upgrades each chart at or beneath some paths, as a release of its own.
type Charts struct {
	Paths              []string
	Release, Namespace string
	Values             helm.ValueFlags
	Deployer           profile.Deployer
	// Preset is the last of the values files, if the chart is tried with several in turn.
	Preset string
	// Method, if set, takes the place of the deployer's own.
	Method profile.Method
	// Installed lists all that the cluster has, or is nil if that is not known.
	Installed []string
	// UpgradeFrom is an old chart, or a folder of them. If it is "", they are those of the base revision, if any.
	UpgradeFrom string
	// Required makes it a failure if the paths together hold no chart, and EachRequired if any of them holds none.
	Required, EachRequired bool
	// SettingsFor, if set, gives each chart the settings of its releases in place of those above, or a reason to leave it out.
	// Of what it returns, Paths, Required, EachRequired and SettingsFor are not read.
	SettingsFor func(chart string) (releases []Charts, skip string)
}

// chartBatch is the charts of a step that share a starting cluster and old versions, which are slow to read.
type chartBatch struct {
	shared     Charts
	charts     []source.ChartLocation
	settings   []release.Settings
	configured []Charts
	// old holds, for each chart, the release of the base revision's plan that it succeeds, or nil.
	old []*configuredRelease
}

func (s Charts) scenarios(ctx context.Context, r *run) (scenarios []scenario, result finding.Result, err error) {
	charts, errs := r.charts(s.Paths)
	result.Fail(errs...)
	if s.Required && r.revision == nil && len(charts)+len(errs) == 0 {
		result.Fail(fmt.Errorf("found no chart in %s", strings.Join(s.Paths, ", ")))
	}
	if s.EachRequired && len(errs) == 0 {
		result.Add(r.accountForChartless(s.Paths))
	}
	batches, err := s.batches(ctx, r, charts, &result)
	if err != nil {
		return nil, result, err
	}
	for _, batch := range batches {
		own, err := batch.scenarios(ctx, r, &result)
		if err != nil {
			return nil, result, err
		}
		scenarios = append(scenarios, own...)
	}
	return scenarios, result, nil
}

// accountForChartless fails for each path that holds no chart, or skips it if that is allowed.
func (r *run) accountForChartless(paths []string) (result finding.Result) {
	for _, path := range paths {
		// Nothing is excluded here, since what is has been reported as skipped.
		charts, _ := source.Finder{}.FindCharts([]string{path})
		if len(charts) > 0 || r.isExcluded(path) {
			continue
		}
		if r.plan.AllowEmpty {
			result.Skip(finding.Skip{File: path, Reason: "no chart in it"})
		} else {
			result.Fail(fmt.Errorf("found no chart in %s; pass --allow-empty if that is expected", path))
		}
	}
	return result
}

func (s Charts) batches(
	ctx context.Context, r *run, charts []source.ChartLocation, result *finding.Result,
) (batches []*chartBatch, err error) {
	for _, chart := range charts {
		releases, skip := s.settingsOf(chart.Path)
		if skip != "" {
			result.Skip(finding.Skip{File: chart.Path, Reason: skip})
			continue
		}
		for _, own := range releases {
			if batches, err = own.addTo(ctx, r, batches, chart); err != nil {
				return nil, err
			}
		}
	}
	return batches, nil
}

// addTo puts one release of a chart into the batch that it belongs to, unless it can be spared.
func (s Charts) addTo(ctx context.Context, r *run, batches []*chartBatch, chart source.ChartLocation) ([]*chartBatch, error) {
	old := r.pair(ctx, chart.Path, s)
	isUnchanged := func(c *comparer) bool {
		return c.sameInputs(slices.Concat([]string{chart.Path, s.UpgradeFrom}, s.Values.ValueFiles, s.Installed)...)
	}
	if r.work.spares("chart "+filepath.Clean(chart.Path), isUnchanged) {
		return batches, nil
	}
	settings, err := s.releaseSettings(r)
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(batches, func(batch *chartBatch) bool { return batch.shared.startsLike(s) })
	if index < 0 {
		index = len(batches)
		batches = append(batches, &chartBatch{shared: s})
	}
	batch := batches[index]
	batch.charts = append(batch.charts, chart)
	batch.settings = append(batch.settings, settings)
	batch.old = append(batch.old, old)
	batch.configured = append(batch.configured, s)
	return batches, nil
}

func (s Charts) settingsOf(chart string) (releases []Charts, skip string) {
	if s.SettingsFor == nil {
		return []Charts{s}, ""
	}
	return s.SettingsFor(chart)
}

func (s Charts) startsLike(other Charts) bool {
	// An empty list says that the cluster has nothing, and nil that this is not known.
	sameCluster := (s.Installed == nil) == (other.Installed == nil) && slices.Equal(s.Installed, other.Installed)
	return sameCluster && s.UpgradeFrom == other.UpgradeFrom
}

// mergedValues remembers what each set of flags gave, since stdin or a pipe can be read only once.
type mergedValues map[string]helm.Values

func (m mergedValues) of(flags helm.ValueFlags) (values helm.Values, err error) {
	key := fmt.Sprintf("%q", flags)
	if m[key].Given == nil {
		m[key], err = helm.MergeValues(flags)
	}
	return m[key], err
}

func (s Charts) releaseSettings(r *run) (settings release.Settings, err error) {
	settings = release.Settings{Name: s.Release, Namespace: s.Namespace}
	if settings.Actions, err = r.plan.profile().ActionsOf(s.Deployer); err != nil {
		return settings, err
	}
	if settings.NamesMethod = s.Method != profile.EitherMethod; settings.NamesMethod {
		settings.Actions = settings.Actions.WithMethod(s.Method)
	}
	if err := settings.Check(); err != nil {
		return settings, err
	}
	flags, err := r.readableValues(s.Values)
	if err != nil {
		return settings, err
	}
	settings.Values, err = r.values.of(flags)
	return settings, err
}

func (b *chartBatch) scenarios(ctx context.Context, r *run, result *finding.Result) (scenarios []scenario, err error) {
	start, installed, err := b.shared.startingCluster(ctx, r)
	result.Add(installed)
	if err != nil {
		return nil, err
	}
	predecessors, err := b.shared.predecessors(ctx, r, b.charts, result)
	if err != nil {
		return nil, err
	}
	for i, chart := range b.charts {
		place, err := r.chartPlace(chart.Path)
		if err != nil {
			return nil, err
		}
		unit := release.Alone(place, b.settings[i])
		unit.Optional = !chart.Named
		env := r.env(r.withOtherCharts(start, place.Path))
		each := unitScenario{name: place.String(), env: env, unit: unit, unreleased: b.shared.UpgradeFrom == ""}
		each.observers = r.plan.observers(chart.Path, b.configured[i].Values)
		each.env.Varies = r.plan.Explore
		each.mustInstall = r.plan.MustInstall
		label := b.configured[i].label(chart.Path)
		if old := b.old[i]; old != nil {
			label = old.settings.label(old.chart)
		} else if r.revision == nil {
			label = newEntry
		}
		oldPlace, found := predecessors[chart]
		switch old := b.old[i]; {
		case old == nil || !each.unreleased:
			if found {
				each.previous = release.Alone(oldPlace, b.settings[i])
				each.previousName = oldPlace.String()
			}
		case r.isRenamed(ctx, old, chart.Path, b.configured[i]):
			scenarios = append(scenarios, r.removal(ctx, old, result)...)
		default:
			if own := b.configured[i]; old.settings.Release != own.Release || old.settings.Namespace != own.Namespace {
				each.giveUp("the base gives its release another name or namespace")
			}
			if each.previous, err = r.asInstalled(old, b.settings[i]); err != nil {
				result.Note(finding.Unchecked, chart.Path, "its upgrade: "+helm.OneLine(err))
				each.giveUp("the old chart cannot be read")
			}
		}
		scenarios = append(scenarios, labelled{each, always(label), b.configured[i].Preset})
	}
	return scenarios, nil
}

func (s Charts) startingCluster(ctx context.Context, r *run) (*cluster.Cluster, finding.Result, error) {
	if s.Installed == nil {
		return r.bare, finding.Result{}, nil
	}
	installed, err := r.readable(s.Installed)
	if err != nil {
		return nil, finding.Result{}, err
	}
	files, errs := source.Finder{Stdin: r.plan.Stdin, Streams: r.plan.streams}.Find(installed)
	start := r.bare.Fork()
	start.SetComplete()
	return start, plain.PutExisting(ctx, start, files), errors.Join(errs...)
}

func (s Charts) predecessors(
	ctx context.Context, r *run, charts []source.ChartLocation, result *finding.Result,
) (map[source.ChartLocation]source.Place, error) {
	switch {
	case s.UpgradeFrom != "":
		return s.releasedCharts(charts, result)
	case r.plan.Base != "" && len(charts) > 0:
		base, err := r.base.open(ctx, charts[0].Path)
		if err != nil {
			result.Fail(err)
			return nil, nil
		}
		return sameChartsIn(newTree(r.plan, base), charts)
	}
	return nil, nil
}

// sameChartsIn pairs each chart with the one at the same path of another tree. One that has none there is new.
func sameChartsIn(tree *tree, charts []source.ChartLocation) (map[source.ChartLocation]source.Place, error) {
	predecessors := map[source.ChartLocation]source.Place{}
	for _, chart := range charts {
		old, err := tree.chartPlace(chart.Path)
		if err != nil {
			return nil, err
		}
		if source.IsChartFolder(old.Path) || !isMissing(old.Path) && !old.IsFolder() {
			predecessors[chart] = old
		}
	}
	return predecessors, nil
}

func (s Charts) releasedCharts(
	charts []source.ChartLocation, result *finding.Result,
) (map[source.ChartLocation]source.Place, error) {
	old, errs := source.Finder{}.FindCharts([]string{s.UpgradeFrom})
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	if len(slices.Compact(slices.Clone(charts))) == 1 && len(old) == 1 {
		return map[source.ChartLocation]source.Place{charts[0]: source.OnDisk(old[0].Path)}, nil
	}
	predecessors := map[source.ChartLocation]source.Place{}
	for _, chart := range charts {
		if predecessor, found := helm.Predecessor(chart, old); found {
			predecessors[chart] = source.OnDisk(predecessor.Path)
		} else {
			result.Note(finding.Unchecked, chart.Path, "its upgrade, because "+s.UpgradeFrom+" has no chart of that name")
		}
	}
	if len(predecessors) == 0 {
		return nil, fmt.Errorf("--upgrade-from %s holds no old version of these charts", s.UpgradeFrom)
	}
	return predecessors, nil
}

func (s Charts) merge(total *finding.Result, own finding.Result) {
	// The templates that an earlier step passed over have now been checked.
	total.Skipped = slices.DeleteFunc(total.Skipped, func(skip finding.Skip) bool {
		isInChart := func(path string) bool { return source.Within(skip.File, source.ChartRoot(path)) }
		return skip.IsTemplate && slices.ContainsFunc(s.Paths, isInChart)
	})
	total.Add(own)
}
