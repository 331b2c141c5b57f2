package remote

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/registry"

	"github.com/cozystack/crdgate/internal/atomicfile"
)

// Store is the folder of what has been fetched. It has a subfolder for each origin, since two repositories may use one name.
// An archive at the top, named NAME-VERSION.tgz, was put there by a person, and stands for that chart from any origin.
type Store struct{ Dir string }

const archiveSuffix = ".tgz"

// DefaultDir returns the folder that CRDGATE_CHARTS names, or else a place in the user's cache.
func DefaultDir() (string, error) {
	if named := os.Getenv("CRDGATE_CHARTS"); named != "" {
		return named, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot find a folder for charts; name one with --charts: %w", err)
	}
	return filepath.Join(cache, "crdgate", "charts"), nil
}

// Find returns where an item is stored. It uses no network.
func (s Store) Find(item Item) (path string, found bool) {
	return item.find(s)
}

// find takes the highest version that is stored for a range.
func (c Chart) find(s Store) (archive string, found bool) {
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

// folderOf is named by a hash of the origin, after a name for people to read.
func (s Store) folderOf(name, origin string) string {
	hash := sha256.Sum256([]byte(origin))
	return filepath.Join(s.Dir, fmt.Sprintf("%.64s-%x", unsafeInName.ReplaceAllString(name, "_"), hash[:8]))
}

func (s Store) folder(c Chart) string {
	origin := publicURL(c.URL)
	if c.Name != "" {
		origin += "/" + c.Name
	}
	if c.Layer != "" && c.Layer != registry.ChartLayerMediaType {
		origin += " " + c.Layer
	}
	return s.folderOf(c.name(), origin)
}

// faultyIndexMark is an empty file beside the archives of a chart.
const faultyIndexMark = "index-lacks-api-version"

// IndexLacksAPIVersion reports whether a chart came from an index that Helm and Flux refuse for that.
func (s Store) IndexLacksAPIVersion(c Chart) bool {
	return exists(filepath.Join(s.folder(c), faultyIndexMark))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s Store) putChart(c Chart, got download) error {
	folder := s.folder(c)
	mark := filepath.Join(folder, faultyIndexMark)
	var batch atomicfile.Batch
	// The server may have chosen the version. Escaped, it is one file's name on any system.
	batch.Add(filepath.Join(folder, url.QueryEscape(got.version)+archiveSuffix), got.data)
	if got.lacksAPIVersion {
		batch.Add(mark, nil)
	} else if err := os.RemoveAll(mark); err != nil {
		return err
	}
	if err := batch.Commit(); err != nil || c.pinned() != "" {
		return err
	}
	// A stored version that the range would prefer has been withdrawn.
	for {
		archives := archivesIn(folder, "")
		preferred, found := c.pickArchive(archives)
		if !found || preferred == archives[got.version] {
			return nil
		}
		if err := os.Remove(preferred); err != nil {
			return err
		}
	}
}

// putFolder replaces a folder of the store with one that fill makes. Nothing is left of one that fails.
func (s Store) putFolder(target string, fill func(folder string) error) (err error) {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return err
	}
	temporary, err := os.MkdirTemp(s.Dir, ".fetching-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temporary)) }()
	filled := filepath.Join(temporary, "new")
	if err := os.Mkdir(filled, 0o777); err != nil {
		return err
	}
	if err := fill(filled); err != nil {
		return err
	}
	if err := os.RemoveAll(target); err != nil {
		return err
	}
	return os.Rename(filled, target)
}
