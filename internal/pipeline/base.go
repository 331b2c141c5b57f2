package pipeline

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// planBase prepares the run of the base revision's own plan.
func (r *run) planBase() error {
	if r.plan.Base == "" || r.plan.AtBase == nil {
		return nil
	}
	base, err := r.openBase(r.plan.Home)
	if err != nil {
		return err
	}
	plan, err := r.plan.AtBase(base)
	if err != nil {
		r.baseNotes = append(r.baseNotes, fmt.Sprintf("the configuration of %s, in whose place the current one is used: %s",
			r.plan.Base, helm.OneLine(err)))
		plan = r.plan
	}
	plan.Options.Version = r.plan.Options.Version
	plan.KubeVersion = r.plan.KubeVersion
	plan.Base = ""
	plan.OnlyNew = false
	plan.Progress = nil
	r.old = newRun(plan)
	r.old.revision = base
	r.oldReleases, err = r.old.releases()
	return err
}

// place returns where a path can be read in the run's tree. What lies outside the repository is the same in all trees.
func (r *run) place(path string) (source.Place, error) {
	if r.revision == nil || path == "-" || !r.revision.Covers(path) {
		return source.OnDisk(path), nil
	}
	return r.revision.Place(path)
}

// readable returns where some inputs can be read. One that was never committed, such as a generated file, is on disk.
func (r *run) readable(paths []string) ([]string, error) {
	paths = slices.Clone(paths)
	for i, path := range paths {
		place, err := r.place(path)
		if err != nil {
			return nil, err
		}
		if !isMissing(place.Path) {
			paths[i] = place.Path
		}
	}
	return paths, nil
}

func (r *run) readableValues(flags helm.ValueFlags) (_ helm.ValueFlags, err error) {
	flags.ValueFiles, err = r.readable(flags.ValueFiles)
	return flags, err
}

// manifests returns those of the run's tree.
func (r *run) manifests(paths []string) ([]source.File, []error) {
	if r.revision == nil {
		return r.disk.Find(paths)
	}
	files, errs := r.revision.Find(paths)
	return slices.DeleteFunc(files, func(file source.File) bool { return r.isExcluded(file.Name) }), errs
}

// charts returns those of the run's tree, under the paths that the working tree would have for them.
func (r *run) charts(paths []string) (charts []helm.Location, errs []error) {
	if r.revision == nil {
		return helm.Find(r.disk, paths)
	}
	for _, path := range paths {
		path = helm.Root(path)
		place, err := r.place(path)
		if err != nil {
			return nil, []error{err}
		}
		if isMissing(place.Path) {
			continue
		}
		// What is no chart there has no release to upgrade from.
		found, _ := helm.Find(source.Finder{}, []string{place.Path})
		for _, chart := range found {
			relative, err := filepath.Rel(place.Path, chart.Path)
			if err != nil {
				return nil, []error{err}
			}
			chart.Path = filepath.Join(path, relative)
			if !r.isExcluded(chart.Path) {
				charts = append(charts, chart)
			}
		}
	}
	return charts, nil
}

// configuredRelease is a chart with the settings that one step gives it.
type configuredRelease struct {
	chart    string
	settings Charts
	// paired is set for a release of the base revision once one of the working tree succeeds it.
	paired bool
}

// releases lists the releases of all steps.
func (r *run) releases() (all []*configuredRelease, err error) {
	for _, step := range r.plan.Steps {
		step, isCharts := step.(Charts)
		if !isCharts {
			continue
		}
		charts, errs := r.charts(step.Paths)
		if len(errs) > 0 {
			return nil, errors.Join(errs...)
		}
		for _, chart := range charts {
			if settings, skip := step.tailored(chart.Path); skip == "" {
				all = append(all, &configuredRelease{chart: chart.Path, settings: settings})
			}
		}
	}
	return all, nil
}
