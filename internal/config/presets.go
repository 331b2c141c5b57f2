package config

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/suggest"
)

// FindPresets returns the values files that some patterns match in a chart's folder, as a tree has it.
func FindPresets(tree source.Tree, chart string, patterns []string) (files []string) {
	if len(patterns) == 0 {
		return nil
	}
	chart = source.ChartRoot(chart)
	place, err := tree.Place(chart)
	if err != nil {
		return nil // The chart's own check says why it cannot be read.
	}
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(place.Path), path.Clean(pattern)) // The pattern has been checked.
		for _, name := range names {
			if file := filepath.Join(chart, name); !slices.Contains(files, file) && !place.Join(name).IsFolder() {
				files = append(files, file)
			}
		}
	}
	return files
}

func checkPresets(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("the pattern %q is malformed", pattern)
		}
		if !filepath.IsLocal(pattern) {
			return fmt.Errorf("write the preset %q from the chart's own folder, within which it must be", pattern)
		}
	}
	return nil
}

// RequirePresets returns an error for a pattern that matches a file in none of some charts.
func RequirePresets(charts, patterns []string) error {
	for _, pattern := range patterns {
		isMatched := func(chart string) bool { return len(FindPresets(source.Finder{}, chart, []string{pattern})) > 0 }
		if len(charts) > 0 && !slices.ContainsFunc(charts, isMatched) {
			const format = "the preset %q matches no file in %s; write it from the chart's own folder"
			return fmt.Errorf(format, pattern, suggest.List(charts, 3))
		}
	}
	return nil
}
