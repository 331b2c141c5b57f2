package helm

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cozystack/crdgate/internal/render/helm/worker"
	"github.com/cozystack/crdgate/internal/source"
)

// Location is where a chart is.
type Location struct {
	// Path is a folder or an archive.
	Path string
	// Named is set if the user gave this path, and not a folder above it.
	Named bool
}

// Find returns the charts at or beneath the paths. Subcharts are left to their parents.
func Find(finder source.Finder, paths []string) (charts []Location, errs []error) {
	var roots []string
	for _, path := range paths {
		roots = append(roots, Root(path))
	}
	unreadable := finder.Walk(roots, func(path string, info fs.FileInfo, named bool) bool {
		isArchive := info.Mode().IsRegular() && (strings.HasSuffix(path, ".tgz") || named && strings.HasSuffix(path, ".tar.gz"))
		switch {
		case isArchive || IsChartFolder(path):
			charts = append(charts, Location{path, named})
			return false
		case named && !info.IsDir():
			errs = append(errs, fmt.Errorf("%s is not a chart: name a folder or a .tgz file", path))
		}
		return true
	})
	return charts, append(errs, unreadable...)
}

// Root takes a path to a Chart.yaml as one to its folder.
func Root(path string) string {
	if filepath.Base(path) == "Chart.yaml" {
		return filepath.Dir(path)
	}
	return path
}

// IsChartFolder reports whether a folder has a Chart.yaml.
func IsChartFolder(path string) bool {
	_, err := os.Stat(filepath.Join(path, "Chart.yaml"))
	return err == nil
}

// Predecessor picks the old version of a chart: the one whose path ends in the most of the same folders.
func Predecessor(chart Location, old []Location) (best Location, found bool) {
	bestShared := 0
	for _, candidate := range old {
		shared := source.SharedTail(source.RealPath(chart.Path), source.RealPath(candidate.Path), worker.NameOf)
		if shared > bestShared {
			best, bestShared = candidate, shared
		}
	}
	return best, bestShared > 0
}
