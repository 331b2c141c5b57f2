package flux

import (
	"crypto/sha256"
	"fmt"
	"maps"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/kustomize"
)

// Release is the unit of a HelmRelease.
type Release struct {
	controller *Controller
	object     *manifest.Object
	typed      helmv2.HelmRelease
	// Tentative is set if its values are only a guess.
	Tentative bool
}

// NewRelease returns the unit of a HelmRelease in a namespace.
func (c *Controller) NewRelease(object *manifest.Object, namespace string) (*Release, error) {
	typed, err := Decode[helmv2.HelmRelease](object.Value)
	typed.Namespace = namespace
	return &Release{controller: c, object: object, typed: typed}, err
}

// Name implements deploy.Unit.
func (r *Release) Name() string {
	return unitName(helmReleaseKind.Kind, r.typed.Namespace, r.typed.Name)
}

// IsGenerated reports whether a controller makes the HelmRelease, so that nobody edits it.
func (r *Release) IsGenerated() bool {
	return len(r.typed.OwnerReferences) > 0
}

// Ties implements platform.Unit.
func (r *Release) Ties() platform.Ties {
	return platform.Ties{
		DependsOn: dependenciesOf(r.object, r.typed.Namespace),
		Awaits:    func(string) bool { return !r.typed.GetInstall().DisableWait },
		Suspended: r.typed.Spec.Suspend,
		// The CRDs that a release does not track are those of crds/.
		AppliesFirst: func(object *cluster.Object) bool { return object.Definition != nil && !object.Origin.Tracked },
	}
}

// releaseName is shortened as helm-controller does it.
func (r *Release) releaseName() string {
	const longest, hashLength = 53, 12
	name := r.typed.GetReleaseName()
	if len(name) <= longest {
		return name
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	return name[:longest-hashLength-1] + "-" + hash[:hashLength]
}

// Deploy implements deploy.Unit.
func (r *Release) Deploy(c *cluster.Cluster) deploy.Outcome {
	if !isKnown(r.object) {
		return unchecked(r.Name(), "it has a value that is encrypted, or comes from a variable that is not known")
	}
	chart, without := r.findChart(c)
	values, withoutValues := r.composeValues(c)
	if chart == nil || values == nil {
		without.Opaque = true
		without.Result.Add(withoutValues.Result)
		without.Needs = append(without.Needs, withoutValues.Needs...)
		return without
	}
	var outcome deploy.Outcome
	if r.typed.Spec.KubeConfig != nil {
		outcome.Result = r.install(cluster.New(c.Options()), chart, values).Result
	} else {
		outcome = r.reconcile(c, chart, values)
		outcome.Needs = append(outcome.Needs, r.storageNeeds(c)...)
	}
	if outcome.Opaque {
		blockOn(withoutValues.Needs)
	}
	outcome.Result.Add(withoutValues.Result)
	outcome.Needs = append(outcome.Needs, withoutValues.Needs...)
	return outcome
}

// storageNeeds asks for the namespace of Helm's record. Without it nothing is stored, so the install is tried again.
func (r *Release) storageNeeds(c *cluster.Cluster) []deploy.Need {
	id := cluster.ID{GroupKind: cluster.NamespaceKind, Name: r.typed.Spec.StorageNamespace}
	if id.Name == "" || c.Get(id) != nil {
		return nil
	}
	return []deploy.Need{{Object: id, Effect: deploy.Retries, Place: deploy.At(r.object, manifest.Keys("spec", "storageNamespace"))}}
}

// reconcile installs the release, or upgrades it if helm-controller sees a reason to.
func (r *Release) reconcile(c *cluster.Cluster, chart *chart, values map[string]any) (outcome deploy.Outcome) {
	old := c.Record(r.Name())
	facts := r.factsOf(chart, values)
	var findings []finding.Finding
	switch {
	case old.Revision == 0:
	case isAnotherRelease(old.Facts, facts):
		cause := "the upgrade changes the name or a namespace of the release, so Flux uninstalls the old one"
		findings = release.Uninstall(c, old.Facts[namespaceFact], old.Facts[nameFact], cause)
	case maps.Equal(old.Facts, facts):
		return r.idle(c)
	case chart.isKeptBack(old.Facts, facts):
		findings = append(findings, chart.notUpgraded(r))
		if old.Facts[configFact] == facts[configFact] {
			outcome = r.idle(c)
			outcome.Result.Report(findings...)
			return outcome
		}
	}
	outcome = r.install(c, chart, values)
	outcome.Result.Report(findings...)
	c.SetRecord(r.Name(), cluster.Record{Revision: old.Revision + 1, Facts: facts})
	return outcome
}

// idle applies nothing. It stores the release's objects as they are, so that the units among them are still followed.
func (r *Release) idle(c *cluster.Cluster) deploy.Outcome {
	namespace := r.typed.GetReleaseNamespace()
	for _, object := range c.Record(release.RecordName(namespace, r.releaseName())).Objects {
		if live := c.Get(c.Identify(object, namespace)); live != nil {
			c.Store(live)
		}
	}
	return deploy.Outcome{Idle: true}
}

func (r *Release) install(c *cluster.Cluster, chart *chart, values map[string]any) deploy.Outcome {
	install, upgrade := r.typed.GetInstall(), r.typed.GetUpgrade()
	managed := &release.Managed{
		Load:            func() (*helm.Chart, error) { return helm.LoadFiles(chart.place, chart.files) },
		CreateNamespace: install.CreateNamespace,
		InstallCRDs:     release.CRDPolicy(install.CRDs),
		UpgradeCRDs:     release.CRDPolicy(upgrade.CRDs),
		ClientSide:      install.ServerSideApply != nil && !*install.ServerSideApply,
		Tentative:       r.Tentative,
		SkipSchema:      install.DisableSchemaValidation,
		SkipHooks:       install.DisableHooks,
	}
	if len(r.typed.Spec.PostRenderers) > 0 || r.typed.Spec.CommonMetadata != nil {
		managed.PostRender = func(objects []*manifest.Object) ([]*manifest.Object, []finding.Finding) {
			return kustomize.PostRender(objects, r.object)
		}
	}
	outcome := release.New(chart.place, release.Settings{
		Name:        r.releaseName(),
		Namespace:   r.typed.GetReleaseNamespace(),
		Values:      values,
		Deployer:    release.Flux,
		KubeVersion: r.controller.settings.KubeVersion,
		AllowAlpha:  r.controller.settings.AllowAlpha,
		Managed:     managed,
	}).Deploy(c)
	for i, need := range outcome.Needs {
		if need.Effect == deploy.Stalls && r.retriesForEver() {
			outcome.Needs[i].Effect = deploy.Retries
		}
		outcome.Needs[i].Place = r.relocating(need.Place)
	}
	r.relocate(&outcome.Result)
	return outcome
}

// retriesForEver reports whether a failed apply is tried again. Under RetryOnFailure, the retry runs as an upgrade.
func (r *Release) retriesForEver() bool {
	install, upgrade := r.typed.GetInstall(), r.typed.GetUpgrade()
	if install.GetRetry(false) != nil {
		return upgrade.GetRetry(false) != nil || upgrade.GetRemediation().GetRetries() < 0
	}
	return install.GetRemediation().GetRetries() < 0
}

// Remove implements platform.Unit.
func (r *Release) Remove(c *cluster.Cluster) []finding.Finding {
	if r.typed.Spec.Suspend {
		return nil
	}
	cause := "the upgrade removes, renames or moves " + r.Name() + ", so Flux uninstalls it"
	return release.Uninstall(c, r.typed.GetReleaseNamespace(), r.releaseName(), cause)
}
