package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
)

// HelmRelease is the unit of a HelmRelease.
type HelmRelease struct {
	controller *Controller
	object     *manifest.Object
	typed      helmv2.HelmRelease
}

// NewRelease returns the unit of a HelmRelease in a namespace.
func (c *Controller) NewRelease(object *manifest.Object, namespace string) *HelmRelease {
	typed := decodeSound[helmv2.HelmRelease](object.Value)
	typed.Namespace = namespace
	return &HelmRelease{controller: c, object: object, typed: typed}
}

// ID implements deploy.Unit.
func (r *HelmRelease) ID() cluster.UnitID {
	return cluster.UnitID{Kind: helmReleaseKind.Kind, Namespace: r.typed.Namespace, Name: r.typed.Name}
}

// IsGenerated reports whether a controller makes the HelmRelease, so that nobody edits it.
func (r *HelmRelease) IsGenerated() bool {
	return len(r.typed.OwnerReferences) > 0
}

// Ties implements platform.Unit.
func (r *HelmRelease) Ties() platform.Ties {
	return platform.Ties{
		Place:     deploy.At(r.object, namePath),
		DependsOn: dependenciesOf(r.object, r.typed.Namespace),
		Awaits:    func(cluster.UnitID) bool { return !r.typed.GetInstall().DisableWait },
		Suspended: r.typed.Spec.Suspend,
		// The CRDs that a release does not track are those of crds/.
		AppliesFirst: func(object *cluster.Object) bool { return object.Definition != nil && !object.Origin.Tracked },
	}
}

// releaseName is shortened as in internal/release/name.go of helm-controller v1.6.
func (r *HelmRelease) releaseName() string {
	const longest, hashLength = 53, 12
	name := r.typed.GetReleaseName()
	if len(name) <= longest {
		return name
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	return name[:longest-hashLength-1] + "-" + hash[:hashLength]
}

// Deploy implements deploy.Unit.
func (r *HelmRelease) Deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	chart, outcome := r.findChart(ctx, env)
	values, ofValues := r.composeValues(ctx, env.Cluster)
	isElsewhere := r.typed.Spec.KubeConfig != nil
	switch {
	case chart == nil || values.Given == nil:
		if !isElsewhere {
			outcome.Needs = append(outcome.Needs, r.prepareUnseen(env.Cluster)...)
		}
		// With no chart, its values are not asked about.
		ofValues.Gaps = slices.DeleteFunc(ofValues.Gaps, func(gap deploy.Gap) bool { return gap.Extent == deploy.SomeValues })
	case isElsewhere:
		outcome.Add(r.installElsewhere(ctx, env, chart, values))
	default:
		ofChart := outcome
		outcome = r.reconcile(ctx, env, chart, values)
		outcome.Add(ofChart)
		outcome.Needs = append(outcome.Needs, r.storageNeeds(env.Cluster)...)
	}
	if outcome.GaveNothing() {
		blockOn(ofValues.Needs)
	}
	outcome.Add(ofValues)
	outcome.Result.Report(r.refusals(env.Profile.Flux.Releases)...)
	outcome.Confine(r.scope)
	return outcome
}

func (r *HelmRelease) refusals(lockdown profile.Lockdown) []finding.Finding {
	path := manifest.Keys("spec", "chart", "spec", "sourceRef")
	if r.typed.HasChartRef() {
		path = manifest.Keys("spec", "chartRef")
	}
	findings := refusals(r.object, r.typed.Namespace, referenceAt(r.object, r.typed.Namespace, path), lockdown)
	path = manifest.Keys("spec", "releaseName")
	isNamed := r.typed.Spec.ReleaseName != "" && !r.object.IsMarked(manifest.Unknown, path)
	if isNamed && (release.Settings{Name: r.releaseName()}).Check() != nil {
		const hint = "use lower-case letters, digits, dashes and dots"
		findings = append(findings, r.object.Finding(rules.UnitRefused, path, "Helm refuses this name for a release", hint))
	}
	return findings
}

// prepareUnseen does what is known of a release whose objects are not: it makes its namespace, or needs it.
func (r *HelmRelease) prepareUnseen(c *cluster.Cluster) []deploy.Need {
	path := manifest.Keys("spec", "targetNamespace")
	id := cluster.ID{GroupKind: cluster.NamespaceKind, Name: r.typed.Spec.TargetNamespace}
	switch {
	case id.Name == "" || r.object.IsMarked(manifest.Unknown, path):
	case r.typed.GetInstall().CreateNamespace:
		c.EnsureNamespace(id.Name)
	case c.Get(id) == nil:
		// The chart may have the Namespace itself, so a race is not known to stall it.
		return []deploy.Need{{Object: id, Effect: deploy.FailsAndRetries, Place: deploy.At(r.object, path)}}
	}
	return nil
}

// scope is what a chart that was not rendered may have. Charts keep to their namespace, and to what their values name.
func (r *HelmRelease) scope(id cluster.ID) deploy.Chance {
	namespace := r.typed.GetReleaseNamespace()
	isOrdinary := id.GroupKind != cluster.NamespaceKind && !r.controller.Explains(id.GroupKind)
	switch {
	case r.typed.Spec.KubeConfig != nil:
		return deploy.Impossible
	case r.object.Mentions(id.Name, "spec", "values"),
		id == cluster.ID{GroupKind: cluster.NamespaceKind, Name: namespace},
		isOrdinary && (id.Namespace == "" || id.Namespace == namespace):
		return deploy.Plausible
	}
	return deploy.Unlikely
}

// storageNeeds asks for the namespace of Helm's record. Without it nothing is stored, so the install is tried again.
func (r *HelmRelease) storageNeeds(c *cluster.Cluster) []deploy.Need {
	id := cluster.ID{GroupKind: cluster.NamespaceKind, Name: r.typed.Spec.StorageNamespace}
	if id.Name == "" || strings.Contains(id.Name, manifest.StandIn) || c.Get(id) != nil {
		return nil
	}
	place := deploy.At(r.object, manifest.Keys("spec", "storageNamespace"))
	return []deploy.Need{{Object: id, Effect: deploy.FailsAndRetries, Place: place}}
}

// Remove implements platform.Unit.
func (r *HelmRelease) Remove(c *cluster.Cluster) []finding.Finding {
	if r.typed.Spec.Suspend {
		return nil
	}
	cause := "the upgrade removes, renames or moves " + r.ID().String() + ", so Flux uninstalls it"
	return release.Uninstall(c, r.typed.GetReleaseNamespace(), r.releaseName(), cause)
}

// twin returns the release as it would be with other secrets, or nil if its object has none.
func (r *HelmRelease) twin() *HelmRelease {
	if !r.object.IsMarked(manifest.Secret, nil) {
		return nil
	}
	object := &manifest.Object{Value: r.object.Twin(manifest.Secret)}
	return r.controller.NewRelease(object, cmp.Or(object.Text("metadata", "namespace"), r.typed.Namespace))
}
