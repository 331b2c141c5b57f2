package release

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

const resourcePolicy = "helm.sh/resource-policy"

// checkNextUpgrade upgrades the release to the same chart, if its templates can tell the difference.
func (d *deployment) checkNextUpgrade() {
	chart := d.release.chart
	if !d.rendering.LooksUp() && !chart.Uses("IsInstall", "IsUpgrade", "Revision", "APIVersions") {
		return
	}
	next := d.release.newDeployment(d.cluster.Fork())
	next.sameChart = true
	switch err := next.run(); {
	case err == nil:
		// What the install has reported, the upgrade would only say again in other words.
		d.result.Report(finding.Without(next.result.Findings, d.result.Findings)...)
		d.result.Notes = append(d.result.Notes, next.result.Notes...)
	case next.rendering.LooksUp() || helm.IsRefusal(err):
		// A lookup may find more in a real cluster, and "required" or "fail" may ask for other values on an upgrade.
		d.note(finding.Inconclusive, "its own next upgrade does not render offline: "+helm.OneLine(err))
	default:
		failure := chart.Failure(err, next.rendering)
		failure.Message = "on any upgrade, " + failure.Message
		d.result.Report(failure)
	}
}

// deleteLeftovers removes what the old manifest had and the new one lacks.
func (d *deployment) deleteLeftovers() {
	if len(d.rendering.Problems()) > 0 {
		return // The upgrade fails before it deletes, and the unreadable document may be the CRD.
	}
	remaining := map[cluster.ID]bool{}
	for _, object := range d.rendering.Manifest() {
		remaining[d.identify(object.Object)] = true
	}
	for _, old := range d.previous.Objects {
		if remaining[d.identify(old)] || old.Annotations()[resourcePolicy] == "keep" {
			continue
		}
		if old.IsCRD() {
			d.reportDeletedCRD(old)
		} else {
			d.cluster.Delete(d.identify(old))
		}
	}
}

func (d *deployment) reportDeletedCRD(crd *manifest.Object) {
	const keep = `ship the annotation "` + resourcePolicy + `: keep" on it one release ahead`
	message := fmt.Sprintf("the upgrade to %s deletes this CRD and all its objects, because it is no longer in the manifest",
		d.release.place)
	hint := keep + ", and remove or move it only in the release after"
	if d.sameChart {
		message = "this CRD is rendered on install but not on upgrade, so the next upgrade deletes it and all its objects"
		hint = "render it always, or " + keep
	}
	if policy := crd.Annotations()[resourcePolicy]; strings.EqualFold(strings.TrimSpace(policy), "keep") {
		hint = fmt.Sprintf("%q does not protect it, only lower-case keep does; %s", policy, hint)
	}
	d.result.Report(atKind(crd, rules.CRDDeleted, message, hint))
}

// checkFolderChanges reports what an upgrade leaves undone, since it does not apply crds/.
func (d *deployment) checkFolderChanges() {
	for _, crd := range d.release.crdsFolder {
		definition := d.definitionOf(crd)
		isRendered := slices.ContainsFunc(d.rendering.Objects, func(object *helm.Object) bool { return object.ID() == crd.ID() })
		if d.sameChart || definition == nil || definition.Kind == nil || isRendered {
			continue
		}
		switch old := d.before.Get(d.identify(crd.Object)); {
		case old == nil:
			d.report(crd, rules.CRDNotUpgraded, "this CRD is new in crds/, and an upgrade does not install it", applyFolderHint)
		case old.Definition.Kind != nil && !equality.Semantic.DeepEqual(old.Definition.CRD.Spec, definition.CRD.Spec):
			d.report(crd, rules.CRDNotUpgraded, "this CRD has changed, and an upgrade leaves the old one in the cluster", applyFolderHint)
			d.result.Report(d.compare(old.Definition, definition)...)
		}
	}
}

// blameStaleFolder changes the hints of a resource that is refused only because its CRD in crds/ was not upgraded.
func (d *deployment) blameStaleFolder(object *helm.Object, findings []finding.Finding) {
	for _, crd := range d.release.crdsFolder {
		shipped := d.definitionOf(crd)
		if !shipped.Serves(object.GVK()) || shipped.Kind == nil || finding.HasError(d.dryRunWith(shipped, object)) {
			continue
		}
		for i := range findings {
			findings[i].Hint = fmt.Sprintf("it fits %s, but Helm does not upgrade crds/; %s", crd.Where(), applyFolderHint)
		}
	}
}
