package pipeline

import (
	"errors"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// stock puts what Plan.With names into the cluster.
func (r *run) stock() (result finding.Result, err error) {
	r.bare = r.cluster
	if len(r.plan.With) == 0 {
		return result, nil
	}
	with, err := r.readable(r.plan.With)
	if err != nil {
		return result, err
	}
	// A path that holds no chart is no mistake here, and one that cannot be read is reported with the files.
	charts, _ := helm.Find(source.Finder{}, with)
	isInChart := func(path string) bool {
		return slices.ContainsFunc(charts, func(chart helm.Location) bool { return chart.Path == helm.Root(path) })
	}
	files, errs := source.Finder{Stdin: r.plan.Stdin, Streams: r.plan.streams, Exclude: isInChart}.Find(with)
	if len(errs) > 0 {
		return result, errors.Join(errs...)
	}
	result = plain.PutExisting(r.bare, files)
	r.withCharts = map[string][]*cluster.Object{}
	type installed struct {
		objects []*cluster.Object
		err     error
	}
	all := parallel.Map(charts, func(chart helm.Location) (each installed) {
		crash := parallel.Guard(chart.Path, func() { each.objects, each.err = r.installWithDefaults(chart) })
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
	r.cluster = r.withOtherCharts(r.bare, "")
	return result, nil
}

// installWithDefaults returns what a chart leaves in a cluster. With an error, that is at most its crds/.
func (r *run) installWithDefaults(chart helm.Location) (objects []*cluster.Object, err error) {
	own := r.bare.Fork()
	settings := release.Settings{KubeVersion: r.plan.KubeVersion}
	_, err = release.New(source.OnDisk(chart.Path), settings).Assume(own)
	for _, object := range own.All() {
		if object.Origin.Unit != "" {
			guessed := *object
			guessed.Origin = cluster.Origin{Unit: chart.Path, Guessed: true}
			objects = append(objects, &guessed)
		}
	}
	return objects, err
}

// withOtherCharts adds the charts of Plan.With to a cluster, except the one that is about to be installed there.
func (r *run) withOtherCharts(start *cluster.Cluster, except string) *cluster.Cluster {
	if len(r.withCharts) == 0 {
		return start
	}
	stocked := start.Fork()
	for _, path := range slices.Sorted(maps.Keys(r.withCharts)) {
		if except != "" && path == source.RealPath(except) {
			continue
		}
		for _, object := range r.withCharts[path] {
			if stocked.Get(object.ID) == nil {
				stocked.Store(object)
			}
		}
	}
	return stocked
}
