package workload

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/admission"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Check puts what each of some objects makes to a cluster, where it need not be stored. before, if set, is the cluster
// that had their last revision.
func Check(c, before *cluster.Cluster, objects []*cluster.Object) (result finding.Result) {
	for _, object := range objects {
		template, hasOne := TemplateOf(object.Written)
		if !hasOne || !object.IsValid() {
			continue
		}
		options := c.OptionsOf(object)
		isMutated := false
		if made := broodOf(object); made != nil && made.count > 0 {
			t := &trial{cluster: c, object: object, brood: made, options: options, result: &result}
			if before != nil {
				t.old = before.Get(object.ID)
			}
			isMutated = t.run(template.Path)
		}
		if !isMutated {
			result.Report(checkContainers(template, options)...)
		}
	}
	return result
}

// trial is that of one workload.
type trial struct {
	cluster *cluster.Cluster
	// old is the last revision of the object, or nil.
	object, old *cluster.Object
	*brood
	options rules.Options
	result  *finding.Result
}

// run reports whether a webhook may change the Pod.
func (t *trial) run(template manifest.Path) (isMutated bool) {
	for i := range t.claims {
		at := manifest.Keys("spec", "volumeClaimTemplates").Index(i)
		t.try(rules.Subject{Object: t.object.Written, Made: "claim", Template: at}, toMap(&t.claims[i]), i)
	}
	answer := t.try(rules.Subject{Object: t.object.Written, Made: "Pod", Template: template}, toMap(t.pod), -1)
	for _, call := range answer.Calls {
		isMutated = isMutated || call.IsMutating
		t.checkOwnWebhook(call, template)
	}
	return isMutated
}

// try takes the index of a claim, or -1 for the Pod.
func (t *trial) try(subject rules.Subject, made map[string]any, claim int) cluster.Trial {
	answer := t.cluster.Try(made)
	t.result.Report(rules.RefusedToMake(subject, made, answer.Errors, t.options)...)
	t.result.Report(rules.Decisions(subject, answer.Denials, answer.Warnings, t.options)...)
	for _, policy := range answer.Unknown {
		t.result.Notes = append(t.result.Notes, rules.UnknownPolicy(policy))
	}
	isCountKnown := !t.object.Written.IsMarked(manifest.Unknown, manifest.Keys("spec", "replicas"))
	if len(answer.Errors)+len(answer.Denials) == 0 && isCountKnown {
		t.checkQuota(subject, answer.Request, claim)
	}
	return answer
}

// checkQuota asks whether the last of the copies fits, and then whether a rollout can start.
func (t *trial) checkQuota(subject rules.Subject, request admission.Request, claim int) {
	ledger := admission.NewLedger(t.cluster, request)
	// A claim that is there already is not made again.
	if ledger == nil || t.cluster.Get(t.cluster.IDOf(request.Kind.GroupKind(), request.Namespace, request.Name)) != nil {
		return
	}
	t.addOthers(ledger, claim)
	steady := ledger.Fork()
	steady.Add(request.Object(), t.count-1, false)
	if t.object.IsCounted() {
		steady.Forget(request.Object(), t.count)
	}
	denials := steady.Check(request)
	if old := t.rolledOut(); len(denials) == 0 && old != nil {
		ledger.Add(t.cluster.Try(toMap(old.pod)).Request.Object(), min(old.count, t.count), t.old.IsCounted())
		denials = ledger.Check(request)
		subject.When = "the rollout never starts, since it keeps the old Pods until a new one runs: "
	}
	t.result.Report(rules.Decisions(subject, denials, nil, t.options)...)
}

// rolledOut returns the old Pods of an upgrade that replaces them only once it has one more, or nil.
func (t *trial) rolledOut() *brood {
	if t.old == nil || !t.surges {
		return nil
	}
	old := broodOf(t.old)
	if old == nil || reflect.DeepEqual(old.pod, t.pod) {
		return nil
	}
	return old
}

var lasting = []string{"DaemonSet", "Deployment", "StatefulSet"}

// addOthers counts what the other workloads of the namespace make and, for a claim, the workload's earlier claims.
func (t *trial) addOthers(ledger *admission.Ledger, claim int) {
	add := func(owner *cluster.Object, made map[string]any, copies int) {
		if answer := t.cluster.Try(made); len(answer.Errors) == 0 {
			ledger.Add(answer.Request.Object(), copies, owner.IsCounted())
		}
	}
	for _, kind := range lasting {
		for _, other := range t.cluster.List(schema.GroupKind{Group: "apps", Kind: kind}, t.object.ID.Namespace) {
			made := broodOf(other)
			switch {
			case made == nil || other.IsAssumed() || other.Written.IsMarked(manifest.Unknown, nil):
			case claim < 0 && other.ID != t.object.ID:
				add(other, toMap(made.pod), made.count)
			case claim >= 0:
				for i, each := range made.claims {
					id := t.cluster.IDOf(schema.GroupKind{Kind: each.Kind}, each.Namespace, each.Name)
					if t.cluster.Get(id) == nil && (other.ID != t.object.ID || i < claim) {
						add(other, toMap(&each), made.count)
					}
				}
			}
		}
	}
}

// checkOwnWebhook reports a webhook that must be asked before its own Pods can be made.
func (t *trial) checkOwnWebhook(call admission.Call, template manifest.Path) {
	if call.Service == nil || call.Service.Namespace != t.pod.Namespace {
		return
	}
	service := t.cluster.Get(t.cluster.IDOf(schema.GroupKind{Kind: "Service"}, call.Service.Namespace, call.Service.Name))
	if service == nil || !Selects(service.Written, t.pod.Labels) {
		return
	}
	message := fmt.Sprintf("the webhook %s fails closed and is asked about its own Pods, so none can be made while none runs",
		call.Name)
	const hint = "leave its own namespace out with a namespaceSelector, or its Pods with an objectSelector"
	t.result.Report(t.object.Written.Finding(rules.WebhookUnavailable, template, message, hint).AsWarning().Because(call.Name))
}

// Selects reports whether a Service sends requests to a Pod with some labels.
func Selects(service *manifest.Object, podLabels map[string]string) bool {
	selector := Strings(manifest.Spot{Object: service}.Key("spec", "selector"))
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(labels.Set(podLabels))
}

// Strings returns a map of labels.
func Strings(at manifest.Spot) map[string]string {
	entries, _ := at.Value().(map[string]any)
	texts := map[string]string{}
	for key, value := range entries {
		texts[key], _ = value.(string)
	}
	return texts
}
