// Package patched gives a CRD as its kustomization builds it. kubebuilder's adds the conversion webhook that way.
// It is apart from plain so that the public packages, which take bytes, do not link kustomize.
package patched

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// builder runs each kustomization once, when the first CRD needs it.
type builder struct {
	builds map[*source.Kustomization]func() build
}

type build struct {
	// folder is what messages call the kustomization.
	folder source.Place
	output kustomize.Output
}

// NewBuilder returns the builder for the CRDs in some files.
func NewBuilder(files []source.File) plain.Builder {
	b := builder{builds: map[*source.Kustomization]func() build{}}
	names := sync.OnceValue(func() map[string]string { return namesOf(files) })
	for _, file := range files {
		for _, k := range file.Kustomizations {
			if b.builds[k] == nil {
				b.builds[k] = sync.OnceValue(func() build { return run(k, file, names()) })
			}
		}
	}
	return b
}

// namesOf maps real paths to what findings call them.
func namesOf(files []source.File) map[string]string {
	names := map[string]string{}
	for _, file := range files {
		if len(file.Kustomizations) > 0 {
			names[file.RealPath()] = file.Name
		}
	}
	return names
}

// run takes a file that the kustomization includes, from which it names those that are no inputs.
func run(k *source.Kustomization, included source.File, names map[string]string) build {
	placeOf := func(path string) source.Place {
		place := included.Neighbour(path)
		place.Name = cmp.Or(names[path], place.Name)
		return place
	}
	root := source.RepositoryRoot(k.RealFolder())
	folder := filepath.ToSlash(strings.TrimPrefix(k.RealFolder(), root))
	request := kustomize.Request{Source: artifact.FromFolder(root, placeOf), Path: folder}
	return build{folder: placeOf(k.RealFolder()), output: kustomize.Build(request)}
}

// Build implements plain.Builder.
func (b builder) Build(_ context.Context, crd *manifest.Object, file *source.File) (built plain.Built) {
	for _, k := range file.Patchers(crd) {
		result := b.builds[k]()
		if result.output.Failed {
			built.Notes = append(built.Notes, result.note())
			continue
		}
		// A patch may have deleted it.
		i := slices.IndexFunc(result.output.Objects, func(object *manifest.Object) bool { return isBuiltFrom(object, crd) })
		if i >= 0 {
			built.CRD = result.output.Objects[i]
			built.By = k
			break
		}
	}
	return built
}

func isBuiltFrom(built, crd *manifest.Object) bool {
	return built.IsCRD() && built.Document.Text == crd.Document.Text && slices.Equal(built.Root, crd.Root)
}

func (b build) note() finding.Note {
	var reason string
	if len(b.output.Remote) > 0 {
		reason = b.output.Remote[0] + " is remote, and is not fetched"
	} else {
		first := b.output.Findings[0]
		reason = fmt.Sprintf("%s:%d: %s", first.File, first.Line, first.Message)
	}
	message := fmt.Sprintf("the kustomization in %s does not build, so CRDs are checked without its patches: %s", b.folder, reason)
	return finding.Note{Kind: finding.Unchecked, Message: message}
}
