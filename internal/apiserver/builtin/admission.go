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
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/apis/certificates"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	"k8s.io/kubernetes/plugin/pkg/admission/certificates/subjectrestriction"
	"k8s.io/kubernetes/plugin/pkg/admission/priority"
	podsecurity "k8s.io/pod-security-admission/api"
)

// admissionStep is a part of one of the server's default plugins. Each passes over the writes that are not its concern.
// Those here work on the typed object of a built-in kind. Policies, webhooks and quota are in package admission.
type admissionStep func(*write, context.Context) field.ErrorList

// The steps, in the server's order.
var (
	mutatingSteps = []admissionStep{
		forKind((*write).defaultLimits), forKind((*write).defaultServiceAccount), forKind((*write).setPriority),
		forKind((*write).defaultTolerations), forKind((*write).defaultStorageClass), forKind((*write).applyRuntimeClass),
		forKind((*write).defaultIngressClass),
	}
	validatingSteps = []admissionStep{
		forKind((*write).admitPodLimits), forKind((*write).admitClaimLimits),
		forKind((*write).admitPodSecurityLabels), forKind((*write).admitPodSecurity), forKind((*write).admitGlobalDefault),
		forKind((*write).admitResize), forKind((*write).admitOverhead), forKind((*write).admitSubject),
		(*write).admitAdminAccess,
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
