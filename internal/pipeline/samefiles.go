package pipeline

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/source"
)

// sameFiles remembers whether two real paths have the same content.
type sameFiles map[[2]string]bool

// at follows links, so that a chart changes with a library that it links to. Flux leaves a link out, so it is no file.
func (s sameFiles) at(current, old string) bool {
	if isLink(current) != isLink(old) {
		return false
	}
	pair := [2]string{source.RealPath(current), source.RealPath(old)}
	if same, known := s[pair]; known {
		return same
	}
	// A link that leads back here adds no difference of its own.
	s[pair] = true
	s[pair] = s.sameContent(current, old)
	return s[pair]
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

func (s sameFiles) sameContent(current, old string) bool {
	if !source.OnDisk(current).IsFolder() && !source.OnDisk(old).IsFolder() {
		return sameFile(current, old)
	}
	// git keeps no empty folder, so one that is missing is as good.
	var names []string
	for _, folder := range []string{current, old} {
		entries, err := os.ReadDir(folder)
		if err != nil && !isMissing(folder) {
			return false
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return !slices.ContainsFunc(slices.Compact(names), func(name string) bool {
		return name != ".git" && !s.at(filepath.Join(current, name), filepath.Join(old, name))
	})
}

func sameFile(current, old string) bool {
	info, err := os.Stat(current)
	if err != nil {
		return isMissing(current) && isMissing(old)
	}
	if !info.Mode().IsRegular() {
		return false
	}
	after, afterErr := os.ReadFile(current)
	before, beforeErr := os.ReadFile(old)
	return afterErr == nil && beforeErr == nil && bytes.Equal(before, after)
}

// counterpartIn leads from the files of a platform's root to those of an old one. Both read the same outside their roots.
func counterpartIn(old, current source.Place) deploy.Counterpart {
	var mutex sync.Mutex
	files := sameFiles{}
	root, _ := filepath.Abs(current.Path) // Without a working folder, nothing has been read.
	// They decide what a source holds, and are among no unit's reads.
	hasSameIgnores := sync.OnceValue(func() bool {
		differs := func(name string) bool { return !sameFile(current.Join(name).Path, old.Join(name).Path) }
		return !slices.ContainsFunc(slices.Concat(ignoreFilesIn(current), ignoreFilesIn(old)), differs)
	})
	return func(path string) (string, bool) {
		absolute, _ := filepath.Abs(path)
		relative, err := filepath.Rel(root, absolute)
		if err != nil || !filepath.IsLocal(relative) {
			return path, true
		}
		mutex.Lock()
		defer mutex.Unlock()
		other := old.Join(relative).Path
		return other, files.at(path, other) && hasSameIgnores()
	}
}

func ignoreFilesIn(root source.Place) (names []string) {
	// What cannot be listed is an error for the unit that reads it.
	_ = fs.WalkDir(os.DirFS(root.Path), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch filepath.Base(name) {
		case sourceignore.IgnoreFile:
			names = append(names, name)
		case ".git":
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
	return names
}
