package release

import (
	"context"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// deployment is one helm install or helm upgrade.
type deployment struct {
	release *Release
	env     deploy.Env
	action  profile.Action
	// previous is the record of the revision that is installed, if any.
	previous cluster.Record
	// sameChart is set for the upgrade that is tried straight after an install.
	sameChart bool
	// seeded is set for a release that is taken as deployed, and so gets past what would stop it.
	seeded bool
	// variant is set for an install with other values. unvaried, if set, holds the objects of that with its own.
	variant  *helm.Variant
	unvaried *cluster.Cluster

	// before is the cluster at the time of the render, and cluster changes as objects are applied.
	before, cluster *cluster.Cluster
	rendering       *helm.Rendering
	applier         deploy.Applier
	outcome         deploy.Outcome
	// start is the cluster before the release has made its namespace.
	start *cluster.Cluster
	// missing holds what has been reported as absent.
	missing map[cluster.ID]bool
}

func (r *Release) newDeployment(env deploy.Env) *deployment {
	d := &deployment{
		release:   r,
		env:       env,
		action:    r.settings.Actions.Install,
		previous:  env.Cluster.Record(r.ID()),
		cluster:   env.Cluster,
		rendering: &helm.Rendering{},
		missing:   map[cluster.ID]bool{},
	}
	if d.isUpgrade() {
		d.action = r.settings.Actions.Upgrade
	}
	d.applier = deploy.Applier{Cluster: d.cluster, Definitions: r.definitions, Result: &d.outcome.Result}
	return d
}

func (d *deployment) isUpgrade() bool {
	return d.previous.Revision > 0
}

func (d *deployment) verb() string {
	if d.isUpgrade() {
		return "upgrade"
	}
	return "install"
}

func (d *deployment) events() (pre, post helmrelease.HookEvent) {
	if d.isUpgrade() {
		return helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade
	}
	return helmrelease.HookPreInstall, helmrelease.HookPostInstall
}

// check runs the deployment, and for an install also asks what will happen later.
func (d *deployment) check(ctx context.Context) deploy.Outcome {
	chart := d.release.chart
	result := &d.outcome.Result
	err := d.run(ctx)
	d.release.setting.conclude(ctx, d, err)
	if err == nil && !d.isUpgrade() && !d.env.IsTrial {
		result.Report(chart.CheckSize(d.rendering)...)
		d.checkNextUpgrade(ctx)
	}
	if !sandbox.IsPastLimit(err) {
		result.Report(chart.CheckIgnoredFiles()...)
	}
	result.Add(RemoteSchemas(chart, d.cluster.Options()))
	d.sumUpUpstream()
	result.Counts = d.applier.Counts()
	result.Charts = 1
	result.CRDs = len(d.shippedCRDs())
	d.outcome.MayVary = !d.release.settings.IsRemote && !d.release.settings.IsFixed && !sandbox.IsPastLimit(err)
	if d.env.Varies && d.outcome.MayVary {
		d.outcome.Variable = d.release.variable(d.cluster)
	}
	d.outcome.IsUnrepeatable = chart.IsUnrepeatable()
	d.outcome.Unusable = sandbox.IsPastLimit(err)
	return d.outcome
}

// run returns an error if the templates do not render. The findings of crds/ are there even then.
func (d *deployment) run(ctx context.Context) (err error) {
	d.prepare(ctx)
	d.rendering, err = d.release.chart.Render(ctx, d.request(d.before))
	for _, name := range d.rendering.SecretNames {
		d.cluster.Options().Secrets.AddName(name, name)
	}
	if err != nil {
		return err
	}
	d.postRender(ctx)
	d.applyRendering(ctx)
	return nil
}

// prepare does what comes before the render.
func (d *deployment) prepare(ctx context.Context) {
	d.start = d.cluster.Fork()
	if d.release.settings.Actions.Install.CreateNamespace {
		d.cluster.EnsureNamespace(d.release.settings.Namespace)
	}
	d.applyFolder(ctx)
	d.before = d.cluster.Fork()
}

func (d *deployment) request(c *cluster.Cluster) helm.Request {
	settings := d.release.settings
	request := helm.Request{
		Helm:          d.action.Helm,
		Release:       settings.Name,
		Namespace:     settings.Namespace,
		TwinRelease:   settings.TwinName,
		TwinNamespace: settings.TwinNamespace,
		Revision:      d.previous.Revision + 1,
		Cluster:       c,
		Draw:          d.env.Draw,
		SkipSchema:    !d.action.Schema,
		Measure:       !d.isUpgrade() && !d.seeded && !d.env.IsTrial,
	}
	if d.variant != nil {
		return d.variant.Request(request)
	}
	return request
}

func manifestsOf(objects []*helm.Object) []*manifest.Object {
	manifests := make([]*manifest.Object, len(objects))
	for i, object := range objects {
		manifests[i] = object.Object
	}
	return manifests
}

func (d *deployment) identify(object *manifest.Object) cluster.ID {
	return d.cluster.Identify(object, d.release.settings.Namespace)
}

// definitionOf returns nil for an object that is no CRD.
func (d *deployment) definitionOf(object *helm.Object) *cluster.Definition {
	return d.release.definitions[object.Object]
}

// shippedCRDs returns the CRDs of the templates, and then those of crds/.
func (d *deployment) shippedCRDs() []*helm.Object {
	all := slices.Concat(d.rendering.Objects, d.release.crdsFolder)
	return slices.DeleteFunc(all, func(object *helm.Object) bool { return d.definitionOf(object) == nil })
}

func (d *deployment) report(object *helm.Object, rule finding.Rule, message, hint string) {
	d.outcome.Result.Report(atKind(object.Object, rule, message, hint))
}

func (d *deployment) note(kind finding.NoteKind, message string) {
	d.outcome.Result.Note(kind, d.release.place.Name, message)
}
