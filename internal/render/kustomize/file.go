package kustomize

import (
	"path"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// file is a YAML file that a build reads.
type file struct {
	// path is that in the source.
	path       string
	place      source.Place
	data       []byte
	documents  []*manifest.Decoded
	objects    []*manifest.Object
	unreadable []*manifest.Error
	// isListed is set if a kustomization names it as a resource, and not only Flux's generated one.
	isListed bool
}

// top returns the spot of the file's first object, if it has one.
func (f *file) top() manifest.Spot {
	if len(f.objects) == 0 {
		return manifest.Spot{}
	}
	return manifest.Spot{Object: f.objects[0]}
}

func (s *survey) read(name string) *file {
	name = path.Clean(name)
	if known := s.cache[name]; known != nil {
		return known
	}
	found, err := s.files.source.Read(name)
	f := &file{path: name, place: found.Place, data: found.Data}
	s.cache[name] = f
	var text *manifest.File
	if err == nil {
		text, err = manifest.NewFile(found.Place.Name, found.Data)
	}
	if err != nil {
		s.refusals = append(s.refusals, s.atPath(err.Error(), "make the file readable").Because(name))
		return f
	}
	text.Revision = found.Place.Revision
	f.documents, f.unreadable = decodeAll(text.Documents())
	for _, document := range f.documents {
		f.objects = append(f.objects, document.Objects()...)
	}
	for _, unreadable := range f.unreadable {
		// kustomize has no limits of its own.
		if unreadable.PastLimit {
			s.refusals = append(s.refusals, unreadable.Finding())
		}
	}
	return f
}

func decodeAll(documents []*manifest.Document) (decoded []*manifest.Decoded, unreadable []*manifest.Error) {
	for _, document := range documents {
		if value, err := document.Decode(); err != nil {
			unreadable = append(unreadable, err)
		} else if value.Value != nil {
			decoded = append(decoded, value)
		}
	}
	return decoded, unreadable
}

// decodeText decodes YAML that is in a string, with lines that are no file's.
func decodeText(text string) ([]*manifest.Decoded, []*manifest.Error) {
	return decodeAll((&manifest.File{Text: text}).Documents())
}
