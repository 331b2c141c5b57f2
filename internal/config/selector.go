package config

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

// chartSelector selects the charts at or beneath a path, or beneath all that a pattern matches.
type chartSelector struct {
	// folder is the path or, for a pattern, the folder above its first wildcard.
	folder string
	// rest is the pattern from there, or nil.
	rest *pathPattern
}

// compileSelector takes a path that exists as it is written, whatever characters it has.
func (c *Config) compileSelector(written string) (chartSelector, error) {
	literal := c.resolved(written)
	_, err := os.Lstat(literal)
	wildcard := strings.IndexAny(written, "*?[{")
	if err == nil || wildcard < 0 {
		return chartSelector{folder: source.ChartRoot(literal)}, nil
	}
	start := strings.LastIndex(written[:wildcard], "/") + 1
	rest, err := compilePath(strings.TrimSuffix(written[start:], "/Chart.yaml"))
	return chartSelector{folder: filepath.Clean(c.resolved(written[:start] + ".")), rest: &rest}, err
}

func (s chartSelector) isPattern() bool { return s.rest != nil }

// selects tries the names as they are and then without links, since either path may lead through one.
func (s chartSelector) selects(chart string) bool {
	for _, pair := range [][2]string{{s.folder, chart}, {source.RealPath(s.folder), source.RealPath(chart)}} {
		relative, err := filepath.Rel(pair[0], pair[1])
		if err == nil && filepath.IsLocal(relative) && (s.rest == nil || s.rest.matches(filepath.ToSlash(relative))) {
			return true
		}
	}
	return false
}
