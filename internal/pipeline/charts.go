package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// Charts is the step that installs and upgrades each chart at or beneath some paths, as a release of its own.
type Charts struct {
	Paths              []string
	Release, Namespace string
	Values             helm.ValueFlags
	Deployer           release.Deployer
	// Installed lists all that the cluster has, or is nil if that is not known.
	Installed []string
	// UpgradeFrom is an old chart, or a folder of them. If it is "", they are those of the base revision, if any.
	UpgradeFrom string
	// Required makes paths that hold no chart a failure.
	Required bool
}

func (s Charts) trials(r *run) (trials []trial, result finding.Result, err error) {
	settings := release.Settings{
		Name:        s.Release,
		Namespace:   s.Namespace,
		Deployer:    s.Deployer,
		KubeVersion: r.plan.KubeVersion,
		AllowAlpha:  r.plan.AllowAlpha,
	}
	if err := settings.Check(); err != nil {
		return nil, result, err
	}
	if settings.Values, err = helm.MergeValues(s.Values); err != nil {
		return nil, result, err
	}
	start, result, err := s.startingCluster(r)
	if err != nil {
		return nil, result, err
	}
	charts, errs := helm.Find(r.disk, s.Paths)
	result.Fail(errs...)
	if s.Required && len(charts)+len(errs) == 0 {
		result.Fail(fmt.Errorf("found no chart in %s", strings.Join(s.Paths, ", ")))
	}
	predecessors, err := s.predecessors(r, charts, &result)
	if err != nil {
		return nil, result, err
	}
	for _, chart := range charts {
		unit := release.New(source.OnDisk(chart.Path), settings)
		unit.Optional = !chart.Named
		each := trial{start: r.withOtherCharts(start, chart.Path), unit: unit, unreleased: s.UpgradeFrom == ""}
		if old, found := predecessors[chart]; found {
			each.previous = release.New(old, settings)
		}
		trials = append(trials, each)
	}
	return trials, result, nil
}

func (s Charts) startingCluster(r *run) (*cluster.Cluster, finding.Result, error) {
	if s.Installed == nil {
		return r.bare, finding.Result{}, nil
	}
	files, errs := source.Finder{Stdin: r.plan.Stdin}.Find(s.Installed)
	start := r.bare.Fork()
	start.SetComplete()
	return start, plain.PutExisting(start, files), errors.Join(errs...)
}

func (s Charts) predecessors(r *run, charts []helm.Location, result *finding.Result) (map[helm.Location]source.Place, error) {
	switch {
	case s.UpgradeFrom != "":
		return s.releasedCharts(charts, result)
	case r.plan.Base != "" && len(charts) > 0:
		base, err := r.openBase(charts[0].Path)
		if err != nil {
			result.Fail(err)
			return nil, nil
		}
		return sameChartsIn(base, charts)
	}
	return nil, nil
}

// sameChartsIn pairs each chart with the one at the same path of another tree. One that has none there is new.
func sameChartsIn(tree source.Tree, charts []helm.Location) (map[helm.Location]source.Place, error) {
	predecessors := map[helm.Location]source.Place{}
	for _, chart := range charts {
		old, err := tree.Place(chart.Path)
		if err != nil {
			return nil, err
		}
		if helm.IsChartFolder(old.Path) || !isMissing(old.Path) && !old.IsFolder() {
			predecessors[chart] = old
		}
	}
	return predecessors, nil
}

func (s Charts) releasedCharts(charts []helm.Location, result *finding.Result) (map[helm.Location]source.Place, error) {
	old, errs := helm.Find(source.Finder{}, []string{s.UpgradeFrom})
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	if len(charts) == 1 && len(old) == 1 {
		return map[helm.Location]source.Place{charts[0]: source.OnDisk(old[0].Path)}, nil
	}
	predecessors := map[helm.Location]source.Place{}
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
		isInChart := func(path string) bool { return source.Within(skip.File, helm.Root(path)) }
		return skip.IsTemplate && slices.ContainsFunc(s.Paths, isInChart)
	})
	total.Add(own)
}
