package pipeline

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// clusters are what the scenarios of a run start from.
type clusters struct {
	// start is for a step that says no more, and bare is the same without the charts of Plan.With.
	start, bare *cluster.Cluster
	// withCharts holds what each of those charts leaves in a cluster, by its real path.
	withCharts map[string][]*cluster.Object
}

// stock puts what Plan.With names into the cluster.
func (r *run) stock(ctx context.Context) (result finding.Result, err error) {
	r.bare = cluster.New(r.plan.Options)
	r.start = r.bare
	if len(r.plan.With) == 0 {
		return result, nil
	}
	with, err := r.readable(r.plan.With)
	if err != nil {
		return result, err
	}
	// A path that holds no chart is no mistake here, and one that cannot be read is reported with the files.
	charts, _ := source.Finder{}.FindCharts(with)
	isInChart := func(path string) bool {
		return slices.ContainsFunc(charts, func(chart source.ChartLocation) bool { return chart.Path == source.ChartRoot(path) })
	}
	files, errs := source.Finder{Stdin: r.plan.Stdin, Streams: r.plan.streams, Exclude: isInChart}.Find(with)
	if len(errs) > 0 {
		return result, errors.Join(errs...)
	}
	result = plain.PutExisting(ctx, r.bare, files)
	r.withCharts = map[string][]*cluster.Object{}
	type installed struct {
		objects []*cluster.Object
		err     error
	}
	all := parallel.Map(charts, func(chart source.ChartLocation) (each installed) {
		crash := parallel.Guard(chart.Path, func() { each.objects, each.err = r.installWithDefaults(ctx, chart) })
		each.err = errors.Join(each.err, crash)
		return each
	})
	for i, each := range all {
		r.withCharts[source.RealPath(charts[i].Path)] = each.objects
		if each.err != nil {
			const message = "what its templates give, because it does not render with its default values: "
			result.Note(finding.Unchecked, charts[i].Path, message+helm.OneLine(each.err))
		}
	}
	r.start = r.withOtherCharts(r.bare, "")
	return result, nil
}

// installWithDefaults returns what a chart leaves in a cluster. With an error, that is at most its crds/.
func (r *run) installWithDefaults(ctx context.Context, chart source.ChartLocation) (objects []*cluster.Object, err error) {
	own := r.bare.Fork()
	settings := release.Settings{Actions: profile.Helm()}
	_, err = release.Alone(source.OnDisk(chart.Path), settings).Seed(ctx, r.env(own))
	for _, object := range own.All() {
		if object.Origin.Unit != (cluster.UnitID{}) {
			assumed := *object
			assumed.Written = cluster.Assumed(object.Written)
			assumed.Origin.Tracked = false
			objects = append(objects, &assumed)
		}
	}
	return objects, err
}

// withOtherCharts adds the charts of Plan.With to a cluster, except the one that is about to be installed there.
func (c clusters) withOtherCharts(start *cluster.Cluster, except string) *cluster.Cluster {
	if len(c.withCharts) == 0 {
		return start
	}
	stocked := start.Fork()
	for _, path := range slices.Sorted(maps.Keys(c.withCharts)) {
		if except != "" && path == source.RealPath(except) {
			continue
		}
		for _, object := range c.withCharts[path] {
			if stocked.Get(object.ID) == nil {
				stocked.Store(object)
			}
		}
	}
	return stocked
}
