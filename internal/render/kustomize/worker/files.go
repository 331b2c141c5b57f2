package worker

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// Mount is where kustomize sees the source. It is not the root, so that a path can lead out of it, to nothing.
const Mount = string(filepath.Separator) + "flux-source"

// Mounted returns what kustomize calls a path in the source.
func Mounted(name string) string {
	return filepath.Join(Mount, filepath.FromSlash(name))
}

// Unmounted returns the path in the source, and whether it is in there.
func Unmounted(name string) (string, bool) {
	rest, isMounted := strings.CutPrefix(filepath.ToSlash(filepath.Clean(name))+"/", filepath.ToSlash(Mount)+"/")
	return strings.TrimSuffix(rest, "/"), isMounted
}

// EntryKind is what there is at a path.
type EntryKind int

// The kinds.
const (
	Absent EntryKind = iota
	File
	Folder
)

// files is the read-only file system that kustomize sees.
type files struct{}

func kindOf(name string) EntryKind {
	inside, isInside := Unmounted(name)
	if !isInside {
		return Absent
	}
	kind, _ := AskKind.Ask(inside) // The parent always has an answer.
	return kind
}

func (files) IsDir(name string) bool {
	return kindOf(name) == Folder
}

func (files) Exists(name string) bool {
	return kindOf(name) != Absent
}

func (files) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = filepath.Clean(name)
	switch kindOf(name) {
	case Folder:
		return filesys.ConfirmedDir(name), "", nil
	case File:
		return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
	}
	return "", "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func (files) ReadFile(name string) ([]byte, error) {
	if kindOf(name) != File {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	inside, _ := Unmounted(name)
	return AskFile.Ask(inside)
}

// A build neither writes nor lists.

func (files) Create(string) (filesys.File, error)  { return nil, errors.ErrUnsupported }
func (files) Open(string) (filesys.File, error)    { return nil, errors.ErrUnsupported }
func (files) Mkdir(string) error                   { return errors.ErrUnsupported }
func (files) MkdirAll(string) error                { return errors.ErrUnsupported }
func (files) RemoveAll(string) error               { return errors.ErrUnsupported }
func (files) WriteFile(string, []byte) error       { return errors.ErrUnsupported }
func (files) ReadDir(string) ([]string, error)     { return nil, errors.ErrUnsupported }
func (files) Glob(string) ([]string, error)        { return nil, errors.ErrUnsupported }
func (files) Walk(string, filepath.WalkFunc) error { return errors.ErrUnsupported }
