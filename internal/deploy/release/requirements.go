package release

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// require accounts for something that the server's admission wants, and the cluster lacks.
func (d *deployment) require(object *helm.Object, required cluster.Requirement, consequence string) {
	if d.missing[required.ID] {
		return
	}
	d.missing[required.ID] = true
	switch late := d.shippedObject(required.ID); {
	case late == nil:
		d.release.setting.lacksObject(d, object, required, consequence)
	case d.applier.HasStored(required.ID):
		message := fmt.Sprintf("%s, because %s has been deleted with its hook by then", consequence, required.ID)
		d.reportMissing(object, required, rules.ApplyOrder, message, "take hook-succeeded out of its delete policy in "+late.Where())
	default:
		message := fmt.Sprintf("%s, because %s comes only later, from %s", consequence, required.ID, late.Where())
		const hint = "make that a hook that runs first, by a lower helm.sh/hook-weight, or make this a post-install hook"
		d.reportMissing(object, required, rules.ApplyOrder, message, hint)
	}
}

func (d *deployment) reportMissing(object *helm.Object, required cluster.Requirement, rule finding.Rule, message, hint string) {
	d.outcome.Result.Report(object.Finding(rule, required.Path, message, hint).Because(required.ID.String()))
}

// shippedObject returns the chart's own object with an ID, if an install or upgrade applies one.
func (d *deployment) shippedObject(id cluster.ID) *helm.Object {
	pre, post := d.events()
	candidates := slices.Concat(d.rendering.Manifest(), d.rendering.Hooks(pre), d.rendering.Hooks(post))
	if index := slices.IndexFunc(candidates, func(object *helm.Object) bool { return d.identify(object.Object) == id }); index >= 0 {
		return candidates[index]
	}
	return nil
}
