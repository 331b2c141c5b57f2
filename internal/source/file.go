package source

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// File is one input, which can be read again and again.
type File struct {
	// Name is what findings call it.
	Name string
	// Revision is the git revision that it comes from, if any.
	Revision string
	// Bytes reads it.
	Bytes func() ([]byte, error)
	// Kustomizations are those that build on it, among the folders searched and those above it.
	Kustomizations []*Kustomization
	// Root is set if the file is a kustomization that no other one includes.
	Root *Kustomization

	// path is where it is on disk, if it is.
	path  string
	named bool
	size  int64
	// chart is the folder of the chart that it is part of, and kustomization that of one which patches with it.
	chart, kustomization string
	inTemplates          bool
	// irregular is set for a pipe or a device that a search came across.
	irregular bool
}

// FromBytes returns a source that is already in memory.
func FromBytes(name string, data []byte) File {
	return File{Name: name, named: true, size: int64(len(data)), Bytes: func() ([]byte, error) { return data, nil }}
}

func fromFile(path string, size int64, named bool) File {
	return File{Name: path, path: path, named: named, size: size, Bytes: func() ([]byte, error) {
		if size > manifest.MaxFileBytes {
			return nil, manifest.ErrFileTooLarge
		}
		return os.ReadFile(path)
	}}
}

// ErrIrregular says why a file that might never end is not read.
var ErrIrregular = errors.New("it is a pipe or a device, not a regular file")

func fromIrregular(path string) File {
	return File{Name: path, irregular: true, Bytes: func() ([]byte, error) { return nil, ErrIrregular }}
}

// CheckRegular refuses a file that exists, and could be read without end.
func CheckRegular(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil || info.IsDir():
		return nil //nolint:nilerr // Reading it says what is wrong.
	case !info.Mode().IsRegular():
		return Unreadable(path, ErrIrregular)
	case info.Size() > manifest.MaxFileBytes:
		return Unreadable(path, manifest.ErrFileTooLarge)
	}
	return nil
}

func fromStream(name string, open func() (io.ReadCloser, error)) File {
	return File{Name: name, named: true, Bytes: sync.OnceValues(func() ([]byte, error) {
		stream, err := open()
		if err != nil {
			return nil, err
		}
		defer stream.Close()
		return readUpToLimit(stream)
	})}
}

// readUpToLimit reads in pieces, so that refusing an endless stream takes no more memory than the limit.
func readUpToLimit(stream io.Reader) ([]byte, error) {
	const pieceSize = 1 << 20
	var pieces [][]byte
	for len(pieces) <= manifest.MaxFileBytes/pieceSize {
		piece := make([]byte, pieceSize)
		length, err := io.ReadFull(stream, piece)
		pieces = append(pieces, piece[:length])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return slices.Concat(pieces...), nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, manifest.ErrFileTooLarge
}

// Read returns the source's text.
func (s File) Read() (*manifest.File, error) {
	file, err := s.text()
	if err == nil {
		file.Revision = s.Revision
		file.Outside = s.OnDisk() && LeadsOutside(s.path)
	}
	return file, err
}

func (s File) text() (*manifest.File, error) {
	if !s.OnDisk() {
		data, err := s.Bytes()
		if err != nil {
			return nil, Unreadable(s.Name, err)
		}
		return manifest.NewFile(s.Name, data)
	}
	content, err := os.Open(s.path)
	if err != nil {
		return nil, Unreadable(s.Name, err)
	}
	defer func() { _ = content.Close() }() // It is only read.
	info, err := content.Stat()
	if err != nil {
		return nil, Unreadable(s.Name, err)
	}
	return manifest.ReadFile(s.Name, content, info.Size())
}

// skip says why a file is not a manifest by itself, if it is not.
func (s File) skip(file *manifest.File) (skip finding.Skip, skipped bool) {
	switch {
	case s.kustomization != "":
		command := "kubectl kustomize " + suggest.Argument(s.kustomization) + " | crdgate validate -"
		skip = finding.Skip{Reason: "a kustomize patch", Command: command}
	case s.chart != "" && strings.Contains(file.Text, "{{") && (s.inTemplates || !parses(file)):
		skip = finding.Skip{Reason: "a Helm template", Command: "crdgate chart " + suggest.Argument(s.chart), IsTemplate: true}
	default:
		return skip, false
	}
	skip.File, skip.MentionsCRD = s.Name, manifest.LooksLikeCRD(file.Text)
	return skip, true
}

func parses(file *manifest.File) bool {
	_, unreadable := file.Objects()
	return len(unreadable) == 0
}

// OnDisk reports whether the source is a regular file.
func (s File) OnDisk() bool {
	return s.path != ""
}

// IsPatch reports whether a kustomization names the source as a patch.
func (s File) IsPatch() bool {
	return s.kustomization != ""
}

// IsValues reports whether the source is named as a file of Helm values is.
func (s File) IsValues() bool {
	return strings.Contains(strings.ToLower(filepath.Base(s.Name)), "values")
}
