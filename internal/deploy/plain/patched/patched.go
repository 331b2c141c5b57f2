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
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
	"github.com/cozystack/crdgate/internal/suggest"
)

// builder runs each kustomization once, when the first object needs it.
type builder struct {
	// names maps real paths to what findings call them.
	names  func() map[string]string
	builds sync.Map
}

type build struct {
	// folder is what messages call the kustomization.
	folder source.Place
	output kustomize.Output
	// byInput has the objects under the document that each comes from.
	byInput map[input][]*manifest.Object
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
	once, _ := b.builds.LoadOrStore(request.Kustomization, sync.OnceValue(func() build { return b.run(ctx, request) }))
	result := once.(func() build)()
	output := result.output
	var built plain.Built
	switch {
	case output.Err != nil:
		built.Result.Fail(output.Err)
	case request.Object == nil:
		return result.ofKustomization()
	case output.Failed || finding.HasError(output.Findings) && request.Object.IsCRD():
		built.Failure = result.failure()
	default:
		built.Objects = slices.DeleteFunc(slices.Clone(result.byInput[inputOf(request.Object)]), func(object *manifest.Object) bool {
			return !slices.Equal(object.Root, request.Object.Root)
		})
		if len(built.Objects) == 0 && !output.IsComplete() {
			built.Failure = result.failure()
		}
	}
	return built
}

// input is the document that an object comes from.
type input struct{ file, text string }

func inputOf(object *manifest.Object) input {
	return input{object.FileName(), object.Document.Text}
}

// ofKustomization returns the generated objects, and what is wrong with the build or missing from it.
func (b build) ofKustomization() (built plain.Built) {
	built.Objects = slices.DeleteFunc(slices.Clone(b.output.Objects), func(object *manifest.Object) bool {
		return len(object.Root) == 0 || !strings.HasSuffix(object.Root[0].Key, "Generator")
	})
	switch {
	case b.output.UsesPlugins && !b.output.IsComplete():
		built.Result.Note(finding.Unchecked, b.folder.Name, "what its kustomization gets from charts or plugins, which are never run")
	case len(b.output.Remote) > 0:
		built.Result.Note(finding.Unchecked, b.folder.Name, "the objects of its remote bases")
		fallthrough
	default:
		built.Result.Report(b.output.Findings...)
	}
	return built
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
	result := build{folder: placeOf(folder), byInput: map[input][]*manifest.Object{}}
	result.output = kustomize.Build(ctx, kustomize.Request{
		Source: artifact.FromFolder(root, placeOf).Through(request.Reader),
		Path:   filepath.ToSlash(strings.TrimPrefix(folder, root)),
	})
	for _, object := range result.output.Objects {
		result.byInput[inputOf(object)] = append(result.byInput[inputOf(object)], object)
	}
	return result
}

func (b build) failure() *plain.BuildFailure {
	if len(b.output.Findings) == 0 {
		return &plain.BuildFailure{Folder: b.folder, Reason: suggest.List(b.output.Remote, 1) + " is remote, and is not fetched"}
	}
	first := b.output.Findings[0]
	return &plain.BuildFailure{Folder: b.folder, Reason: fmt.Sprintf("%s:%d: %s", first.File, first.Line, first.Message)}
}
