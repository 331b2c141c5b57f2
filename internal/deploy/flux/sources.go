package flux

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

var namePath = manifest.Keys("metadata", "name")

// reference is a sourceRef or a chartRef.
type reference struct {
	id      cluster.ID
	isKnown bool
	place   deploy.Placer
}

func referenceAt(object *manifest.Object, namespace string, path manifest.Path) reference {
	at := manifest.Spot{Object: object, Path: path}
	kind := schema.GroupKind{Group: sourceGroup, Kind: at.Key("kind").Text()}
	return reference{
		id:      cluster.ID{GroupKind: kind, Namespace: cmp.Or(at.Key("namespace").Text(), namespace), Name: at.Key("name").Text()},
		isKnown: isKnownReference(object, path) && !hasUnknown(object, path, "kind"),
		place:   deploy.At(object, path.Key("name")),
	}
}

// hasUnknown reports whether one of some keys beneath a path has an unknown value.
func hasUnknown(object *manifest.Object, path manifest.Path, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return object.IsMarked(manifest.Unknown, path.Key(key)) })
}

// get returns the source, or nil and the outcome of a unit that lacks it.
func (r reference) get(c *cluster.Cluster) (*cluster.Object, deploy.Outcome) {
	switch source := c.Get(r.id); {
	case !r.isKnown:
		return nil, deploy.Unchecked(deploy.UnknownInput, "the name of its source")
	case r.id.Name == "" || r.id.GroupKind.Kind == "":
		return nil, deploy.Refused() // Whoever applied it has reported that.
	case source == nil:
		return nil, r.waiting()
	default:
		return source, deploy.Outcome{}
	}
}

func (r reference) waiting() deploy.Outcome {
	return deploy.Blocked(deploy.Need{Object: r.id, Effect: deploy.WaitsForSource, Place: r.place})
}

// sourceFiles are those of a source.
type sourceFiles struct {
	*artifact.Artifact
	hidden []hiddenFolder
}

// hiddenFolder is a part of a source whose files are not known.
type hiddenFolder struct {
	path string
	gap  deploy.Gap
	// needs may lead to its files.
	needs []deploy.Need
}

// gapAt says why it is not known whether the source has a path, if that is so.
func (f *sourceFiles) gapAt(name string) (gap deploy.Gap, isHidden bool) {
	for _, folder := range f.hidden {
		if folder.path == "." || strings.HasPrefix(name+"/", folder.path+"/") || strings.HasPrefix(folder.path, name+"/") {
			return folder.gap, true
		}
	}
	return gap, false
}

// filesOf returns the files of a source. If they are not to be had, it returns nil and the unit's outcome.
func (c *Controller) filesOf(ctx context.Context, ref reference, env deploy.Env) (*sourceFiles, deploy.Outcome) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	files, without := c.gather(ctx, ref, env.Cluster, nil)
	if files != nil {
		files.Artifact = files.Through(env.Files)
	}
	return files, without
}

// gather takes the sources that include this one.
func (c *Controller) gather(
	ctx context.Context, ref reference, view *cluster.Cluster, including []cluster.ID,
) (*sourceFiles, deploy.Outcome) {
	object, without := ref.get(view)
	if object == nil {
		return nil, without
	}
	generated, isGenerated := c.generated[object.Written]
	switch {
	case generated != nil:
		return &sourceFiles{Artifact: generated}, deploy.Outcome{}
	case !isGenerated && object.Origin.Unit.Kind == generatorKind.Kind:
		return nil, ref.waiting() // This one is left from the old revision.
	case isGenerated || slices.Contains(including, ref.id):
		return nil, deploy.Unchecked(deploy.UnknownSource, ref.id.String())
	}
	folder, without := c.folderOf(ctx, object)
	if folder == nil {
		return nil, without
	}
	files := c.pack(ctx, *folder, object)
	if ref.id.GroupKind.Kind != sourcev1.GitRepositoryKind {
		return &files, deploy.Outcome{}
	}
	for i, include := range decodeSound[sourcev1.GitRepository](object.Written.Value).Spec.Include {
		other := referenceAt(object.Written, ref.id.Namespace, manifest.Keys("spec", "include").Index(i).Key("repository"))
		other.id.GroupKind = ref.id.GroupKind
		included, without := c.gather(ctx, other, view, append(including, ref.id))
		files.include(include, other.id, included, without)
	}
	return &files, deploy.Outcome{}
}

// include takes the files of another repository, or nil and why they are not to be had.
func (f *sourceFiles) include(include sourcev1.GitRepositoryInclude, id cluster.ID, other *sourceFiles, without deploy.Outcome) {
	hidden := hiddenFolder{path: path.Clean(include.GetToPath()), gap: deploy.Gap{Cause: deploy.UnknownSource, Subject: id.String()}}
	if other != nil {
		if joined, err := f.Mount(hidden.path, other.Artifact, include.GetFromPath()); err == nil {
			f.Artifact = joined
		}
		return // A unit that needs a path which is not there has that finding.
	}
	if hidden.needs = without.Needs; len(hidden.needs) == 0 {
		hidden.gap = without.Gaps[0]
	}
	f.hidden = append(slices.Clip(f.hidden), hidden)
}
