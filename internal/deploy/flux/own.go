package flux

import (
	"slices"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source/resolver"
)

// ownSources says which sources stand for the tree.
type ownSources struct {
	// entry is the source that the entry comes from, with its ref if that is in git. entryPath is the entry's in it.
	entry     cluster.ID
	entryRef  remote.Repository
	entryPath string
	// isPlain is set if the entry has nothing to do with Flux, so that it is applied from the disk.
	isPlain bool
	// ids are the tree whatever they say, and addresses those of its repository.
	ids       []cluster.ID
	addresses []string
}

// adoptGiven takes the GitRepositories and OCIRepositories that a cluster starts with.
func (o *ownSources) adoptGiven(start *cluster.Cluster) {
	for _, kind := range []string{sourcev1.GitRepositoryKind, sourcev1.OCIRepositoryKind} {
		for _, source := range start.List(schema.GroupKind{Group: sourceGroup, Kind: kind}, "") {
			o.adopt(source.ID, source.Written)
		}
	}
}

func (o *ownSources) adopt(id cluster.ID, source *manifest.Object) {
	o.ids = append(o.ids, id)
	if url := urlOf(source); url != "" && !hasUnknown(source, manifest.Keys("spec"), "url") {
		o.addresses = append(o.addresses, resolver.Address(url))
	}
}

func (o *ownSources) hasAddressOf(source *manifest.Object) bool {
	return slices.Contains(o.addresses, resolver.Address(urlOf(source)))
}

// has reports whether a source is this repository, at any ref.
func (o *ownSources) has(source *cluster.Object) bool {
	return slices.Contains(o.ids, source.ID) || o.hasAddressOf(source.Written)
}

// isWorkingTree is true unless the source is pinned to another tag or commit than the entry's.
// A branch gets the change sooner or later.
func (o *ownSources) isWorkingTree(source *cluster.Object) bool {
	if slices.Contains(o.ids, source.ID) || source.ID.GroupKind.Kind != sourcev1.GitRepositoryKind {
		return o.has(source)
	}
	ref := repositoryOf(source.Written)
	return o.has(source) && (!ref.IsPinned() || ref.Ref == o.entryRef.Ref && ref.SemVer == o.entryRef.SemVer)
}
