package release

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/admission"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/workload"
)

// checkCall reports a webhook that fails closed, and that cannot answer when it is asked about an object.
func (d *deployment) checkCall(object *helm.Object, call admission.Call) {
	if call.Service == nil {
		return
	}
	id := cluster.ID{GroupKind: schema.GroupKind{Kind: "Service"}, Namespace: call.Service.Namespace, Name: call.Service.Name}
	if d.missing[id] {
		return
	}
	isOwn := d.shippedObject(d.identify(call.Configuration)) != nil && id.Namespace == d.release.settings.Namespace
	service, late := d.cluster.Get(id), d.shippedObject(id)
	problem, hint, heals := "", "", false
	switch {
	case service == nil && late != nil:
		problem, hint = fmt.Sprintf("its %s comes only later", id), "apply this after it, or give the webhook failurePolicy: Ignore"
	case service == nil && (isOwn || d.cluster.IsComplete()):
		problem, hint = fmt.Sprintf("nothing makes its %s", id), "correct the Service's name in "+call.Configuration.Where()
	case service != nil && object.Role == helm.InManifest && d.isJustStarted(service):
		problem = "its Pods have only just been asked for"
		hint = "move this into a release that comes later, or into a post-install hook with --wait"
		heals = d.release.settings.RetriesInPlace
	default:
		return
	}
	d.missing[id] = true
	message := fmt.Sprintf("the webhook %s must be asked about this %s, and %s, so the %s fails",
		call.Name, object.Kind(), problem, d.verb())
	found := atKind(object.Object, rules.WebhookUnavailable, message, hint).Because(call.Name)
	if heals {
		found.Message += " until a retry succeeds"
		found = found.AsWarning()
	}
	d.outcome.Result.Report(found)
}

// isJustStarted reports whether the manifest has workloads behind a Service, and all are new with this deployment.
func (d *deployment) isJustStarted(service *cluster.Object) bool {
	behind := slices.DeleteFunc(d.rendering.Manifest(), func(object *helm.Object) bool {
		template, hasPods := workload.TemplateOf(object.Object)
		return !hasPods || !workload.Selects(service.Written, workload.Strings(template.Key("metadata", "labels")))
	})
	return len(behind) > 0 && !slices.ContainsFunc(behind, func(object *helm.Object) bool {
		return d.before.Get(d.identify(object.Object)) != nil
	})
}
