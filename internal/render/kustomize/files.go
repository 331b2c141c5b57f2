package kustomize

import (
	"io/fs"
	"strings"

	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// files are those that a build sees: an artifact, if there is one, with some files laid over it.
// Their paths are clean, and start at its root.
type files struct {
	source  *artifact.Artifact
	overlay map[string][]byte
}

func (f files) kindOf(name string) worker.EntryKind {
	_, isOverlaid := f.overlay[name]
	switch {
	case name == "" || name == ".":
		return worker.Folder
	case isOverlaid:
		return worker.File
	case f.source == nil || strings.HasPrefix(name+"/", "../"):
		return worker.Absent
	case f.source.IsFile(name):
		return worker.File
	case f.source.IsDir(name):
		return worker.Folder
	}
	return worker.Absent
}

func (f files) isFile(name string) bool {
	return f.kindOf(name) == worker.File
}

func (f files) isFolder(name string) bool {
	return f.kindOf(name) == worker.Folder
}

func (f files) read(name string) ([]byte, error) {
	if data, isOverlaid := f.overlay[name]; isOverlaid {
		return data, nil
	}
	if !f.isFile(name) {
		return nil, fs.ErrNotExist
	}
	file, err := f.source.Read(name)
	return file.Data, err
}

// answers are for the worker.
func (f files) answers() []sandbox.Answer {
	kindOf := func(name string) (worker.EntryKind, error) { return f.kindOf(name), nil }
	return []sandbox.Answer{worker.AskKind.AnsweredBy(kindOf), worker.AskFile.AnsweredBy(f.read)}
}
