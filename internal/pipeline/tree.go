package pipeline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/revision"
)

// tree is a plan with the files that it is about: the working tree, or a revision.
type tree struct {
	plan Plan
	// revision is nil for the working tree.
	revision *revision.Tree
	disk     source.Finder
	values   mergedValues
	// excluded is what searches have left out.
	excluded []finding.Skip
}

func newTree(plan Plan, at *revision.Tree) *tree {
	t := &tree{plan: plan, revision: at, values: mergedValues{}}
	t.disk = source.Finder{Stdin: plan.Stdin, Streams: plan.streams, Exclude: t.exclude}
	return t
}

// place returns where a path can be read in the tree. What lies outside the repository is the same in all trees.
func (t *tree) place(path string) (source.Place, error) {
	if t.revision == nil || path == "-" || !t.revision.Covers(path) {
		return source.OnDisk(path), nil
	}
	return t.revision.Place(path)
}

// readable returns where some inputs can be read. One that was never committed, such as a generated file, is on disk.
func (t *tree) readable(paths []string) ([]string, error) {
	paths = slices.Clone(paths)
	for i, path := range paths {
		place, err := t.place(path)
		if err != nil {
			return nil, err
		}
		if !isMissing(place.Path) {
			paths[i] = place.Path
		}
	}
	return paths, nil
}

func (t *tree) readableValues(flags helm.ValueFlags) (_ helm.ValueFlags, err error) {
	flags.ValueFiles, err = t.readable(flags.ValueFiles)
	return flags, err
}

// manifests returns those of the tree.
func (t *tree) manifests(paths []string) ([]source.File, []error) {
	if t.revision == nil {
		return t.disk.Find(paths)
	}
	files, errs := t.revision.Find(paths)
	return slices.DeleteFunc(files, func(file source.File) bool { return t.isExcluded(file.Name) }), errs
}

// charts returns those of the tree, under the paths that the working tree would have for them.
func (t *tree) charts(paths []string) (charts []source.ChartLocation, errs []error) {
	if t.revision == nil {
		return t.disk.FindCharts(paths)
	}
	for _, path := range paths {
		path = source.ChartRoot(path)
		place, err := t.place(path)
		if err != nil {
			return nil, []error{err}
		}
		if isMissing(place.Path) {
			continue
		}
		// What is no chart there has no release to upgrade from.
		found, _ := source.Finder{}.FindCharts([]string{place.Path})
		for _, chart := range found {
			relative, err := filepath.Rel(place.Path, chart.Path)
			if err != nil {
				return nil, []error{err}
			}
			chart.Path = filepath.Join(path, relative)
			if !t.isExcluded(chart.Path) {
				charts = append(charts, chart)
			}
		}
	}
	return charts, nil
}

func (t *tree) isExcluded(path string) bool {
	return t.plan.Excludes != nil && t.plan.Excludes(path)
}

func (t *tree) withoutExcluded(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), t.isExcluded)
}

// exclude also accounts for what a search leaves out.
func (t *tree) exclude(path string) bool {
	if !t.isExcluded(path) {
		return false
	}
	if info, err := os.Stat(path); err == nil && (info.IsDir() || source.IsManifestName(path) || strings.HasSuffix(path, ".tgz")) {
		t.excluded = append(t.excluded, finding.Skip{File: path, Reason: "excluded by " + t.plan.ExcludedBy})
	}
	return true
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
