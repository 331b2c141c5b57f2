package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
)

const (
	orderingFixes   = "move the CRD to crds/, or to a separate CRD chart that is installed first (keep it with helm.sh/resource-policy: keep one release ahead)"
	applyFolderHint = "apply crds/ with kubectl apply --server-side first, set spec.upgrade.crds: CreateReplace under Flux, or move the CRD to a chart of its own"
)

// mapKind reports whether Helm finds an object's kind in a cluster, or can be assumed to.
func (d *deployment) mapKind(i *item, cluster *Cluster) bool {
	kind := i.GVK()
	present := cluster.crds[kind.GroupKind()]
	if isBuiltIn(kind.Group) && present == nil && d.shipped(kind) == nil {
		if !stableVersion.MatchString(kind.Version) {
			d.note(finding.Prerequisite, fmt.Sprintf("%s %s, a built-in API that is off by default or removed", kind.GroupVersion(), kind.Kind))
		}
		return true
	}
	if serves(present, kind) {
		return true
	}
	if late := d.shipped(kind); late != nil {
		message, hint := d.tooLate(i, late)
		d.Report(i.report(rules.CRDOrdering, message, hint))
		return false
	}
	// The chart or the cluster has the kind, in other versions or another case.
	for _, crd := range append(slices.Concat(d.items, d.fromFolder), present) {
		if crd != nil && crd.IsCRD() && defines(crd).Group == kind.Group && defines(crd).Kind != kind.Kind && strings.EqualFold(defines(crd).Kind, kind.Kind) {
			d.Report(i.report(rules.MissingPrerequisite, fmt.Sprintf("%s has no kind %q, so the %s fails", kind.Group, kind.Kind, d.verb()), "write kind: "+defines(crd).Kind))
			return false
		}
		if crd != nil && crd.IsCRD() && defines(crd) == kind.GroupKind() {
			if crd.kind != nil {
				d.Report(crd.kind.Check(i.Object)...)
			}
			return false
		}
	}
	return cluster.hasAggregated(kind.GroupVersion()) || d.requirePrerequisite(i)
}

// shipped returns the chart's own CRD that serves a kind.
func (d *deployment) shipped(kind schema.GroupVersionKind) *item {
	for _, items := range [][]*item{d.items, d.fromFolder} {
		for _, crd := range items {
			if crd.IsCRD() && serves(crd, kind) {
				return crd
			}
		}
	}
	return nil
}

func (d *deployment) tooLate(i, crd *item) (message, hint string) {
	needs := fmt.Sprintf("%s %s needs the CRD in %s", i.APIVersion(), i.Kind(), crd.FileName())
	switch {
	case crd.origin == crdsFolder && d.upgrade:
		return needs + ", but Helm does not apply crds/ on an upgrade, so the upgrade fails on every retry", applyFolderHint
	case crd.origin == crdsFolder:
		return needs + ", but Helm does not wait for one file of crds/ before it maps the next, so the install usually fails", "move this resource to templates/"
	case crd.origin == inUnknownHook:
		return fmt.Sprintf("%s, whose hook Helm skips, so the %s fails on every retry", needs, d.verb()), "remove the hook annotation, and " + orderingFixes
	case i.origin == inHook:
		return fmt.Sprintf("%s, which is applied after this hook; the %s stops here, so no retry gets further", needs, d.verb()), orderingFixes
	}
	return fmt.Sprintf("%s, which arrives in the same render; Helm maps every object before it applies any, so the %s fails with nothing applied and no retry helps",
		needs, d.verb()), orderingFixes
}

// checkRace warns of a hook that follows its CRD at once: Helm waits for a hook, but not for the manifest.
func (d *deployment) checkRace(hook *item, event helmrelease.HookEvent) {
	kind := hook.GVK()
	if crd := d.cluster.crds[kind.GroupKind()]; crd != nil && crd.origin == inManifest && !serves(d.before.crds[kind.GroupKind()], kind) {
		d.Report(hook.report(rules.CRDOrdering, fmt.Sprintf("this %s hook races the CRD in %s, and fails if that is not established yet", event, crd.FileName()), orderingFixes).AsWarning())
	}
}

// requirePrerequisite handles a kind that the release does not bring, and reports whether to go on with it.
func (d *deployment) requirePrerequisite(i *item) bool {
	needed := i.APIVersion() + " " + i.Kind()
	dormant, found := d.dormantCRD(i.GVK().GroupKind())
	switch {
	case d.cluster.complete:
		d.Report(i.report(rules.MissingPrerequisite, fmt.Sprintf("neither the chart nor the cluster has %s, so the %s fails", needed, d.verb()),
			cmp.Or(dormant, "install its CRD first, or add that to --installed")))
	case found:
		d.Report(i.report(rules.CRDNotInstalled, fmt.Sprintf("the chart holds the CRD of %s but does not install it, so the %s fails unless the cluster has it", needed, d.verb()), dormant))
	default:
		d.note(finding.Prerequisite, needed)
		d.unchecked[d.cluster.identify(i, d.Namespace)] = true
	}
	return !d.cluster.complete
}

// checkLookups covers the lookups that a real cluster would refuse, because it does not serve their API.
func (d *deployment) checkLookups() {
	for _, l := range d.missed {
		api := l.kind.GroupVersion()
		if d.before.servesGroup(api) {
			continue
		}
		othersServeIt := slices.ContainsFunc(d.items, func(i *item) bool { return i.GVK().GroupVersion() == api && d.shipped(i.GVK()) == nil })
		if crd := d.shipped(l.kind); crd != nil && !othersServeIt {
			d.Report(d.atText(rules.CRDOrdering,
				fmt.Sprintf("%s fails while nothing serves %s, and the CRD in %s comes only after the render, so no retry helps", l, api, crd.FileName()),
				"test .Capabilities.APIVersions.Has first, or "+orderingFixes, "lookup", l.kind.Kind))
		} else {
			d.note(finding.Prerequisite, api.String()+", for a lookup")
		}
	}
}

func (d *deployment) note(kind finding.NoteKind, message string) {
	d.Notes = append(d.Notes, finding.Note{Kind: kind, File: d.path, Message: message})
}
