package release

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/reference"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/workload"
)

// checkHookPods covers a hook whose Pod cannot be made or cannot start. The server takes the hook, and Helm waits in vain.
func (d *deployment) checkHookPods(hook *helm.Object, answer cluster.Answer) {
	template, hasOne := workload.TemplateOf(hook.Object)
	if !hasOne || hook.Kind() != "Job" && hook.Kind() != "Pod" || d.seeded {
		return
	}
	d.outcome.Result.Add(workload.Check(d.cluster, nil, []*cluster.Object{answer.Object}))
	if hook.Kind() == "Job" {
		d.requireForPods(hook, template, "this hook Job gets no pod and never finishes")
	}
	for _, use := range reference.OfPod(d.cluster, hook.Object, answer.ID.Namespace) {
		isLate := !use.IsOptional && d.cluster.Get(use.ID) == nil && d.shippedObject(use.ID) != nil
		if isLate && workload.IsKnown(use.At, d.cluster.OptionsOf(answer.Object)) {
			d.require(hook, cluster.Requirement{ID: use.ID, Path: use.At.Path}, "the Pod of this hook never starts")
		}
	}
}

// requireForPods reports only what is known to be absent. Anything else may turn up while the controller retries.
func (d *deployment) requireForPods(object *helm.Object, template manifest.Spot, consequence string) {
	namespace := d.identify(object.Object).Namespace
	for _, required := range d.cluster.MissingForPod(object.Object, template.Key("spec").Path, namespace) {
		if d.shippedObject(required.ID) != nil || d.cluster.IsComplete() {
			d.require(object, required, consequence)
		}
	}
}

// stored returns the objects of the manifest as the cluster has them.
func (d *deployment) stored() (objects []*cluster.Object) {
	for _, object := range d.rendering.Manifest() {
		if live := d.cluster.Get(d.identify(object.Object)); live != nil {
			objects = append(objects, live)
		}
	}
	return objects
}

// checkRunning asks what becomes of a release that is alone, once it is applied. A platform asks that of all its units.
func (d *deployment) checkRunning() {
	objects := d.stored()
	d.outcome.Result.Add(workload.Check(d.cluster, d.before, objects))
	for _, object := range d.rendering.Manifest() {
		if template, hasOne := workload.TemplateOf(object.Object); hasOne && object.Kind() != "Pod" {
			d.requireForPods(object, template, "this "+object.Kind()+" gets no Pod")
		}
	}
	broken := reference.Check(d.cluster, objects, d.release.settings.Name, d.release.chart.Name())
	for _, found := range append(broken, d.switchedOffServices(objects)...) {
		// What is known to be absent has been an error.
		isSaid := func(other finding.Finding) bool { return other.Subject == found.Subject && other.Field == found.Field }
		if !slices.ContainsFunc(d.outcome.Result.Findings, isSaid) {
			d.outcome.Result.Report(found)
		}
	}
	if upgrade := d.release.settings.Actions.Upgrade; upgrade.Method == profile.ServerSide && !upgrade.Force {
		for _, object := range objects {
			d.checkAutoscaler(object)
			d.checkAggregation(object)
		}
	}
}

// switchedOffServices reports the use of a Service in a release that has none, although one of its templates could give one.
// A name that the user has given is that of a Service of their own.
func (d *deployment) switchedOffServices(objects []*cluster.Object) (findings []finding.Finding) {
	if slices.ContainsFunc(d.rendering.Objects, func(object *helm.Object) bool { return object.Kind() == "Service" }) {
		return nil
	}
	templates := d.release.chart.Templates()
	index := slices.IndexFunc(templates, func(template *helm.Template) bool {
		return template.Syntax.Contains("Service") && slices.Contains(template.Syntax.WrittenKinds(), "Service")
	})
	if index < 0 {
		return nil
	}
	given := manifest.Scalars(d.release.chart.Given())
	for _, object := range objects {
		for _, use := range reference.MissingServices(d.cluster, object) {
			if !slices.Contains(given, use.ID.Name) && use.ID.Namespace == object.ID.Namespace {
				message := fmt.Sprintf("nothing makes %s, since %s renders nothing", use.ID, templates[index].FileName())
				const hint = "switch the Service on, or render it whenever this is rendered"
				findings = append(findings, use.At.Object.Finding(rules.BrokenReference, use.At.Path, message, hint))
			}
		}
	}
	return findings
}

var autoscalerKind = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}

// checkAutoscaler is an error if the autoscaler acts at once, and a warning if only load makes it.
func (d *deployment) checkAutoscaler(autoscaler *cluster.Object) {
	if autoscaler.ID.GroupKind != autoscalerKind || !autoscaler.IsValid() {
		return
	}
	spec := manifest.Spot{Object: autoscaler.Written}.Key("spec")
	name := spec.Key("scaleTargetRef", "name").Text()
	target := d.cluster.Get(d.cluster.IDOf(reference.ScaleTarget(autoscaler.Written), autoscaler.ID.Namespace, name))
	if target == nil || target.Origin.Unit != d.release.ID() {
		return
	}
	at := manifest.Spot{Object: target.Written}.Key("spec", "replicas")
	replicas, _ := at.Value().(int64)
	fewest, _ := spec.Key("minReplicas").Value().(int64)
	most, _ := spec.Key("maxReplicas").Value().(int64)
	fewest = max(fewest, 1)
	found := rules.LaterConflict(target.Written, at.Path, autoscaler.ID.String())
	switch {
	case replicas == 0 || d.release.chart.Uses("lookup"): // An autoscaler leaves 0 alone, and a lookup may keep its number.
	case replicas < fewest || replicas > most:
		d.outcome.Result.Report(found)
	case fewest < most:
		found.Message = "once it scales, " + found.Message
		d.outcome.Result.Report(found.AsWarning())
	}
}

var clusterRoleKind = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}

// checkAggregation reports the rules of a role into which the controller writes those of others.
func (d *deployment) checkAggregation(role *cluster.Object) {
	top := manifest.Spot{Object: role.Written}
	if role.ID.GroupKind != clusterRoleKind || top.Key("rules").Value() == nil {
		return
	}
	for _, written := range top.Key("aggregationRule", "clusterRoleSelectors").Items() {
		var typed metav1.LabelSelector
		fields, _ := written.Value().(map[string]any)
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &typed) // If not, the role has a finding.
		selector, err := metav1.LabelSelectorAsSelector(&typed)
		isPart := func(other *cluster.Object) bool {
			own := manifest.Spot{Object: other.Written}
			return len(own.Key("rules").Items()) > 0 && selector.Matches(labels.Set(workload.Strings(own.Key("metadata", "labels"))))
		}
		if err == nil && slices.ContainsFunc(d.cluster.List(clusterRoleKind, ""), isPart) {
			d.outcome.Result.Report(rules.LaterConflict(role.Written, manifest.Keys("rules"), "the aggregation controller"))
			return
		}
	}
}
