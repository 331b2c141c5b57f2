// Package flux is the platform.Controller for Flux: its Kustomizations, HelmReleases and ArtifactGenerators.
package flux

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

const sourceGroup = "source.toolkit.fluxcd.io"

// The kinds that are units.
var (
	kustomizationKind = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	helmReleaseKind   = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	generatorKind     = schema.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
)

// Settings are what Flux is told besides its objects.
type Settings struct {
	// Root is where the tree's own source starts.
	Root source.Place
	// Charts holds the remote charts that have been fetched.
	Charts remote.Store
}

// Controller is Flux for one deployment of one tree. Its units may be deployed from several goroutines.
type Controller struct {
	settings Settings
	// own are the sources that stand for the tree, and ownURLs their addresses. They are set before any unit is deployed.
	own     []cluster.ID
	ownURLs []string

	mutex sync.Mutex
	// trees holds the tree's artifact for each spec.ignore, and generated that of each ExternalArtifact.
	trees     map[string]*artifact.Artifact
	generated map[*manifest.Object]*artifact.Artifact
	missing   []remote.Chart
}

// New returns a controller that knows no source yet. Bootstrap tells it which stand for the tree.
func New(settings Settings) *Controller {
	return &Controller{
		settings:  settings,
		trees:     map[string]*artifact.Artifact{},
		generated: map[*manifest.Object]*artifact.Artifact{},
	}
}

// UnitOf implements platform.Controller. An object that does not decode is no unit; whoever applied it has a finding.
func (c *Controller) UnitOf(object *cluster.Object) platform.Unit {
	var unit platform.Unit
	var err error
	switch object.ID.GroupKind {
	case kustomizationKind:
		unit, err = c.newKustomization(object.Written, object.ID)
	case helmReleaseKind:
		unit, err = c.NewRelease(object.Written, object.ID.Namespace)
	case generatorKind:
		unit, err = c.newGenerator(object.Written, object.ID)
	}
	if err != nil {
		return nil
	}
	return unit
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

// Later implements platform.Controller.
func (*Controller) Later(*cluster.Cluster) []platform.Unit {
	return nil
}

// Explains implements platform.Controller.
func (*Controller) Explains(group string) bool {
	return strings.HasSuffix(group, ".fluxcd.io")
}

// Terms implements platform.Controller.
func (*Controller) Terms() platform.Terms {
	return platform.Terms{
		AwaitAll:        "wait: true",
		AwaitOne:        "healthChecks",
		CreateNamespace: "install.createNamespace on a HelmRelease",
	}
}

// Missing returns the remote charts that were needed and have not been fetched, sorted.
func (c *Controller) Missing() []remote.Chart {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	slices.SortFunc(c.missing, func(a, b remote.Chart) int { return strings.Compare(a.String(), b.String()) })
	return slices.Compact(slices.Clone(c.missing))
}

// Decode reads an object into its Go type.
func Decode[T any](value map[string]any) (typed T, err error) {
	text, err := json.Marshal(value)
	if err != nil {
		return typed, err
	}
	err = json.Unmarshal(text, &typed)
	return typed, err
}

func unitID(object cluster.ID) cluster.UnitID {
	return cluster.UnitID{Kind: object.GroupKind.Kind, Namespace: object.Namespace, Name: object.Name}
}

// dependenciesOf reads spec.dependsOn, whose entries are of the object's own kind.
func dependenciesOf(object *manifest.Object, namespace string) (dependencies []platform.Dependency) {
	for _, path := range manifest.Keys("spec", "dependsOn").Children(object.Value) {
		entry, _ := path.Get(object.Value)
		fields, _ := entry.(map[string]any)
		name, _ := fields["name"].(string)
		written, _ := fields["namespace"].(string)
		if object.IsMarked(manifest.Unknown, path.Key("name")) || object.IsMarked(manifest.Unknown, path.Key("namespace")) {
			continue
		}
		dependencies = append(dependencies, platform.Dependency{
			Unit:  cluster.UnitID{Kind: object.Kind(), Namespace: cmp.Or(written, namespace), Name: name},
			Place: deploy.At(object, path.Key("name")),
		})
	}
	return dependencies
}
