package argo

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// Bootstrap implements platform.Controller. It takes an entry that holds an Application or a set, and nothing of Flux.
func (c *Controller) Bootstrap(ctx context.Context, env *deploy.Env, given platform.Entry) (platform.Unit, error) {
	c.setup = c.settings.Setup
	c.version = env.Profile.Argo
	unit := c.newEntry(given)
	objects := unit.peek(ctx, *env)
	if c.hasEntry = slices.ContainsFunc(objects, isUnit) && !slices.ContainsFunc(objects, isFluxObject); c.hasEntry {
		known := slices.Concat(objects, writtenIn(env.Cluster, ""))
		if c.setup == nil {
			c.setup = setupIn(Setup{namespace: namespaceIn(known), addresses: c.ownAddresses(ctx, known)}, known)
		}
		env.Cluster.EnsureNamespace(c.setup.namespace)
		installKinds(env.Cluster)
	}
	if c.setup != nil {
		c.chooseVersion(env.Profile.Argo)
	}
	if !c.hasEntry {
		return nil, nil
	}
	return unit, nil
}

func isFluxObject(object *manifest.Object) bool {
	return strings.Contains(object.GVK().Group, "fluxcd.")
}

// entry is the unit of what a person applies to start with: a file, a folder, a kustomization or a chart.
type entry struct {
	controller *Controller
	platform.Entry
	// root is a folder that holds it, at path.
	root source.Place
	path string
}

func (c *Controller) newEntry(given platform.Entry) *entry {
	e := &entry{controller: c, Entry: given, root: c.settings.Root}
	relative, err := filepath.Rel(source.RealPath(e.root.Path), source.RealPath(given.Place.Path))
	switch {
	case err == nil && filepath.IsLocal(relative):
		e.path = filepath.ToSlash(relative)
		c.entryPath = e.path
	case given.Place.IsFolder():
		e.root, e.path = given.Place, "."
	default:
		e.root, e.path = given.Place.Join(".."), filepath.Base(given.Place.Path)
	}
	return e
}

// peek returns the entry's objects if it may be for Argo CD. It spends little on one that is not.
func (e *entry) peek(ctx context.Context, env deploy.Env) []*manifest.Object {
	files := artifact.FromTree(e.root, artifact.Packing{})
	switch {
	case files.IsDir(path.Join(e.path, "flux-system")):
		return nil
	case hasKustomization(files, e.path):
		return kustomize.Build(ctx, kustomize.Request{Source: files, Path: e.path, Remote: e.controller.settings.Resolver.Base}).Objects
	case mentionsArgo(files, e.path):
		env.Files = &source.Reader{}
		return e.render(ctx, env).objects
	}
	return nil
}

// mentionsArgo looks at a file, or at those beneath a folder.
func mentionsArgo(files *artifact.Artifact, within string) bool {
	names := []string{"."}
	if files.IsDir(within) {
		names, _ = files.Paths(within) // Whoever takes the entry reports what cannot be read.
	}
	return slices.ContainsFunc(names, func(name string) bool {
		name = path.Join(within, name)
		if !isManifest(name) && path.Ext(name) != ".tpl" {
			return false
		}
		file, _ := files.Read(name)
		text, err := manifest.NewFile(name, file.Data)
		return err == nil && strings.Contains(text.Text, "argoproj")
	})
}

func (e *entry) ID() cluster.UnitID {
	return cluster.UnitID{Kind: "Bootstrap", Name: "entry", ClusterScoped: true}
}

func (e *entry) Ties() platform.Ties {
	return platform.Ties{Place: e.place, IsFolder: true, HandsOver: true, RaceHint: "let an Application apply this, with retries"}
}

func (e *entry) place(rule finding.Rule, message, hint string) finding.Finding {
	return rule.InFile(e.Place.Name, message, hint)
}

func (e *entry) render(ctx context.Context, env deploy.Env) rendered {
	c := e.controller
	files := c.checkout(ctx, e.root, true).Through(env.Files)
	switch {
	case files.IsFile(e.path):
		return readManifests(files, []string{e.path})
	case hasKustomization(files, e.path):
		return c.build(ctx, env, files, e.path, &kustomize.Argo{})
	case files.IsFile(path.Join(e.path, "Chart.yaml")):
		packed, without := c.packer(files, env).Chart(e.path, e.place)
		if packed == nil {
			return rendered{Outcome: without}
		}
		settings := e.Release
		settings.Namespace = cmp.Or(settings.Namespace, defaultNamespace)
		settings = settings.WithDefaults()
		return c.template(ctx, env, chart{
			place: files.PlaceOf(e.path), files: packed, release: settings.Name, namespace: settings.Namespace, values: settings.Values,
		})
	}
	// The folders beneath one with Applications are likely to be what those deploy.
	top := readDirectory(files, e.path, directory{})
	if !slices.ContainsFunc(top.objects, isUnit) {
		return readDirectory(files, e.path, directory{recurse: true})
	}
	for _, name := range files.Names(e.path) {
		if name = path.Join(e.path, name); files.IsDir(name) && mentionsArgo(files, name) {
			const reason = "a folder beneath the entry, which is checked only as far as an Application names it"
			top.Result.Skip(finding.Skip{File: files.PlaceOf(name).Name, Reason: reason})
		}
	}
	return top
}

func (e *entry) Deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	made := e.render(ctx, env)
	s := &syncer{
		controller: e.controller, unit: e.ID(), cluster: env.Cluster, outcome: made.Outcome,
		namespace: cmp.Or(e.Release.Namespace, e.controller.setup.namespace), server: homeServer,
		effect: deploy.FailsAndRetries, isByHand: true,
	}
	s.apply(ctx, made.objects)
	if len(made.Gaps) == 0 {
		// An Application that has left the entry is deleted sooner or later, by hand or by one that is not in the tree.
		s.prune(e.ID().String()+" no longer has it", func(live *cluster.Object) bool { return !isUnit(live.Written) })
	}
	return s.outcome
}

func (*entry) Remove(*cluster.Cluster) []finding.Finding {
	return nil
}
