// Package source is a tree of files: the disk, standard input or, beneath it, a git revision.
// It finds the manifests under a set of paths, and reads them on all cores.
package source

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Finder is the Tree of the disk.
type Finder struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Streams, if set, lets a later search read standard input and pipes again.
	Streams *Streams
	// Exclude, if set, says which files and folders to leave out of a search.
	Exclude func(path string) bool
}

// IsManifestName reports whether a file in a folder would be read.
func IsManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// NameOf returns what findings call a path that the user gave.
func NameOf(path string) string {
	if path == "-" {
		return "<stdin>"
	}
	return filepath.Clean(path)
}

// Find returns each file once, however many links lead to it, and an error for each path that cannot be read.
func (f Finder) Find(paths []string) ([]File, []error) {
	var sources []File
	if slices.Contains(paths, "-") {
		stdin := fromStream(NameOf("-"), func() (io.ReadCloser, error) { return io.NopCloser(f.Stdin), nil })
		sources = append(sources, f.Streams.shared(stdin))
	}
	layout := newLayout()
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })
	errs := f.Walk(paths, func(path string, info fs.FileInfo, named bool) bool {
		switch {
		case info.IsDir():
		case named && !info.Mode().IsRegular():
			pipe := fromStream(path, func() (io.ReadCloser, error) { return os.Open(path) })
			sources = append(sources, f.Streams.shared(pipe))
		case info.Mode().IsRegular() && (named || IsManifestName(path)):
			sources = append(sources, fromFile(path, info.Size(), named))
		case IsManifestName(path) && !slices.Contains(kustomizationNames, filepath.Base(path)):
			sources = append(sources, fromIrregular(path))
		}
		if !info.IsDir() && (!named || info.Mode().IsRegular()) {
			layout.noteKustomization(path)
		}
		return true
	})
	for i := range sources {
		if sources[i].OnDisk() {
			layout.describe(&sources[i])
		}
	}
	return sources, append(errs, layout.errs...)
}

// Walk visits the paths and all beneath them but .git, each once. visit returns whether to enter a folder.
// Links are followed last, so that a file goes by its own name where it has one.
func (f Finder) Walk(paths []string, visit func(path string, info fs.FileInfo, named bool) bool) []error {
	w := walk{Finder: f, visit: visit, seen: map[string]bool{}}
	for _, path := range paths {
		w.enter(filepath.Clean(path), "", true)
	}
	for i := 0; i < len(w.links); i++ {
		w.enter(w.links[i], "", false)
	}
	return w.errs
}

type walk struct {
	Finder
	visit func(path string, info fs.FileInfo, named bool) bool
	seen  map[string]bool
	links []string
	errs  []error
}

// enter takes the path without links as resolved, or "" if that is not known yet.
func (w *walk) enter(path, resolved string, named bool) {
	if w.Exclude != nil && w.Exclude(path) {
		return
	}
	info, err := os.Stat(path)
	if err != nil {
		// A broken link matters only if it stands for a manifest.
		if named || resolved != "" || IsManifestName(path) {
			w.errs = append(w.errs, Unreadable(path, err))
		}
		return
	}
	if resolved == "" {
		resolved = RealPath(path)
	}
	if !named && !info.IsDir() && !IsManifestName(path) {
		resolved = path // Such a name must not use up the file that it links to.
	}
	if w.seen[resolved] {
		return
	}
	w.seen[resolved] = true
	if !w.visit(path, info, named) || !info.IsDir() {
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		w.errs = append(w.errs, Unreadable(path, err))
	}
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			w.links = append(w.links, child)
		} else if entry.Name() != ".git" {
			w.enter(child, filepath.Join(resolved, entry.Name()), false)
		}
	}
}

// IsKustomizationName reports whether kustomize takes a file of a name for the kustomization of its folder.
func IsKustomizationName(name string) bool {
	return slices.Contains(kustomizationNames, name)
}
