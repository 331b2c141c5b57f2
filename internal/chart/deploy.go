package chart

import (
	"cmp"
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
)

// deployment is one helm install or helm upgrade.
type deployment struct {
	*loaded
	*rendering
	finding.Result
	upgrade bool
	// before is the cluster at the time of the render, and cluster changes as objects are applied.
	before, cluster *Cluster
	// fromFolder are the chart's objects in crds/, which only an install applies.
	fromFolder []*item
}

func (d *deployment) verb() string {
	if d.upgrade {
		return "upgrade"
	}
	return "install"
}

// installFolder applies crds/. Helm waits for those CRDs only after the last file.
func (d *deployment) installFolder() {
	for _, i := range d.fromFolder {
		if !i.IsCRD() && d.mapKind(i, d.cluster) {
			d.checkResource(i)
		}
	}
	for _, i := range d.fromFolder {
		d.cluster.add(i, d.Namespace)
	}
}

// apply takes a render in Helm's order: the whole manifest is mapped to kinds first, and then come
// the pre hooks, the manifest, and the post hooks, each hook being mapped when its turn comes.
func (d *deployment) apply() {
	checkCRDs(d.items, d.Options)
	for _, document := range d.documents {
		d.Report(document.problems...)
	}
	for _, i := range d.items {
		if d.Report(i.findings...); i.origin == inUnknownHook && i.IsCRD() {
			d.Report(i.report(rules.CRDNotInstalled, fmt.Sprintf("Helm does not know the hook %q, and skips this CRD without a word", i.Annotations()[helmrelease.HookAnnotation]),
				"remove the annotation, and move the CRD to crds/"))
		}
	}
	d.checkLookups()
	pre, post := helmrelease.HookPreInstall, helmrelease.HookPostInstall
	if d.upgrade {
		pre, post = helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade
	}
	var crds, resources []*item
	for _, i := range d.manifest() {
		if i.IsCRD() {
			crds = append(crds, i)
		} else if d.mapKind(i, d.before) {
			resources = append(resources, i)
		}
	}
	d.checkOwnership(crds)
	d.runHooks(pre)
	for _, i := range slices.Concat(crds, resources) {
		d.applyItem(i)
	}
	d.runHooks(post)
	d.checkOtherHooks(pre, post, helmrelease.HookPreInstall, helmrelease.HookPostInstall)
}

func (r *rendering) manifest() []*item {
	return slices.DeleteFunc(slices.Clone(r.items), func(i *item) bool { return i.origin != inManifest })
}

func (d *deployment) runHooks(event helmrelease.HookEvent) {
	hooks := slices.DeleteFunc(slices.Clone(d.items), func(i *item) bool { return !i.runsAt(event) })
	slices.SortStableFunc(hooks, func(a, b *item) int {
		return cmp.Or(cmp.Compare(a.hook.Weight, b.hook.Weight), cmp.Compare(a.hook.Name, b.hook.Name))
	})
	for _, i := range hooks {
		if i.IsCRD() || d.mapKind(i, d.cluster) {
			d.checkRace(i, event)
			d.applyItem(i)
		}
	}
}

// checkOtherHooks checks test and delete hooks, which run later, against the CRDs that are there by then.
func (d *deployment) checkOtherHooks(covered ...helmrelease.HookEvent) {
	for _, i := range d.items {
		if i.hook != nil && !slices.ContainsFunc(covered, i.runsAt) {
			d.checkResource(i)
		}
	}
}

func (d *deployment) applyItem(i *item) {
	if !i.IsCRD() {
		d.checkResource(i)
	} else if old, exists := d.cluster.objects[d.cluster.identify(i, "")]; exists && d.before.crds[defines(old)] == old {
		d.Report(d.compare(old, i)...)
	}
	d.cluster.add(i, d.Namespace)
}

// compare returns what is wrong with replacing one CRD by another.
func (d *deployment) compare(old, updated *item) []finding.Finding {
	if old == updated || old.kind == nil || updated.kind == nil {
		return nil
	}
	return diff.CRD(old.Object, updated.Object, diff.Options{Options: d.Options.Options, AllowAlpha: d.AllowAlpha})
}

func (d *deployment) checkResource(i *item) {
	crd := d.cluster.crds[i.GVK().GroupKind()]
	if crd == nil || crd.kind == nil {
		return
	}
	findings := crd.kind.Check(i.Object)
	stale := slices.IndexFunc(d.fromFolder, func(shipped *item) bool {
		return shipped != crd && shipped.kind != nil && defines(shipped) == defines(crd)
	})
	if d.upgrade && stale >= 0 && finding.HasError(findings) && !finding.HasError(d.fromFolder[stale].kind.Check(i.Object)) {
		for n := range findings {
			findings[n].Hint = fmt.Sprintf("it fits %s, but Helm does not upgrade crds/; %s", d.fromFolder[stale].FileName(), applyFolderHint)
		}
	}
	d.Report(findings...)
	d.checked[d.cluster.identify(i, d.Namespace)] = true
}

func (d *deployment) checkOwnership(crds []*item) {
	var names rules.Names
	for _, i := range d.fromFolder {
		if i.kind != nil {
			d.takeNames(&names, i)
		}
	}
	seen := map[string]*item{}
	for _, i := range crds {
		existing := d.before.objects[d.before.identify(i, "")]
		switch first := seen[i.Name()]; {
		case first != nil:
			d.Report(i.report(rules.CRDOwnership, fmt.Sprintf("this CRD is also rendered from %s; Helm 4 applies both, and Helm 3 fails", first.FileName()), "keep one"))
		case existing != nil && existing.origin != inManifest && existing.Annotations()["meta.helm.sh/release-name"] != d.Release:
			d.Report(i.report(rules.CRDOwnership, fmt.Sprintf("this CRD is already there from %s, and helm %s refuses to adopt it", existing.FileName(), d.verb()),
				"ship it one way only; to move it into the templates, pass --take-ownership once (Flux does so by default)"))
		}
		if seen[i.Name()] = i; i.kind != nil {
			d.takeNames(&names, i)
		}
	}
}

func (d *deployment) takeNames(names *rules.Names, crd *item) {
	if conflict := names.Take(rules.Claims(crd.definition.CRD), crd.FileName()); conflict != nil {
		d.Report(conflict(crd.Object))
	}
}
