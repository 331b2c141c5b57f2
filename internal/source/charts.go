package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ChartLocation is where a chart is.
type ChartLocation struct {
	// Path is a folder or an archive.
	Path string
	// Named is set if the user gave this path, and not a folder above it.
	Named bool
}

// FindCharts returns the charts at or beneath the paths. Subcharts are left to their parents.
func (f Finder) FindCharts(paths []string) (charts []ChartLocation, errs []error) {
	var roots []string
	for _, path := range paths {
		roots = append(roots, ChartRoot(path))
	}
	unreadable := f.Walk(roots, func(path string, info fs.FileInfo, named bool) bool {
		isArchive := info.Mode().IsRegular() && (strings.HasSuffix(path, ".tgz") || named && strings.HasSuffix(path, ".tar.gz"))
		switch {
		case isArchive || IsChartFolder(path):
			charts = append(charts, ChartLocation{path, named})
			return false
		case named && !info.IsDir():
			errs = append(errs, fmt.Errorf("%s is not a chart: name a folder or a .tgz file", path))
		}
		return true
	})
	return charts, append(errs, unreadable...)
}

// ChartRoot takes a path to a Chart.yaml as one to its folder.
func ChartRoot(path string) string {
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
