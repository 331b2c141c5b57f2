package flux

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/flux/kinds"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

const system = "flux-system"

// The objects of flux bootstrap, less the addresses, which the tree does not know.
const bootstrapObjects = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {path: %q, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`

// serveKinds gives a cluster those of Flux's kinds that it lacks.
func serveKinds(start *cluster.Cluster) {
	for _, definition := range kinds.Definitions(start.Options()) {
		if start.CRD(definition.Defines()) == nil {
			// A tree that has its own copy replaces this one without a comparison.
			start.Put(cluster.Write{Object: cluster.Assumed(definition.Object), Definition: definition})
		}
	}
}

// Bootstrap implements platform.Controller. The entry may be a chart or a folder.
func (c *Controller) Bootstrap(ctx context.Context, env deploy.Env, entry platform.Entry) (platform.Unit, error) {
	serveKinds(env.Cluster)
	c.adoptExisting(env.Cluster)
	switch place := entry.Place; {
	case source.IsChartFolder(place.Path) || strings.HasSuffix(place.Path, ".tgz"):
		return chartEntry{place: place, settings: entry.Release.WithDefaults()}, nil
	case place.IsFolder():
		return c.bootstrapFolder(ctx, env, place)
	}
	return nil, nil
}

// bootstrapFolder leaves a cluster as flux bootstrap does, and returns the Kustomization that applies a folder of the tree.
func (c *Controller) bootstrapFolder(ctx context.Context, env deploy.Env, entry source.Place) (platform.Unit, error) {
	start := env.Cluster
	path, err := filepath.Rel(source.RealPath(c.settings.Root.Path), source.RealPath(entry.Path))
	if err != nil || !filepath.IsLocal(path) {
		return nil, fmt.Errorf("%s is not within the root, %s; set --root", entry, c.settings.Root)
	}
	path = filepath.ToSlash(path)
	text := &manifest.File{Name: entry.Name, Revision: entry.Revision, Text: fmt.Sprintf(bootstrapObjects, path)}
	made, _ := text.Objects() // They parse.
	repository, root := made[0], made[1]

	// The folder may define them itself.
	built := kustomize.Build(ctx, kustomize.Request{Source: artifact.FromTree(c.settings.Root, nil), Path: path})
	if built.Err != nil {
		return nil, built.Err
	}
	find := func(id cluster.ID, otherwise *manifest.Object) *manifest.Object {
		index := slices.IndexFunc(built.Objects, func(object *manifest.Object) bool { return start.Identify(object, "") == id })
		if index < 0 {
			return otherwise
		}
		return built.Objects[index]
	}
	rootID := start.Identify(root, "")
	unit, err := c.newKustomization(find(rootID, root), rootID)
	if err != nil {
		// Applying the folder reports what is wrong with its own.
		unit, _ = c.newKustomization(root, rootID)
	}
	unit.spec.Path = path
	unit.isEntry = true
	unit.isPlain = !slices.ContainsFunc(built.Objects, func(object *manifest.Object) bool {
		return c.Explains(object.GVK().Group)
	})
	sourceID := unit.source().id
	repository = find(sourceID, repository)
	c.adopt(sourceID, repository)
	start.EnsureNamespace(system)
	start.Store(&cluster.Object{ID: sourceID, Written: cluster.Assumed(repository)})
	return unit, nil
}
