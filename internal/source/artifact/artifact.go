// Package artifact holds the files that a Flux source gives: a packed repository, or what an ArtifactGenerator
// copies out of others. Folders are listed and files are read only when they are asked for.
package artifact

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

// Artifact is a tree of files. It never changes, and is safe for concurrent use.
// Its paths have slashes and start at its root, above which ".." does not lead.
type Artifact struct {
	root   *entry
	reader *source.Reader
}

// Through returns the same files, for a unit whose reads are noted. The .sourceignore files are not among those.
func (a *Artifact) Through(reader *source.Reader) *Artifact {
	return &Artifact{root: a.root, reader: reader}
}

// File is a file of an artifact.
type File struct {
	// Path has slashes, and starts at the folder that was asked for.
	Path string
	// Data may be shared with other readers.
	Data []byte
	// Place is where a person edits it.
	Place source.Place
}

// entry is a folder, which has list, or a file, which has read.
type entry struct {
	place source.Place
	list  func() (map[string]*entry, error)
	read  func() ([]byte, error)
	// leftOut is filled by list. It has the names in the folder that a person may expect in the source, with why they are not.
	leftOut map[string]string
}

func (e *entry) isFolder() bool {
	return e.list != nil
}

// walk visits all that is beneath a folder, each folder before its content. visit returns whether to enter it.
func (e *entry) walk(prefix string, visit func(name string, child *entry) bool) error {
	children, err := e.list()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(children)) {
		child := children[name]
		enter := visit(path.Join(prefix, name), child)
		if !enter || !child.isFolder() {
			continue
		}
		if err := child.walk(path.Join(prefix, name), visit); err != nil {
			return err
		}
	}
	return nil
}

func segments(name string) []string {
	return strings.FieldsFunc(path.Clean("/"+name), func(r rune) bool { return r == '/' })
}

// nearest returns the deepest entry on the way to a path, and the segments that are left.
func (a *Artifact) nearest(name string) (*entry, []string, error) {
	at := a.root
	rest := segments(name)
	for len(rest) > 0 && at.isFolder() {
		children, err := at.list()
		if err != nil {
			return at, rest, err
		}
		child := children[rest[0]]
		if child == nil {
			break
		}
		at = child
		rest = rest[1:]
	}
	return at, rest, nil
}

func (a *Artifact) find(name string) (*entry, error) {
	found, rest, err := a.nearest(name)
	if err != nil {
		return nil, err
	}
	if len(rest) > 0 {
		a.reader.Open(found.place.Join(rest[0]).Path)
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	if !found.isFolder() {
		a.reader.Open(found.place.Path)
	}
	return found, nil
}

func (a *Artifact) folder(name string) (*entry, error) {
	found, err := a.find(name)
	if err == nil && !found.isFolder() {
		return nil, fmt.Errorf("%s is not a folder", name)
	}
	return found, err
}

// IsDir reports whether there is a folder at the path.
func (a *Artifact) IsDir(path string) bool {
	_, err := a.folder(path)
	return err == nil
}

// IsFile reports whether there is a file at the path.
func (a *Artifact) IsFile(path string) bool {
	found, err := a.find(path)
	return err == nil && !found.isFolder()
}

// Read returns a file. If there is none, the error is fs.ErrNotExist.
func (a *Artifact) Read(path string) (File, error) {
	found, err := a.find(path)
	if err != nil {
		return File{}, err
	}
	if found.isFolder() {
		return File{}, errors.New(path + " is a folder")
	}
	data, err := found.read()
	return File{Path: strings.Join(segments(path), "/"), Data: data, Place: found.place}, err
}

// Paths returns the paths of all files beneath a folder, sorted, and reads none of them.
func (a *Artifact) Paths(folder string) ([]string, error) {
	found, err := a.folder(folder)
	if err != nil {
		return nil, err
	}
	a.reader.Open(found.place.Path)
	var paths []string
	err = found.walk("", func(name string, child *entry) bool {
		if !child.isFolder() {
			paths = append(paths, name)
		}
		return true
	})
	slices.Sort(paths)
	return paths, err
}

// Files returns all files beneath a folder, sorted.
func (a *Artifact) Files(folder string) ([]File, error) {
	paths, err := a.Paths(folder)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(paths))
	for i, name := range paths {
		files[i], err = a.Read(path.Join("/", folder, name))
		if err != nil {
			return nil, err
		}
		files[i].Path = name
	}
	return files, nil
}

// PlaceOf returns where a person edits a file or folder or, if there is none, would add it.
func (a *Artifact) PlaceOf(path string) source.Place {
	found, rest, _ := a.nearest(path) // A folder that cannot be listed still has a place.
	if len(rest) == 0 {
		return found.place
	}
	return found.place.Join(strings.Join(rest, "/"))
}
