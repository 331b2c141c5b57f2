// Package cozystack is the platform.Controller for Cozystack's operator, which turns Packages and PackageSources
// into Flux's objects.
package cozystack

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/flux"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
)

const (
	systemNamespace = "cozy-system"
	rootTenant      = "tenant-root"
	valuesSecret    = "cozystack-values"
)

var (
	packageKind     = schema.GroupKind{Group: "cozystack.io", Kind: "Package"}
	sourceKind      = schema.GroupKind{Group: "cozystack.io", Kind: "PackageSource"}
	applicationKind = schema.GroupKind{Group: "cozystack.io", Kind: "ApplicationDefinition"}
)

// Controller is the operator for one deployment of one tree.
type Controller struct {
	flux *flux.Controller
	// components says which package and component each release that the operator makes is for.
	components sync.Map
}

// membership is a release's place in a package.
type membership struct{ pkg, component string }

// New returns an operator that hands its releases to Flux.
func New(fluxController *flux.Controller) *Controller {
	return &Controller{flux: fluxController}
}

// Bootstrap implements platform.Controller. The operator comes with the tree, and Flux applies the entry.
func (*Controller) Bootstrap(context.Context, *deploy.Env, platform.Entry) (platform.Unit, error) {
	return nil, nil
}

// Explains implements platform.Controller. Cozystack has other controllers too, which are not modelled.
func (*Controller) Explains(schema.GroupKind) bool {
	return false
}

// Terms implements platform.Controller.
func (*Controller) Terms() platform.Terms {
	return platform.Terms{}
}

// UnitOf implements platform.Controller. An object that does not decode is no unit; whoever applied it has a finding.
func (c *Controller) UnitOf(object *cluster.Object) platform.Unit {
	switch object.ID.GroupKind {
	case sourceKind:
		if source, err := readSource(object); err == nil {
			return source
		}
	case packageKind:
		if pkg, err := c.readPackage(object); err == nil {
			return pkg
		}
	}
	return nil
}

// HowToWait implements platform.Controller.
func (c *Controller) HowToWait(waiter, awaited platform.Unit) string {
	if from, isPackage := waiter.(*packageUnit); isPackage {
		if to, isPackage := awaited.(*packageUnit); isPackage {
			const advice = "add %s to the dependsOn of the variant %s of the PackageSource %s"
			return fmt.Sprintf(advice, to.name, from.variantName(), from.name)
		}
	}
	from, isMade := c.membershipOf(waiter)
	to, _ := c.membershipOf(awaited)
	if !isMade || from.pkg != to.pkg {
		return ""
	}
	const advice = "add %s to install.dependsOn of the component %s of the PackageSource %s"
	return fmt.Sprintf(advice, to.component, from.component, from.pkg)
}

func (c *Controller) membershipOf(unit platform.Unit) (membership, bool) {
	stored, found := c.components.Load(unit.ID())
	member, _ := stored.(membership)
	return member, found
}

// Later implements platform.Controller: it orders one of each application for the root tenant, with default values.
func (c *Controller) Later(final *cluster.Cluster) (units []platform.Unit) {
	for _, application := range final.List(applicationKind, "") {
		definition := application.Written
		chartRef, _ := manifest.Keys("spec", "release", "chartRef").Get(definition.Value)
		// A module of a tenant has no prefix, and must be named after itself.
		name := definition.Name()
		if prefix := definition.Text("spec", "release", "prefix"); prefix != "" {
			name = prefix + "example"
		}
		order := derive(definition, manifest.Keys("spec", "release", "chartRef"), "HelmRelease", rootTenant, name, map[string]any{
			"chartRef":   chartRef,
			"valuesFrom": valuesFrom(),
		})
		order = order.WithMark(manifest.Assumed, manifest.Keys("spec", "values"))
		if chartRef != nil {
			units = append(units, c.flux.NewRelease(order, rootTenant))
		}
	}
	return units
}

func valuesFrom() []any {
	return []any{map[string]any{"kind": "Secret", "name": valuesSecret}}
}

var apiVersions = map[string]string{
	"HelmRelease":       "helm.toolkit.fluxcd.io/v2",
	"ArtifactGenerator": "source.extensions.fluxcd.io/v1beta1",
}

// derive returns an object that the operator makes. Its findings stand at the entry of the object that it comes from.
func derive(from *manifest.Object, entry manifest.Path, kind, namespace, name string, spec map[string]any) *manifest.Object {
	owner := map[string]any{"apiVersion": from.APIVersion(), "kind": from.Kind(), "name": from.Name()}
	derived := &manifest.Object{
		Document: from.Document,
		Root:     slices.Concat(from.Root, entry),
		Value: map[string]any{
			"apiVersion": apiVersions[kind],
			"kind":       kind,
			"metadata":   map[string]any{"name": name, "namespace": namespace, "ownerReferences": []any{owner}},
			"spec":       spec,
		},
	}
	inherit(derived, from, nil)
	return derived
}

// judge returns what the API server says when the operator sends it an object, which is not yet stored.
func judge(env deploy.Env, derived *manifest.Object) []finding.Finding {
	live := env.Cluster.Get(env.Cluster.Identify(derived, ""))
	if live != nil && reflect.DeepEqual(live.Written.Value, derived.Value) {
		return nil // An upgrade leaves it as it is, and the install has judged it.
	}
	return deploy.Recall(env, deploy.InputsOf(nil, derived), func(env deploy.Env) deploy.Outcome {
		return deploy.Outcome{Result: finding.Result{Findings: send(env.Cluster, derived)}}
	}).Result.Findings
}

func send(c *cluster.Cluster, derived *manifest.Object) []finding.Finding {
	sent := *derived
	sent.Value = runtime.DeepCopyJSON(derived.Value)
	manifest.Keys("metadata", "ownerReferences").Delete(sent.Value) // The owner's uid is not known.
	// Its Go types leave out what is not set, as the server does with a null in a create.
	sender := rules.Sender{Method: profile.ClientSide, Reencodes: true}
	answer := c.Write(cluster.Write{Object: &sent, Sender: sender, Alone: true, DryRun: true})
	return slices.DeleteFunc(answer.Findings, func(found finding.Finding) bool { return !found.StopsDeployment() })
}

func artifactName(source, variant, component string) string {
	return strings.ReplaceAll(source+"-"+variant+"-"+component, ".", "-")
}

// inherit marks what the operator has copied into an object from the marked values at a path of another.
func inherit(derived, from *manifest.Object, path manifest.Path) {
	isOwn := func(manifest.Path) bool { return false }
	derived.Marks = append(derived.Marks, manifest.Inherit(derived.Value, from.Taints(path), isOwn)...)
}
