// Package flux is the platform.Controller for Flux: its Kustomizations, HelmReleases and ArtifactGenerators, and the
// ResourceSets of Flux Operator.
package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
	"github.com/cozystack/crdgate/internal/source/resolver"
	"github.com/cozystack/crdgate/internal/source/revision"
)

const (
	sourceGroup   = "source.toolkit.fluxcd.io"
	operatorGroup = "fluxcd.controlplane.io"
)

// The kinds that are units.
var (
	kustomizationKind = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	helmReleaseKind   = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	generatorKind     = schema.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
	resourceSetKind   = schema.GroupKind{Group: operatorGroup, Kind: "ResourceSet"}
)

// Settings are what Flux is told besides its objects.
type Settings struct {
	// Root is where the tree's own source starts.
	Root source.Place
	// Resolver leads to all other sources.
	Resolver resolver.Resolver
	// Setup, if set, is taken in the place of what the entry says of Flux.
	Setup *Setup
}

// Controller is Flux for one deployment of one tree. Its units may be deployed from several goroutines.
type Controller struct {
	settings Settings
	// These are set before any unit is deployed. setup is nil if nothing shows it.
	own     ownSources
	setup   *Setup
	profile profile.Flux
	release finding.Release

	// composed holds the values that each set of sources gives, by its digest.
	composed sync.Map

	mutex sync.Mutex
	// packed holds the artifact of each folder under each source's rules, and generated that of each ExternalArtifact.
	packed    map[packing]sourceFiles
	generated map[*manifest.Object]*artifact.Artifact
	worktrees revision.Worktrees
}

// New returns a controller that knows no source yet. Bootstrap tells it which stand for the tree. Close it after use.
func New(settings Settings) *Controller {
	return &Controller{
		settings:  settings,
		packed:    map[packing]sourceFiles{},
		generated: map[*manifest.Object]*artifact.Artifact{},
		worktrees: revision.Worktrees{},
	}
}

// ShareSources spares it listing the folders that a finished deployment of the same tree has.
func (c *Controller) ShareSources(finished *Controller) {
	c.packed = finished.packed
}

// Close removes the copies that it has made of other refs.
func (c *Controller) Close() error {
	return c.worktrees.Close()
}

// UnitOf implements platform.Controller.
func (c *Controller) UnitOf(object *cluster.Object) platform.Unit {
	switch object.ID.GroupKind {
	case kustomizationKind:
		return c.newKustomization(object.Written, object.ID)
	case helmReleaseKind:
		return c.NewRelease(object.Written, object.ID.Namespace)
	case generatorKind:
		return c.newGenerator(object.Written, object.ID)
	case resourceSetKind:
		return newResourceSet(object.Written, object.ID)
	}
	return nil
}

// HowToWait implements platform.Controller.
func (c *Controller) HowToWait(waiter, awaited platform.Unit) string {
	from, to := waiter.ID(), awaited.ID()
	canDepend := from.Kind == kustomizationKind.Kind || from.Kind == helmReleaseKind.Kind
	release, isRelease := waiter.(*HelmRelease)
	if !canDepend || from.Kind != to.Kind || isRelease && release.IsGenerated() {
		return ""
	}
	reference := "name: " + to.Name
	if from.Namespace != to.Namespace {
		reference += ", namespace: " + to.Namespace
	}
	return fmt.Sprintf("give %s the line dependsOn: [{%s}]", from, reference)
}

// Review implements platform.Controller.
func (c *Controller) Review(final *cluster.Cluster) []finding.Finding {
	return slices.Concat(c.findUnfilled(final), c.checkAccounts(final), c.checkComponents(final),
		checkSources(final), checkNames(final))
}

// Later implements platform.Controller.
func (*Controller) Later(*cluster.Cluster) []platform.Unit {
	return nil
}

// Explains implements platform.Controller.
func (*Controller) Explains(kind schema.GroupKind) bool {
	return isFluxGroup(kind.Group) || kind.Group == operatorGroup
}

func isFluxGroup(group string) bool {
	return strings.HasSuffix(group, ".toolkit.fluxcd.io") || group == generatorKind.Group
}

// Terms implements platform.Controller.
func (*Controller) Terms() platform.Terms {
	return platform.Terms{
		AwaitAll:        "wait: true",
		AwaitOne:        "healthChecks",
		CreateNamespace: "install.createNamespace on a HelmRelease",
	}
}

// dependenciesOf reads spec.dependsOn, whose entries are of the object's own kind.
func dependenciesOf(object *manifest.Object, namespace string) (dependencies []platform.Dependency) {
	for _, path := range manifest.Keys("spec", "dependsOn").Children(object.Value) {
		entry, _ := path.Get(object.Value)
		fields, _ := entry.(map[string]any)
		name, _ := fields["name"].(string)
		written, _ := fields["namespace"].(string)
		if !isKnownReference(object, path) {
			continue
		}
		id := cluster.ID{GroupKind: object.GVK().GroupKind(), Namespace: cmp.Or(written, namespace), Name: name}
		dependencies = append(dependencies, platform.Dependency{
			Unit:   id.Unit(),
			Object: id,
			Place:  deploy.At(object, path.Key("name")),
		})
	}
	return dependencies
}
