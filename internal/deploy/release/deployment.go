package release

import (
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// deployment is one helm install or helm upgrade.
type deployment struct {
	release *Release
	// previous is the record of the revision that is installed, if any.
	previous cluster.Record
	// sameChart is set for the upgrade that is tried straight after an install.
	sameChart bool
	// assumed is set for a release that is taken as deployed, and so gets past what would stop it.
	assumed bool
	// before is the cluster at the time of the render, and cluster changes as objects are applied.
	before, cluster *cluster.Cluster
	rendering       *helm.Rendering
	result          finding.Result
	// judged says, of each resource that is no CRD, whether the cluster had a kind to judge it by.
	judged map[cluster.ID]bool
	// applied holds what this deployment has applied so far, and missing what it has reported as absent.
	applied map[cluster.ID]*helm.Object
	missing map[cluster.ID]bool
	needs   []deploy.Need
}

func (r *Release) newDeployment(c *cluster.Cluster) *deployment {
	return &deployment{
		release:   r,
		previous:  c.Record(r.recordName()),
		cluster:   c,
		rendering: &helm.Rendering{},
		judged:    map[cluster.ID]bool{},
		applied:   map[cluster.ID]*helm.Object{},
		missing:   map[cluster.ID]bool{},
	}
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
func (d *deployment) check() (outcome deploy.Outcome) {
	chart := d.release.chart
	err := d.run()
	switch {
	case d.isManaged():
		outcome = d.concludeManaged(err)
	case err != nil:
		d.result.Report(chart.Failure(err, d.rendering))
	case !d.isUpgrade():
		d.result.Add(chart.HeldBack(d.rendering, d.cluster))
	}
	if err == nil && !d.isUpgrade() {
		d.result.Report(chart.CheckSize(d.rendering)...)
		d.checkNextUpgrade()
	}
	d.result.Report(chart.CheckIgnoredFiles()...)
	for _, address := range chart.RemoteSchemas {
		d.note(finding.Unchecked, "the values that its schema checks by "+address+", which is not fetched")
	}
	d.result.Charts = 1
	d.result.CRDs = len(d.shippedCRDs())
	for _, judged := range d.judged {
		if judged {
			d.result.Resources++
		} else {
			d.result.Unchecked++
		}
	}
	outcome.Result = d.result
	outcome.Unusable = outcome.Unusable || helm.IsPastLimit(err)
	return outcome
}

// run returns an error if the templates do not render. The findings of crds/ are there even then.
func (d *deployment) run() (err error) {
	r := d.release
	r.define(r.crdsFolder, d.cluster.Options())
	if !d.isManaged() || r.settings.Managed.CreateNamespace {
		d.cluster.EnsureNamespace(r.settings.Namespace)
	}
	d.applyFolder()
	d.before = d.cluster.Fork()
	if d.rendering, err = r.chart.Render(d.request(d.before)); err != nil {
		return err
	}
	d.postRender()
	r.define(d.rendering.Objects, d.cluster.Options())
	d.apply()
	d.checkFolderChanges()
	var tracked []*manifest.Object
	for _, object := range d.rendering.Manifest() {
		tracked = append(tracked, object.Object)
	}
	d.cluster.Remember(r.recordName(), tracked)
	return nil
}

func (d *deployment) request(c *cluster.Cluster) helm.Request {
	settings := d.release.settings
	return helm.Request{
		Release:    settings.Name,
		Namespace:  settings.Namespace,
		Revision:   d.previous.Revision + 1,
		Cluster:    c,
		SkipSchema: d.isManaged() && settings.Managed.SkipSchema,
	}
}

// apply takes a render in Helm's order: the whole manifest is mapped to kinds first, and then come
// the pre hooks, the manifest, and the post hooks, each hook being mapped when its turn comes.
func (d *deployment) apply() {
	d.result.Report(d.rendering.Problems()...)
	d.reportRenderedCRDs()
	d.checkLookups()
	d.checkPostRendering()
	pre, post := d.events()
	tracked := slices.DeleteFunc(d.rendering.Manifest(), func(object *helm.Object) bool {
		return !object.IsCRD() && !d.mapKind(object, d.before)
	})
	d.checkOwnership(tracked)
	d.checkNames(tracked)
	d.runHooks(pre)
	d.applyManifest(tracked)
	d.deleteLeftovers()
	d.runHooks(post)
	d.checkOtherHooks(pre, post, helmrelease.HookPreInstall, helmrelease.HookPostInstall)
}

func (d *deployment) reportRenderedCRDs() {
	for _, object := range d.rendering.Objects {
		if !object.IsCRD() {
			continue
		}
		d.result.Report(d.definitionOf(object).Findings...)
		if object.Role == helm.InUnknownHook {
			hook := object.Annotations()[helmrelease.HookAnnotation]
			message := fmt.Sprintf("Helm does not know the hook %q, and skips this CRD without a word", hook)
			d.report(object, rules.CRDNotInstalled, message, "remove the annotation, and move the CRD to crds/")
		}
	}
}

func (d *deployment) write(object *helm.Object) cluster.Write {
	settings := d.release.settings
	w := cluster.Write{
		Object:      object.Object,
		Namespace:   settings.Namespace,
		Origin:      cluster.Origin{Unit: d.release.recordName(), Tracked: object.Role == helm.InManifest},
		Definition:  d.definitionOf(object),
		Manager:     settings.Deployer.manager(),
		Force:       d.assumed || settings.Deployer == Flux,
		ReleaseName: settings.Name,
	}
	if w.Origin.Tracked {
		w.Object = d.release.withOwnership(object.Object)
	}
	return w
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

func (d *deployment) applyObject(object *helm.Object) {
	id := d.identify(object.Object)
	existing := d.cluster.Get(id)
	w := d.write(object)
	switch {
	case existing == nil:
		d.checkRequirements(object)
	case object.IsCRD() && !existing.Origin.Guessed:
		d.checkReplacement(existing, object)
		w.Object = keepingPolicy(existing, w.Object)
	}
	d.judge(object, d.cluster.Apply(w))
	d.applied[id] = object
}

// judge reports the cluster's answer to an object.
func (d *deployment) judge(object *helm.Object, answer cluster.Answer) {
	if !answer.Judged {
		return
	}
	if d.isUpgrade() && finding.HasError(answer.Findings) {
		d.blameStaleFolder(object, answer.Findings)
		d.blameRandomValues(answer.Findings)
	}
	if d.release.settings.Deployer == Flux && object.Role == helm.InManifest {
		answer.Findings = slices.DeleteFunc(answer.Findings, rules.IsRepeatedKey) // The post-renderer has spoken.
	}
	if d.isManaged() && d.release.settings.Managed.ClientSide {
		answer.Findings = slices.DeleteFunc(answer.Findings, rules.IsAboutServerSideApply)
	}
	d.result.Report(answer.Findings...)
	d.judged[d.identify(object.Object)] = true
}

func (d *deployment) report(object *helm.Object, rule finding.Rule, message, hint string) {
	d.result.Report(atKind(object.Object, rule, message, hint))
}

func (d *deployment) note(kind finding.NoteKind, message string) {
	d.result.Note(kind, d.release.place.Name, message)
}
