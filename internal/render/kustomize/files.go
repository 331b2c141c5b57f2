package kustomize

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/cozystack/crdgate/internal/source/artifact"
)

// mount is where kustomize sees the artifact. It is not the root, so that a path can lead out of it, to nothing.
const mount = string(filepath.Separator) + "flux-source"

// files is the read-only file system that kustomize sees: an artifact, if there is one, with some files laid over it.
type files struct {
	source  *artifact.Artifact
	overlay map[string][]byte
}

func mounted(name string) string {
	return filepath.Join(mount, filepath.FromSlash(name))
}

// unmounted returns the path in the artifact, and whether it is in there.
func unmounted(name string) (string, bool) {
	rest, isMounted := strings.CutPrefix(filepath.ToSlash(filepath.Clean(name))+"/", filepath.ToSlash(mount)+"/")
	return strings.TrimSuffix(rest, "/"), isMounted
}

func (f files) IsDir(name string) bool {
	inside, isInside := unmounted(name)
	return isInside && (inside == "" || f.source != nil && f.source.IsDir(inside))
}

func (f files) isFile(name string) bool {
	inside, isInside := unmounted(name)
	_, isOverlaid := f.overlay[inside]
	return isInside && (isOverlaid || f.source != nil && f.source.IsFile(inside))
}

func (f files) Exists(name string) bool {
	return f.IsDir(name) || f.isFile(name)
}

func (f files) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = filepath.Clean(name)
	switch {
	case f.IsDir(name):
		return filesys.ConfirmedDir(name), "", nil
	case f.isFile(name):
		return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
	}
	return "", "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func (f files) ReadFile(name string) ([]byte, error) {
	if !f.isFile(name) {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	inside, _ := unmounted(name)
	if data, isOverlaid := f.overlay[inside]; isOverlaid {
		return data, nil
	}
	file, err := f.source.Read(inside)
	return file.Data, err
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
