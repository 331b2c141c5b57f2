package pipeline

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
)

// chartPlace is place for a chart. In a revision, it does what helm dependency build has done in the working tree, since
// what that makes is seldom committed.
func (t *tree) chartPlace(chart string) (source.Place, error) {
	place, err := t.place(chart)
	if err != nil || place.Revision == "" {
		return place, err
	}
	return place, t.buildDependencies(chart, place.Path, nil)
}

// buildDependencies takes a chart's path, the folder of its copy, and the charts that depend on it.
// One that cannot be found is left to Helm to report.
func (t *tree) buildDependencies(chart, copied string, dependents []string) error {
	metadata, err := chartutil.LoadChartfile(filepath.Join(copied, "Chart.yaml"))
	if err != nil || slices.Contains(dependents, chart) {
		return nil //nolint:nilerr // Its scenario reports that.
	}
	for _, dependency := range metadata.Dependencies {
		if dependency == nil || !filepath.IsLocal(dependency.Name) || hasDependency(copied, dependency.Name) {
			continue
		}
		target := filepath.Join(copied, "charts", dependency.Name)
		relative, isLocal := strings.CutPrefix(dependency.Repository, "file://")
		if !isLocal {
			if err := t.copyArchive(chart, target, lockedIn(copied, dependency)); err != nil {
				return err
			}
			continue
		}
		library := filepath.Join(chart, relative)
		place, err := t.place(library)
		if err != nil || !place.IsFolder() || source.Within(copied, place.Path) {
			continue
		}
		if err := os.CopyFS(target, os.DirFS(place.Path)); err != nil {
			return err
		}
		if err := t.buildDependencies(library, target, append(dependents, chart)); err != nil {
			return err
		}
	}
	return nil
}

func hasDependency(chart, name string) bool {
	entries, _ := os.ReadDir(filepath.Join(chart, "charts")) // With no such folder, it has none.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if _, isArchive := versionOfArchive(entry.Name(), name); isArchive {
			return true
		}
		metadata, err := chartutil.LoadChartfile(filepath.Join(chart, "charts", entry.Name(), "Chart.yaml"))
		return err == nil && metadata.Name == name
	})
}

func versionOfArchive(file, name string) (version *semver.Version, isArchive bool) {
	rest, hasName := strings.CutPrefix(file, name+"-")
	rest, hasSuffix := strings.CutSuffix(rest, ".tgz")
	version, err := semver.NewVersion(rest)
	return version, hasName && hasSuffix && err == nil
}

// lockedIn returns a dependency with the version that the chart's Chart.lock has for it, if any.
func lockedIn(chart string, dependency *helmchart.Dependency) *helmchart.Dependency {
	var lock helmchart.Lock
	data, _ := os.ReadFile(filepath.Join(chart, "Chart.lock")) // Without one, the range counts.
	_ = yaml.Unmarshal(data, &lock)
	for _, locked := range lock.Dependencies {
		if locked != nil && locked.Name == dependency.Name {
			return locked
		}
	}
	return dependency
}

// copyArchive takes a remote dependency from the working tree's charts/ if that has the same version, or else from the store.
func (t *tree) copyArchive(chart, target string, dependency *helmchart.Dependency) error {
	var archive string
	entries, _ := os.ReadDir(filepath.Join(chart, "charts")) // The chart may be gone.
	for _, entry := range entries {
		version, isArchive := versionOfArchive(entry.Name(), dependency.Name)
		if isArchive && chartutil.IsCompatibleRange(cmp.Or(dependency.Version, "*"), version.String()) {
			archive = filepath.Join(chart, "charts", entry.Name())
		}
	}
	if archive == "" && strings.Contains(dependency.Repository, "://") {
		archive, _ = t.resolver("").Find(remote.Chart{URL: dependency.Repository, Name: dependency.Name, Version: dependency.Version})
	}
	if archive == "" {
		return nil
	}
	data, err := new(source.Reader).ReadFile(archive)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target+"-0.0.0.tgz", data, 0o600))
}
