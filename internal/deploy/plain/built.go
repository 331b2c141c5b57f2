package plain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// Builder gives an object as a kustomization builds it. It is called from several goroutines.
type Builder interface {
	Build(context.Context, BuildRequest) Built
}

// BuildRequest names an object as it is written, and a kustomization that includes its file.
type BuildRequest struct {
	Kustomization *source.Kustomization
	Object        *manifest.Object
	File          *source.File
	Reader        *source.Reader
	// WithoutRemote leaves out the remote bases, for which the build would otherwise fail.
	WithoutRemote bool
}

// Built is what became of an object. With no field set, a patch has deleted it.
type Built struct {
	Object  *manifest.Object
	Failure *BuildFailure
	// Err is set if the build could not be tried.
	Err error
}

// BuildFailure says why a kustomization does not build.
type BuildFailure struct {
	Folder source.Place
	Reason string
}

// build runs one of the kustomizations over an object's file.
type build func(k *source.Kustomization, withoutRemote bool) Built

// asApplied returns an object as it reaches the cluster, as far as that is known. Only a CRD is built at once.
// The result tells of the builds that failed.
func (f Files) asApplied(
	ctx context.Context, env deploy.Env, object *manifest.Object, file *source.File,
) (w written, result finding.Result) {
	w = written{object: object, file: file}
	if f.Builder == nil || len(file.Kustomizations) == 0 {
		return w, result
	}
	run := func(k *source.Kustomization, withoutRemote bool) Built {
		request := BuildRequest{Kustomization: k, Object: object, File: file, Reader: env.Files, WithoutRemote: withoutRemote}
		return f.Builder.Build(ctx, request)
	}
	if !object.IsCRD() {
		w.build = run
		return w, result
	}
	for _, k := range file.Patchers(object) {
		switch built := run(k, false); {
		case built.Err != nil:
			result.Fail(built.Err)
		case built.Failure != nil:
			const format = "the kustomization in %s does not build, so CRDs are checked without its patches: %s"
			result.Note(finding.Unchecked, "", fmt.Sprintf(format, built.Failure.Folder, built.Failure.Reason))
		case built.Object != nil:
			// What has been applied excuses nothing any more.
			rest := *file
			rest.Kustomizations = file.Outside(k)
			return written{object: built.Object, file: &rest}, result
		}
	}
	return w, result
}

// fixedBy returns a kustomization that a finding of the object may not survive, or nil.
// judge gives the findings of a built object.
func (w written) fixedBy(found finding.Finding, judge func(*manifest.Object) []finding.Finding) *source.Kustomization {
	if !isValidation(found) || w.build == nil {
		return nil
	}
	builds := w.file.Builds()
	// An object that is patched is often finished only by the patches of a Flux Kustomization, which no build here has.
	if index := slices.IndexFunc(builds, func(k *source.Kustomization) bool { return k.Patches(w.object) }); index >= 0 {
		return builds[index]
	}
	isSame := func(other finding.Finding) bool {
		return other.Rule == found.Rule && (other.Field == found.Field || other.Path == found.Path)
	}
	isOfMetadata := strings.HasPrefix(found.Path, ".metadata") || strings.HasSuffix(found.Path, ".namespace")
	for _, k := range builds {
		if !k.EditsAll() && !isOfMetadata {
			continue
		}
		switch built := w.build(k, true); {
		case built.Object != nil && slices.ContainsFunc(judge(built.Object), isSame):
		case built.Failure != nil && !k.EditsAll() && !strings.HasSuffix(found.Path, ".namespace"):
		default:
			return k
		}
	}
	return nil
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
