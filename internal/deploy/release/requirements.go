package release

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// checkRequirements looks for what the server's admission wants before it creates an object.
func (d *deployment) checkRequirements(object *helm.Object) {
	for _, required := range d.cluster.Requirements(object.Object, d.release.settings.Namespace) {
		d.require(object, required, fmt.Sprintf("the API server refuses this %s", object.Kind()))
	}
}

// checkJobPods covers a hook Job whose pods cannot be created. The server takes the Job, and Helm waits for it in vain.
func (d *deployment) checkJobPods(hook *helm.Object) {
	id := d.identify(hook.Object)
	if id.GroupKind != (schema.GroupKind{Group: "batch", Kind: "Job"}) {
		return
	}
	for _, required := range d.cluster.PodRequirements(hook.Object, manifest.Keys("spec", "template", "spec"), id.Namespace) {
		// Any other may turn up while the Job retries.
		if d.shippedObject(required.ID) != nil {
			d.require(hook, required, "this hook Job gets no pod and never finishes")
		}
	}
}

func (d *deployment) require(object *helm.Object, required cluster.Requirement, consequence string) {
	if d.cluster.Get(required.ID) != nil || d.missing[required.ID] {
		return
	}
	d.missing[required.ID] = true
	report := func(rule finding.Rule, reason, hint string) {
		message := fmt.Sprintf("%s, because %s %s", consequence, required.ID, reason)
		d.result.Report(object.Finding(rule, required.Path, message, hint).Because(required.ID.String()))
	}
	switch late := d.shippedObject(required.ID); {
	case late != nil && d.applied[required.ID] != nil:
		report(rules.ApplyOrder, "has been deleted with its hook by then",
			"take hook-succeeded out of its delete policy in "+late.Where())
	case late != nil:
		report(rules.ApplyOrder, "comes only later, from "+late.Where(),
			"make that a hook that runs first, by a lower helm.sh/hook-weight, or make this a post-install hook")
	case d.isManaged():
		place := deploy.At(object.Object, required.Path)
		d.needs = append(d.needs, deploy.Need{Object: required.ID, Effect: deploy.Stalls, Place: place})
	case d.cluster.IsComplete():
		report(rules.MissingPrerequisite, "is in neither the chart nor the cluster", "create it first, or add it to --installed")
	default:
		d.note(finding.Prerequisite, required.ID.String())
	}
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
