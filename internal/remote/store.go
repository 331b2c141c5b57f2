package remote

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Store is a folder of charts. Downloads have a subfolder for each origin, since two repositories may use one name.
// An archive at the top, named NAME-VERSION.tgz, was put there by a person, and stands for that chart from any origin.
type Store struct{ Dir string }

const archiveSuffix = ".tgz"

// DefaultDir returns the store's place in the user's cache.
func DefaultDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot find a folder for charts; name one with --charts: %w", err)
	}
	return filepath.Join(cache, "crdgate", "charts"), nil
}

// Find returns the stored archive of a chart. For a range it is the highest that is stored. It uses no network.
func (s Store) Find(c Chart) (archive string, found bool) {
	downloaded := archivesIn(s.folder(c), "")
	dropped := archivesIn(s.Dir, c.name()+"-")
	if pinned := c.pinned(); pinned != "" {
		if archive, found = downloaded[pinned]; found {
			return archive, true
		}
		return c.standIn(dropped)
	}
	maps.Copy(dropped, downloaded)
	return c.pickArchive(dropped)
}

// standIn looks for an OCIRepository's tag among archives that are named after the version of their chart.
func (c Chart) standIn(dropped map[string]string) (archive string, found bool) {
	if archive, found = dropped[c.Tag]; found {
		return archive, true
	}
	if c.pinned() == latestTag {
		return Chart{}.pickArchive(dropped)
	}
	if version, isVersion := parseVersion(c.Tag); isVersion {
		return Chart{Name: c.name(), Version: version.String()}.pickArchive(dropped)
	}
	return "", false
}

func (c Chart) pickArchive(archives map[string]string) (archive string, found bool) {
	version, err := c.pick(slices.Sorted(maps.Keys(archives)))
	return archives[version], err == nil
}

// archivesIn maps versions to the files named PREFIX VERSION.tgz. A folder that cannot be read has none.
func archivesIn(folder, prefix string) map[string]string {
	archives := map[string]string{}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		rest, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
		escaped, hasSuffix := strings.CutSuffix(rest, archiveSuffix)
		version, err := url.PathUnescape(escaped)
		if hasPrefix && hasSuffix && err == nil && version != "" && !entry.IsDir() {
			archives[version] = filepath.Join(folder, entry.Name())
		}
	}
	return archives
}

var unsafeInName = regexp.MustCompile(`[^a-zA-Z0-9-]+`)

// folder is named by a hash of the origin, after the chart's name for people to read.
func (s Store) folder(c Chart) string {
	origin := publicURL(c.URL)
	if c.Name != "" {
		origin += "/" + c.Name
	}
	hash := sha256.Sum256([]byte(origin))
	return filepath.Join(s.Dir, fmt.Sprintf("%.64s-%x", unsafeInName.ReplaceAllString(c.name(), "_"), hash[:8]))
}

// path escapes the version, which a server may have chosen, so that it is one file's name on any system.
func (s Store) path(c Chart, version string) string {
	return filepath.Join(s.folder(c), url.QueryEscape(version)+archiveSuffix)
}
