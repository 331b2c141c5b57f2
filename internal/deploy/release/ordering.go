package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

const (
	orderingFixes = "move the CRD to crds/, or to a separate CRD chart that is installed first " +
		"(keep it with helm.sh/resource-policy: keep one release ahead)"
	applyFolderHint = "apply crds/ with kubectl apply --server-side --force-conflicts first, " +
		"set spec.upgrade.crds: CreateReplace under Flux, or move the CRD to a chart of its own"
)

// mapKind reports whether Helm finds an object's kind in a cluster, or can be assumed to.
func (d *deployment) mapKind(object *helm.Object, c *cluster.Cluster) bool {
	kind := object.GVK()
	if c.Serves(kind) {
		return true
	}
	// With the policy Skip, a CRD of crds/ is meant to come from elsewhere.
	late := d.shipped(kind)
	if late != nil && (late.Role != helm.InCRDsFolder || d.isUpgrade() || d.action.CRDs != profile.Skip) {
		message, hint := d.tooLate(object, late)
		d.report(object, rules.CRDOrdering, message, hint)
		return false
	}
	if late == nil && d.reportNearMiss(object, c.Definition(kind.GroupKind())) {
		return false
	}
	if unknown := rules.UnknownAPI(object.Object, c.Options().Version); len(unknown) > 0 {
		d.outcome.Result.Report(unknown...)
		return false
	}
	return d.release.setting.lacksKind(d, object)
}

// reportNearMiss covers a kind that the chart or the cluster has, in other versions or another case.
func (d *deployment) reportNearMiss(object *helm.Object, present *cluster.Definition) bool {
	var definitions []*cluster.Definition
	for _, crd := range d.shippedCRDs() {
		definitions = append(definitions, d.definitionOf(crd))
	}
	if present != nil {
		definitions = append(definitions, present)
	}
	kind := object.GVK()
	for _, definition := range definitions {
		switch defined := definition.Defines(); {
		case defined == kind.GroupKind():
			d.outcome.Result.Report(d.dryRunWith(definition, object)...)
			return true
		case defined.Group == kind.Group && strings.EqualFold(defined.Kind, kind.Kind):
			message := fmt.Sprintf("%s has no kind %q, so the %s fails", kind.Group, kind.Kind, d.verb())
			d.report(object, rules.MissingPrerequisite, message, "write kind: "+defined.Kind)
			return true
		}
	}
	return false
}

// dryRunWith judges an object as the cluster of the render would if it had a CRD.
func (d *deployment) dryRunWith(definition *cluster.Definition, object *helm.Object) []finding.Finding {
	supposed := cmp.Or(d.before, d.cluster).Fork()
	supposed.Put(cluster.Write{Object: definition.Object, Definition: definition})
	w := d.write(object)
	w.DryRun = true
	return supposed.Write(w).Findings
}

// shipped returns the chart's own CRD that serves a kind.
func (d *deployment) shipped(kind schema.GroupVersionKind) *helm.Object {
	for _, crd := range d.shippedCRDs() {
		if d.definitionOf(crd).Serves(kind) {
			return crd
		}
	}
	return nil
}

func (d *deployment) tooLate(object, crd *helm.Object) (message, hint string) {
	needs := fmt.Sprintf("%s %s needs the CRD in %s", object.APIVersion(), object.Kind(), crd.Where())
	switch {
	case crd.Role == helm.InCRDsFolder && d.isUpgrade():
		return needs + ", but Helm does not apply crds/ on an upgrade, so the upgrade fails on every retry", applyFolderHint
	case crd.Role == helm.InCRDsFolder:
		return needs + ", but Helm does not wait for one file of crds/ before it maps the next, so the install usually fails",
			"move this resource to templates/"
	case crd.Role == helm.InUnknownHook:
		return needs + ", whose hook Helm skips, so the " + d.verb() + " fails on every retry",
			"remove the hook annotation, and " + orderingFixes
	case object.Role == helm.InHook:
		return needs + ", which is applied after this hook; the " + d.verb() + " stops here, so no retry gets further", orderingFixes
	}
	return needs + ", which arrives in the same render; Helm maps every object before it applies any, so the " +
		d.verb() + " fails with nothing applied and no retry helps", orderingFixes
}

// checkRace warns of a hook that follows its CRD at once: Helm waits for a hook, but not for the manifest.
func (d *deployment) checkRace(hook *helm.Object, event helmrelease.HookEvent) {
	kind := hook.GVK()
	crd := d.cluster.CRD(kind.GroupKind())
	if crd == nil || !crd.Origin.Tracked || d.before.Definition(kind.GroupKind()).Serves(kind) {
		return
	}
	message := fmt.Sprintf("this %s hook races the CRD in %s, and fails if that is not established yet", event, crd.Written.Where())
	d.outcome.Result.Report(atKind(hook.Object, rules.CRDOrdering, message, orderingFixes).AsWarning())
}

// checkLookups covers the lookups that a real cluster would refuse, because it does not serve their API.
func (d *deployment) checkLookups() {
	for _, lookup := range d.rendering.Missed {
		api := lookup.Kind.GroupVersion()
		if d.before.ServesGroup(api) {
			continue
		}
		othersServeIt := slices.ContainsFunc(d.rendering.Objects, func(object *helm.Object) bool {
			return object.GVK().GroupVersion() == api && d.shipped(object.GVK()) == nil
		})
		crd := d.shipped(lookup.Kind)
		if crd == nil {
			d.release.setting.lacksAPI(d, lookup)
			continue
		}
		if othersServeIt {
			d.noteLookedUpAPI(lookup)
			continue
		}
		message := fmt.Sprintf("%s fails while nothing serves %s, and the CRD in %s comes only after the render, so no retry helps",
			lookup, api, crd.Where())
		hint := "test .Capabilities.APIVersions.Has first, or " + orderingFixes
		d.outcome.Result.Report(d.release.chart.LookupFinding(lookup, rules.CRDOrdering, message, hint))
	}
}

func (d *deployment) noteLookedUpAPI(lookup helm.Lookup) {
	d.note(finding.Prerequisite, lookup.Kind.GroupVersion().String()+", for a lookup")
}
