package plain

import (
	"context"
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/source"
)

// Builder gives objects as a kustomization builds them. It is called from several goroutines.
type Builder interface {
	// Build gives what becomes of the request's object or, if that is nil, what the kustomization generates.
	Build(context.Context, BuildRequest) Built
}

// BuildRequest names an object as it is written, and a kustomization that includes its file.
type BuildRequest struct {
	Kustomization *source.Kustomization
	Object        *manifest.Object
	File          *source.File
	Reader        *source.Reader
}

// Built is what became of an object. With no field set, a patch has deleted it.
type Built struct {
	Objects []*manifest.Object
	Failure *BuildFailure
	// Result is what is wrong with the build as a whole. It has a failure if the build could not be tried.
	Result finding.Result
}

// BuildFailure says why a kustomization does not build.
type BuildFailure struct {
	Folder source.Place
	Reason string
}

// asApplied returns an object as it reaches the cluster, as far as that is known: once for each build that has it.
// A CRD is there once. The result tells of the builds that failed.
func (f Files) asApplied(
	ctx context.Context, env deploy.Env, object *manifest.Object, file *source.File,
) (copies []written, result finding.Result) {
	plain := written{object: object, file: file}
	if f.Builder == nil || len(file.Kustomizations) == 0 {
		return []written{plain}, result
	}
	build := func(k *source.Kustomization) Built {
		built := f.Builder.Build(ctx, BuildRequest{Kustomization: k, Object: object, File: file, Reader: env.Files})
		result.Failures = append(result.Failures, built.Result.Failures...)
		return built
	}
	if object.IsCRD() {
		for _, k := range file.Patchers(object) {
			switch built := build(k); {
			case built.Failure != nil:
				const format = "the kustomization in %s does not build, so CRDs are checked without its patches: %s"
				result.Note(finding.Unchecked, "", fmt.Sprintf(format, built.Failure.Folder, built.Failure.Reason))
			case len(built.Objects) > 0:
				// What has been applied excuses nothing any more.
				rest := *file
				rest.Kustomizations = file.Outside(k)
				return []written{{object: built.Objects[0], file: &rest}}, result
			}
		}
		return []written{plain}, result
	}
	roots := file.Roots()
	if _, isFragment := plain.isFragment(); isFragment || !f.Resources || object.IsApplication() || !isObject(object, file) {
		roots = nil
	}
	if len(roots) == 0 {
		return []written{plain}, result
	}
	for _, k := range roots {
		built := build(k)
		if built.Failure != nil {
			copies = append(copies, written{object: object, file: file, unbuiltBy: k})
		}
		for _, each := range built.Objects {
			copies = append(copies, written{object: each, file: file, builtFrom: object})
		}
	}
	return copies, result
}

// generated returns the objects that the kustomizations among the files make themselves, and what is wrong with their builds.
func (f Files) generated(ctx context.Context, env deploy.Env) (objects []written, result finding.Result) {
	if f.Builder == nil || !f.Resources {
		return nil, result
	}
	roots := slices.DeleteFunc(slices.Clone(f.Sources), func(file source.File) bool { return file.Root == nil })
	builds := parallel.Map(roots, func(file source.File) Built {
		return f.Builder.Build(ctx, BuildRequest{Kustomization: file.Root, File: &file, Reader: env.Files})
	})
	for i, built := range builds {
		result.Add(built.Result)
		for _, object := range built.Objects {
			objects = append(objects, written{object: object, file: &roots[i]})
		}
	}
	return objects, result
}

// unbuilt returns objects as their files have them.
func unbuilt(objects []*manifest.Object) []*manifest.Object {
	objects = slices.Clone(objects)
	for i, object := range objects {
		if object.Origin != nil {
			value, _ := object.Root.Get(object.Document.Value)
			entries, _ := value.(map[string]any)
			objects[i] = &manifest.Object{Value: entries, Document: object.Document, Root: object.Root}
		}
	}
	return objects
}
