package source

import (
	"os"
	"path/filepath"
	"strings"
)

// Tree is the files of a project at one moment: the disk, or a git revision. Paths are those of the disk in both.
type Tree interface {
	// Find returns the manifests at or beneath the paths, and an error for each path that cannot be read.
	Find(paths []string) ([]File, []error)
	// Place makes all that is at a path readable on disk. If the tree lacks the path, nothing is there.
	Place(path string) (Place, error)
}

// Place is a file or folder of a tree.
type Place struct {
	// Path is where it can be read, and Name what findings call it. They differ for a copy from a revision.
	Path, Name string
	Revision   string
}

// OnDisk returns the place of a path in the working tree.
func OnDisk(path string) Place {
	return Place{Path: path, Name: path}
}

// Place implements Tree.
func (Finder) Place(path string) (Place, error) {
	return OnDisk(path), nil
}

// Join returns a place beneath this one.
func (p Place) Join(relative string) Place {
	relative = filepath.FromSlash(relative)
	return Place{Path: filepath.Join(p.Path, relative), Name: filepath.Join(p.Name, relative), Revision: p.Revision}
}

// IsFolder reports whether there is a folder at the place.
func (p Place) IsFolder() bool {
	info, err := os.Stat(p.Path)
	return err == nil && info.IsDir()
}

// String names the place in a message, as REVISION:NAME if it is from a revision.
func (p Place) String() string {
	if p.Revision == "" {
		return p.Name
	}
	return p.Revision + ":" + p.Name
}

// Reword names the place in a library's message, which knows only where it was read.
func (p Place) Reword(message string) string {
	return strings.ReplaceAll(message, p.Path, p.String())
}
