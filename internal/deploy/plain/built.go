package plain

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// Builder gives a CRD with the patches of its kustomization. It is called from several goroutines.
type Builder interface {
	Build(ctx context.Context, crd *manifest.Object, file *source.File) Built
}

// Built is what became of a CRD. CRD and By are nil if no kustomization patches it, or none that does builds.
type Built struct {
	CRD *manifest.Object
	By  *source.Kustomization
	// Notes tell of the builds that failed.
	Notes []finding.Note
}

// asApplied returns an object as it reaches the cluster, as far as that is known. Only a CRD is built.
func (f Files) asApplied(ctx context.Context, object *manifest.Object, file *source.File) (written, []finding.Note) {
	if f.Builder == nil || len(file.Kustomizations) == 0 || !object.IsCRD() {
		return written{object: object, file: file}, nil
	}
	built := f.Builder.Build(ctx, object, file)
	if built.CRD == nil {
		return written{object: object, file: file}, built.Notes
	}
	// What has been applied excuses nothing any more.
	rest := *file
	rest.Kustomizations = file.Outside(built.By)
	return written{object: built.CRD, file: &rest}, built.Notes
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
