// Package patched gives an object as a kustomization builds it. kubebuilder's adds the conversion webhook of a CRD that way.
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
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// builder runs each kustomization once, when the first object needs it.
type builder struct {
	// names maps real paths to what findings call them.
	names  func() map[string]string
	builds sync.Map
}

type buildKey struct {
	kustomization *source.Kustomization
	withoutRemote bool
}

type build struct {
	// folder is what messages call the kustomization.
	folder source.Place
	output kustomize.Output
	// byInput has the objects under the text of the document that each comes from.
	byInput map[string][]*manifest.Object
}

// NewBuilder returns the builder for the objects in some files.
func NewBuilder(files []source.File) plain.Builder {
	return &builder{names: sync.OnceValue(func() map[string]string { return namesOf(files) })}
}

func namesOf(files []source.File) map[string]string {
	names := map[string]string{}
	for _, file := range files {
		if len(file.Kustomizations) > 0 {
			names[file.RealPath()] = file.Name
		}
	}
	return names
}

// Build implements plain.Builder.
func (b *builder) Build(ctx context.Context, request plain.BuildRequest) plain.Built {
	key := buildKey{request.Kustomization, request.WithoutRemote}
	once, _ := b.builds.LoadOrStore(key, sync.OnceValue(func() build { return b.run(ctx, request) }))
	result := once.(func() build)()
	switch {
	case result.output.Err != nil:
		return plain.Built{Err: result.output.Err}
	case result.output.Failed:
		return plain.Built{Failure: result.failure()}
	}
	written := request.Object
	for _, object := range result.byInput[written.Document.Text] {
		if slices.Equal(object.Root, written.Root) {
			return plain.Built{Object: object}
		}
	}
	return plain.Built{}
}

// run names the files that are no inputs by the way there from the request's.
func (b *builder) run(ctx context.Context, request plain.BuildRequest) build {
	placeOf := func(path string) source.Place {
		place := request.File.Neighbour(path)
		place.Name = cmp.Or(b.names()[path], place.Name)
		return place
	}
	folder := request.Kustomization.RealFolder()
	root := source.RepositoryRoot(folder)
	result := build{folder: placeOf(folder), byInput: map[string][]*manifest.Object{}}
	result.output = kustomize.Build(ctx, kustomize.Request{
		Source:        artifact.FromFolder(root, placeOf).Through(request.Reader),
		Path:          filepath.ToSlash(strings.TrimPrefix(folder, root)),
		WithoutRemote: request.WithoutRemote,
	})
	for _, object := range result.output.Objects {
		result.byInput[object.Document.Text] = append(result.byInput[object.Document.Text], object)
	}
	return result
}

func (b build) failure() *plain.BuildFailure {
	if len(b.output.Remote) > 0 {
		return &plain.BuildFailure{Folder: b.folder, Reason: b.output.Remote[0] + " is remote, and is not fetched"}
	}
	first := b.output.Findings[0]
	return &plain.BuildFailure{Folder: b.folder, Reason: fmt.Sprintf("%s:%d: %s", first.File, first.Line, first.Message)}
}
