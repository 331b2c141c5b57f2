package builtin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"
	"k8s.io/kubernetes/pkg/apis/core"
	corev1conversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
	"k8s.io/kubernetes/plugin/pkg/admission/runtimeclass"
	"k8s.io/kubernetes/plugin/pkg/admission/serviceaccount"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

func (w *write) defaultTolerations(ctx context.Context, _ *core.Pod) field.ErrorList {
	plugin := defaulttolerationseconds.NewDefaultTolerationSeconds()
	plugin.InspectFeatureGates(feature.DefaultFeatureGate)
	return forbidden(field.NewPath("spec", "tolerations"), plugin.Admit(ctx, w.attributes(), nil))
}

func (w *write) defaultServiceAccount(_ context.Context, pod *core.Pod) field.ErrorList {
	if _, isMirror := pod.Annotations[core.MirrorPodAnnotationKey]; !isMirror && w.old == nil {
		pod.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, serviceaccount.DefaultServiceAccountName)
		pod.Spec.DeprecatedServiceAccount = pod.Spec.ServiceAccountName //nolint:staticcheck // Validation wants both.
		w.mountToken(pod)
	}
	return nil
}

func (w *write) setPriority(ctx context.Context, pod *core.Pod) field.ErrorList {
	if old, isUpdate := w.old.(*core.Pod); isUpdate {
		keepAdmitted(&pod.Spec, &old.Spec)
		return nil
	}
	classes := lookUp[schedulingv1.PriorityClass](w, schedulingv1.GroupName, "PriorityClass")
	if name := pod.Spec.PriorityClassName; name != "" && named(classes, name) == nil {
		return nil // That is a requirement of the cluster.
	}
	plugin, store := newPriorityPlugin()
	for _, class := range classes {
		_ = store.Add(class) // It has a name.
	}
	err := plugin.Admit(ctx, w.attributes(), nil)
	if err != nil && strings.Contains(err.Error(), "PreemptionPolicy") {
		return forbidden(field.NewPath("spec", "preemptionPolicy"), err)
	}
	return forbidden(field.NewPath("spec", "priority"), err)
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

const tokenVolume = serviceaccount.ServiceAccountVolumeName + "-xxxxx"

// mountToken gives the Pod the volume that a policy then sees.
func (w *write) mountToken(pod *core.Pod) {
	mounts := pod.Spec.AutomountServiceAccountToken
	if account := named(lookUp[corev1.ServiceAccount](w, "", "ServiceAccount"), pod.Spec.ServiceAccountName); account != nil {
		mounts = cmp.Or(mounts, account.AutomountServiceAccountToken)
	}
	if mounts != nil && !*mounts {
		return
	}
	mount := core.VolumeMount{Name: tokenVolume, ReadOnly: true, MountPath: serviceaccount.DefaultAPITokenMountPath}
	isUsed := false
	for _, containers := range [][]core.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, container := range containers {
			if !slices.ContainsFunc(container.VolumeMounts, func(own core.VolumeMount) bool { return own.MountPath == mount.MountPath }) {
				containers[i].VolumeMounts = append(containers[i].VolumeMounts, mount)
				isUsed = true
			}
		}
	}
	if isUsed {
		source := core.VolumeSource{Projected: serviceaccount.TokenVolumeSource()}
		pod.Spec.Volumes = append(pod.Spec.Volumes, core.Volume{Name: tokenVolume, VolumeSource: source})
	}
}

func (w *write) defaultLimits(_ context.Context, pod *core.Pod) field.ErrorList {
	for _, limits := range lookUp[corev1.LimitRange](w, "", "LimitRange") {
		if w.old == nil {
			_ = limitranger.PodMutateLimitFunc(limits, pod) // It returns no error.
		}
	}
	return nil
}

func (w *write) admitPodLimits(_ context.Context, pod *core.Pod) (errs field.ErrorList) {
	for _, limits := range lookUp[corev1.LimitRange](w, "", "LimitRange") {
		if err := limitranger.PodValidateLimitFunc(limits, pod); err != nil && w.old == nil {
			errs = append(errs, outsideLimits(field.NewPath("spec", "containers"), limits, err))
		}
	}
	return errs
}

// outsideLimits sorts the complaints, which come in the order of a map.
func outsideLimits(path *field.Path, limits *corev1.LimitRange, err error) *field.Error {
	var complaints []string
	for _, each := range utilerrors.Flatten(utilerrors.NewAggregate([]error{err})).Errors() {
		complaints = append(complaints, each.Error())
	}
	slices.Sort(complaints)
	return field.Forbidden(path, fmt.Sprintf("by the LimitRange %s, %s", limits.Name, strings.Join(complaints, "; ")))
}

func (w *write) applyRuntimeClass(ctx context.Context, pod *core.Pod) field.ErrorList {
	if w.old != nil || pod.Spec.RuntimeClassName == nil {
		return nil
	}
	class := named(lookUp[nodev1.RuntimeClass](w, nodev1.GroupName, "RuntimeClass"), *pod.Spec.RuntimeClassName)
	if class == nil {
		return nil
	}
	factory := informers.NewSharedInformerFactory(nil, 0)
	plugin := runtimeclass.NewRuntimeClass()
	plugin.SetExternalKubeInformerFactory(factory)
	plugin.SetReadyFunc(func() bool { return true })
	_ = factory.Node().V1().RuntimeClasses().Informer().GetStore().Add(class) // It has a name.
	return forbidden(field.NewPath("spec", "runtimeClassName"), plugin.Admit(ctx, w.attributes(), nil))
}

var podSecurity = sync.OnceValue(func() policy.Evaluator {
	evaluator, _ := policy.NewEvaluator(policy.DefaultChecks(), nil) // The default checks are sound.
	return evaluator
})

// admitPodSecurity holds a new Pod to the level that its namespace enforces.
func (w *write) admitPodSecurity(_ context.Context, pod *core.Pod) field.ErrorList {
	namespace := w.namespace()
	if namespace == nil || w.old != nil || namespace.Labels[podsecurity.EnforceLevelLabel] == "" {
		return nil
	}
	levels, errs := podsecurity.PolicyToEvaluate(namespace.Labels, podsecurity.Policy{
		Enforce: podsecurity.LevelVersion{Version: podsecurity.LatestVersion()},
	})
	var versioned corev1.Pod
	if len(errs) > 0 || corev1conversion.Convert_core_Pod_To_v1_Pod(pod, &versioned, nil) != nil {
		return nil // The labels are a finding of the Namespace.
	}
	// The latest checks of a release are its own.
	checked := levels.Enforce
	if own := podsecurity.MajorMinorVersion(1, int(w.endpoint.release)); own.Older(checked.Version) {
		checked.Version = own
	}
	result := policy.AggregateCheckResults(podSecurity().EvaluatePod(checked, &versioned.ObjectMeta, &versioned.Spec))
	if result.Allowed {
		return nil
	}
	detail := fmt.Sprintf("violates PodSecurity %q: %s", levels.Enforce, result.ForbiddenDetail())
	return field.ErrorList{field.Forbidden(field.NewPath("spec"), detail)}
}
