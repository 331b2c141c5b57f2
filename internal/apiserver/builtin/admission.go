package builtin

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/apis/certificates"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	"k8s.io/kubernetes/plugin/pkg/admission/certificates/subjectrestriction"
	"k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds"
	"k8s.io/kubernetes/plugin/pkg/admission/priority"
	"k8s.io/kubernetes/plugin/pkg/admission/runtimeclass"
	"k8s.io/kubernetes/plugin/pkg/admission/serviceaccount"
	podsecurity "k8s.io/pod-security-admission/api"
)

// admissionStep is a part of one of the server's default plugins. Each passes over the writes that are not its concern.
// Those here work on the typed object and need none of another kind. The others are in package cluster.
type admissionStep func(*write, context.Context) field.ErrorList

// The steps, in the server's order.
var (
	mutatingSteps = []admissionStep{
		forKind((*write).defaultTolerations), forKind((*write).defaultServiceAccount), forKind((*write).setPriority),
	}
	validatingSteps = []admissionStep{
		forKind((*write).admitPodSecurityLabels), forKind((*write).admitGlobalDefault),
		forKind((*write).admitOverhead), forKind((*write).admitSubject),
	}
)

// forKind returns a step that runs for the objects of one Go type.
func forKind[T any](step func(*write, context.Context, T) field.ErrorList) admissionStep {
	return func(w *write, ctx context.Context) field.ErrorList {
		if object, matches := w.object.(T); matches {
			return step(w, ctx, object)
		}
		return nil
	}
}

func (w *write) defaultTolerations(ctx context.Context, _ *core.Pod) field.ErrorList {
	plugin := defaulttolerationseconds.NewDefaultTolerationSeconds()
	plugin.InspectFeatureGates(feature.DefaultFeatureGate)
	return forbidden(field.NewPath("spec", "tolerations"), plugin.Admit(ctx, w.attributes(), nil))
}

func (w *write) defaultServiceAccount(_ context.Context, pod *core.Pod) field.ErrorList {
	if _, isMirror := pod.Annotations[core.MirrorPodAnnotationKey]; !isMirror && w.old == nil {
		pod.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, serviceaccount.DefaultServiceAccountName)
		pod.Spec.DeprecatedServiceAccount = pod.Spec.ServiceAccountName //nolint:staticcheck // Validation wants both.
	}
	return nil
}

func (w *write) setPriority(ctx context.Context, pod *core.Pod) field.ErrorList {
	if old, isUpdate := w.old.(*core.Pod); isUpdate {
		keepAdmitted(&pod.Spec, &old.Spec)
		return nil
	}
	if pod.Spec.PriorityClassName != "" {
		return nil
	}
	blamed := field.NewPath("spec", "preemptionPolicy")
	if pod.Spec.Priority != nil && *pod.Spec.Priority != scheduling.DefaultPriorityWhenNoDefaultClassExists {
		blamed = field.NewPath("spec", "priority")
	}
	plugin, _ := newPriorityPlugin()
	return forbidden(blamed, plugin.Admit(ctx, w.attributes(), nil))
}

// keepAdmitted makes an update agree with the stored Pod on what admission set when it was created. What a
// PriorityClass gave is not known here, so an update that spells it out is believed.
func keepAdmitted(updated, old *core.PodSpec) {
	updated.Priority = cmp.Or(updated.Priority, old.Priority)
	updated.PreemptionPolicy = cmp.Or(updated.PreemptionPolicy, old.PreemptionPolicy)
	old.Priority = cmp.Or(old.Priority, updated.Priority)
	old.PreemptionPolicy = cmp.Or(old.PreemptionPolicy, updated.PreemptionPolicy)
}

func (w *write) admitOverhead(ctx context.Context, pod *core.Pod) field.ErrorList {
	if w.old != nil || pod.Spec.RuntimeClassName != nil {
		return nil
	}
	return forbidden(field.NewPath("spec", "overhead"), runtimeclass.NewRuntimeClass().Validate(ctx, w.attributes(), nil))
}

func (w *write) admitSubject(ctx context.Context, _ *certificates.CertificateSigningRequest) field.ErrorList {
	if w.old != nil {
		return nil
	}
	return forbidden(field.NewPath("spec", "request"), subjectrestriction.NewPlugin().Validate(ctx, w.attributes(), nil))
}

func (w *write) admitGlobalDefault(ctx context.Context, admitted *scheduling.PriorityClass) field.ErrorList {
	if !admitted.GlobalDefault {
		return nil
	}
	plugin, classes := newPriorityPlugin()
	for other := range w.others() {
		class := &schedulingv1.PriorityClass{}
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(other, class)
		if err == nil {
			err = classes.Add(class)
		}
		if err != nil {
			return field.ErrorList{field.InternalError(nil, fmt.Errorf("reading another PriorityClass: %w", err))}
		}
	}
	return forbidden(field.NewPath("globalDefault"), plugin.Validate(ctx, w.attributes(), nil))
}

// newPriorityPlugin returns the plugin and the classes that it sees. The informer is never started.
func newPriorityPlugin() (*priority.Plugin, cache.Store) {
	factory := informers.NewSharedInformerFactory(nil, 0)
	plugin := priority.NewPlugin()
	plugin.SetExternalKubeInformerFactory(factory)
	return plugin, factory.Scheduling().V1().PriorityClasses().Informer().GetStore()
}

// admitPodSecurityLabels refuses a Namespace whose Pod Security labels do not parse, unless they were so before.
func (w *write) admitPodSecurityLabels(_ context.Context, namespace *core.Namespace) field.ErrorList {
	_, errs := podsecurity.PolicyToEvaluate(namespace.Labels, podsecurity.Policy{})
	if w.old == nil {
		return errs
	}
	_, oldErrs := podsecurity.PolicyToEvaluate(w.old.GetLabels(), podsecurity.Policy{})
	if reflect.DeepEqual(errs, oldErrs) {
		return nil
	}
	return errs
}

func (w *write) attributes() admission.Attributes {
	operation := admission.Update
	if w.old == nil {
		operation = admission.Create
	}
	return admission.NewAttributesRecord(w.object, w.old, w.endpoint.kind, w.request.Namespace, w.object.GetName(),
		w.resource, "", operation, nil, false, nil)
}

// others yields the other stored objects of the kind.
func (w *write) others() iter.Seq[map[string]any] {
	if w.request.Others == nil {
		return slices.Values([]map[string]any{})
	}
	return w.request.Others
}

// forbidden places a plugin's refusal, which names no field. It returns nil for nil.
func forbidden(path *field.Path, err error) field.ErrorList {
	if err == nil {
		return nil
	}
	_, reason, _ := strings.Cut(err.Error(), " is forbidden: ")
	return field.ErrorList{field.Forbidden(path, cmp.Or(reason, err.Error()))}
}
