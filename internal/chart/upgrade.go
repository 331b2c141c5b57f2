package chart

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/cozystack/crdgate/internal/rules"
)

const resourcePolicy = "helm.sh/resource-policy"

// upgradeFrom renders and applies a chart over an installed release, which may be its own.
func (c *loaded) upgradeFrom(old *deployment, fromFolder []*item) (*deployment, error) {
	d := &deployment{loaded: c, upgrade: true, before: old.cluster, cluster: old.cluster.clone(), fromFolder: fromFolder}
	var err error
	if d.rendering, err = c.render(scene{cluster: d.before, upgrade: true}); err != nil {
		return d, err
	}
	d.apply()
	d.checkDeletions(old)
	if old.loaded != c {
		d.checkFolderChanges()
	}
	return d, nil
}

func (d *deployment) checkDeletions(old *deployment) {
	remaining := map[string]bool{}
	for _, i := range d.manifest() {
		remaining[i.ID()] = true
	}
	for _, document := range d.documents {
		if len(document.problems) > 0 {
			return // The upgrade fails before it deletes, and the unreadable document may be the CRD.
		}
	}
	for _, crd := range old.manifest() {
		policy := crd.Annotations()[resourcePolicy]
		if !crd.IsCRD() || remaining[crd.ID()] || policy == "keep" {
			continue
		}
		message := fmt.Sprintf("the upgrade to %s deletes this CRD and all its objects, because it is no longer in the manifest", d.path)
		hint := fmt.Sprintf(`ship the annotation "%s: keep" on it one release ahead, and remove or move it only in the release after`, resourcePolicy)
		if old.loaded == d.loaded {
			message = "this CRD is rendered on install but not on upgrade, so the next upgrade deletes it and all its objects"
			hint = fmt.Sprintf(`render it always, or ship the annotation "%s: keep" on it one release ahead`, resourcePolicy)
		}
		if strings.EqualFold(strings.TrimSpace(policy), "keep") {
			hint = fmt.Sprintf("%q does not protect it, only lower-case keep does; %s", policy, hint)
		}
		d.Report(crd.report(rules.CRDDeleted, message, hint))
	}
}

func (d *deployment) checkFolderChanges() {
	for _, crd := range d.fromFolder {
		if crd.kind == nil || d.isRendered(crd) {
			continue
		}
		switch old := d.before.objects[d.before.identify(crd, "")]; {
		case old == nil:
			d.Report(crd.report(rules.CRDNotUpgraded, "this CRD is new in crds/, and an upgrade does not install it", applyFolderHint))
		case old.kind != nil && !equality.Semantic.DeepEqual(old.definition.CRD.Spec, crd.definition.CRD.Spec):
			d.Report(crd.report(rules.CRDNotUpgraded, "this CRD has changed, and an upgrade leaves the old one in the cluster", applyFolderHint))
			d.Report(d.compare(old, crd)...)
		}
	}
}

func (d *deployment) isRendered(crd *item) bool {
	return slices.ContainsFunc(d.items, func(i *item) bool { return i.ID() == crd.ID() })
}
