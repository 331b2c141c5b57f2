package flux

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/source/resolver"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

const system = "flux-system"

// syncObjects are those that flux bootstrap or a FluxInstance makes. It takes the kind of the source, the name, the
// namespace, the URL and the path.
const syncObjects = `apiVersion: source.toolkit.fluxcd.io/v1
kind: %[1]q
metadata: {name: %[2]q, namespace: %[3]q}
spec: {url: %[4]q}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %[2]q, namespace: %[3]q}
spec: {path: %[5]q, prune: true, sourceRef: {kind: %[1]q, name: %[2]q}}
`

var instanceKind = schema.GroupKind{Group: operatorGroup, Kind: "FluxInstance"}

// Bootstrap implements platform.Controller. The entry may be a chart or a folder.
func (c *Controller) Bootstrap(ctx context.Context, env *deploy.Env, entry platform.Entry) (platform.Unit, error) {
	for _, url := range c.worktrees.Of(ctx, c.settings.Root).Remotes {
		c.own.addresses = append(c.own.addresses, resolver.Address(url))
	}
	var given []*manifest.Object
	for _, object := range env.Cluster.All() {
		given = append(given, object.Written)
	}
	switch place := entry.Place; {
	case entry.IsTaken:
		// Flux is there only if a unit installs it.
		c.own.isPlain = true
		c.profile = env.Profile.Flux
		if c.settings.Setup != nil {
			c.install(ctx, env, given)
		}
	case source.IsChartFolder(place.Path) || strings.HasSuffix(place.Path, ".tgz"):
		c.own.adoptGiven(env.Cluster)
		c.install(ctx, env, given)
		return chartEntry{place: place, settings: entry.Release.WithDefaults()}, nil
	case place.IsFolder():
		return c.bootstrapFolder(ctx, env, place, given)
	}
	return nil, nil
}

func firstOfKind(objects []*manifest.Object, kind schema.GroupKind) *manifest.Object {
	for _, object := range objects {
		if object.GVK().GroupKind() == kind {
			return object
		}
	}
	return nil
}

// bootstrapFolder returns the Kustomization that applies a folder of the tree, and gives the cluster its source.
func (c *Controller) bootstrapFolder(
	ctx context.Context, env *deploy.Env, entry source.Place, given []*manifest.Object,
) (platform.Unit, error) {
	start := env.Cluster
	relative, err := filepath.Rel(source.RealPath(c.settings.Root.Path), source.RealPath(entry.Path))
	if err != nil || !filepath.IsLocal(relative) {
		return nil, fmt.Errorf("%s is not within the root, %s; set --root", entry, c.settings.Root)
	}
	c.own.entryPath = filepath.ToSlash(relative)
	files := artifact.FromTree(c.settings.Root, artifact.Packing{})
	built := kustomize.Build(ctx, kustomize.Request{Source: files, Path: c.own.entryPath, Remote: c.settings.Resolver.Base})
	if built.Err != nil {
		return nil, built.Err
	}
	known := slices.Concat(built.Objects, given)
	c.install(ctx, env, known)
	isOwn := func(object *manifest.Object) bool { return c.Explains(object.GVK().GroupKind()) }
	c.own.isPlain = !slices.ContainsFunc(built.Objects, isOwn)

	instance := firstOfKind(known, instanceKind)
	repository, root := c.syncOf(ctx, entry, instance)
	isInvented := instance == nil || instance.Text("spec", "sync", "url") == ""
	if own := c.findRoot(start, known, start.Identify(root, "")); own != nil {
		root = own
	} else if isInvented {
		c.own.adoptGiven(start)
	}
	unit := c.newKustomization(root, start.Identify(root, ""))
	unit.spec.Path = c.own.entryPath
	unit.isEntry = true
	c.own.entry = unit.source().id
	repository = cmp.Or(find(start, known, c.own.entry), repository)
	c.own.adopt(c.own.entry, repository)
	c.own.entryRef = repositoryOf(repository)
	start.EnsureNamespace(system)
	start.EnsureNamespace(cmp.Or(unit.id.Namespace, system))
	start.Store(&cluster.Object{ID: c.own.entry, Written: cluster.Assumed(repository)})
	return unit, nil
}

func find(start *cluster.Cluster, objects []*manifest.Object, id cluster.ID) *manifest.Object {
	for _, object := range objects {
		if start.Identify(object, "") == id {
			return object
		}
	}
	return nil
}

// syncOf returns the source and the Kustomization that a FluxInstance makes or, for nil, that flux bootstrap does.
func (c *Controller) syncOf(
	ctx context.Context, entry source.Place, instance *manifest.Object,
) (repository, root *manifest.Object) {
	spec := manifest.Spot{Object: instance}.Key("spec")
	sync := spec.Key("sync")
	namespace := cmp.Or(manifest.Spot{Object: instance}.Key("metadata", "namespace").Text(), system)
	kind, name := cmp.Or(sync.Key("kind").Text(), sourcev1.GitRepositoryKind), cmp.Or(sync.Key("name").Text(), namespace)
	text := fmt.Sprintf(syncObjects, kind, name, namespace, sync.Key("url").Text(), c.own.entryPath)
	made, _ := (&manifest.File{Name: entry.Name, Revision: entry.Revision, Text: text}).Objects() // They parse.
	// Most of the patches are for Flux's own objects, which are not here. If that fails, it leaves these as they were.
	patched, _ := kustomize.Patch(ctx, made, spec.Key("kustomize"))
	if len(patched) != len(made) || slices.Contains(patched, nil) {
		patched = made
	}
	return patched[0], patched[1]
}

// findRoot returns the Kustomization that has the usual name, or else one that applies the entry, or nil.
func (c *Controller) findRoot(start *cluster.Cluster, objects []*manifest.Object, usual cluster.ID) *manifest.Object {
	if root := find(start, objects, usual); root != nil && root.Text("spec", "sourceRef", "name") != "" {
		return root
	}
	for _, object := range objects {
		if object.GVK().GroupKind() != kustomizationKind || path.Join(".", object.Text("spec", "path")) != c.own.entryPath {
			continue
		}
		k := c.newKustomization(object, start.Identify(object, ""))
		if k.spec.KubeConfig == nil && k.source().id.Name != "" && c.mayBeOwn(find(start, objects, k.source().id)) {
			return object
		}
	}
	return nil
}

// mayBeOwn takes the source, or nil, of a Kustomization whose path is the entry's. At the top, any repository has that path.
func (c *Controller) mayBeOwn(repository *manifest.Object) bool {
	if c.own.entryPath != "." || repository == nil || c.own.hasAddressOf(repository) {
		return true
	}
	return len(c.own.addresses) == 0 && repository.Kind() == sourcev1.GitRepositoryKind && !repositoryOf(repository).IsPinned()
}
