package flux

import (
	"context"
	"errors"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// generator is the unit of an ArtifactGenerator, which makes ExternalArtifacts out of parts of other sources.
type generator struct {
	controller *Controller
	object     *manifest.Object
	id         cluster.UnitID
	spec       generatorSpec
}

type generatorSpec struct {
	Sources   []struct{ Alias string }
	Artifacts []struct {
		Name string
		Copy []artifact.Copy
	}
}

func (c *Controller) newGenerator(object *manifest.Object, id cluster.ID) *generator {
	typed := decodeSound[struct{ Spec generatorSpec }](object.Value)
	return &generator{controller: c, object: object, id: id.Unit(), spec: typed.Spec}
}

func (g *generator) ID() cluster.UnitID {
	return g.id
}

func (*generator) Ties() platform.Ties {
	return platform.Ties{}
}

func (g *generator) Deploy(ctx context.Context, env deploy.Env) (outcome deploy.Outcome) {
	sources := map[string]*artifact.Artifact{}
	for i, source := range g.spec.Sources {
		ref := referenceAt(g.object, g.id.Namespace, manifest.Keys("spec", "sources").Index(i))
		files, without := g.controller.filesOf(ctx, ref, env)
		switch {
		case len(without.Needs) > 0:
			return without
		case files != nil:
			sources[source.Alias] = files.Artifact
		default:
			outcome.Add(without)
			outcome.Confine(deploy.Nothing)
		}
	}
	for i, output := range g.spec.Artifacts {
		// With a remote source among them, the artifact is there, and its files are not known.
		var files *artifact.Artifact
		var err error
		if len(sources) == len(g.spec.Sources) && !hasUnknown(g.object, manifest.Keys("spec", "artifacts").Index(i), "copy") {
			files, err = artifact.Generate(sources, output.Copy)
		}
		if err != nil && !errors.Is(err, errors.ErrUnsupported) {
			path := manifest.Keys("spec", "artifacts").Index(i).Key("name")
			message := "the artifact cannot be generated: " + err.Error()
			outcome.Result.Report(g.object.Finding(rules.NotProvided, path, message, "correct its copy entries"))
		}
		g.store(env.Cluster, output.Name, files)
	}
	return outcome
}

func (g *generator) store(c *cluster.Cluster, name string, files *artifact.Artifact) {
	external := *g.object
	external.Marks = nil
	external.Value = map[string]any{
		"apiVersion": sourceGroup + "/v1",
		"kind":       "ExternalArtifact",
		"metadata":   map[string]any{"name": name, "namespace": g.id.Namespace},
	}
	c.Put(cluster.Write{Object: &external, Origin: cluster.Origin{Unit: g.id}})
	g.controller.mutex.Lock()
	defer g.controller.mutex.Unlock()
	g.controller.generated[&external] = files
}

// Remove deletes no data: an artifact is only a copy.
func (*generator) Remove(*cluster.Cluster) []finding.Finding {
	return nil
}
