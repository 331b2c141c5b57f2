package builtin

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/helper"
	"k8s.io/kubernetes/pkg/apis/networking"
	"k8s.io/kubernetes/pkg/apis/resource"
	storageutil "k8s.io/kubernetes/pkg/apis/storage/util"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
)

// lookUp returns the objects of a kind that a write can see. One that does not decode has its own finding.
func lookUp[T any, P interface {
	*T
	runtime.Object
}](w *write, group, kind string) (found []P) {
	if w.request.Lookup == nil {
		return nil
	}
	for _, value := range w.request.Lookup(schema.GroupKind{Group: group, Kind: kind}, w.request.Namespace) {
		if typed, err := Decode[T, P](value); err == nil {
			found = append(found, typed)
		}
	}
	return found
}

func named[P metav1.Object](objects []P, name string) (found P) {
	if index := slices.IndexFunc(objects, func(object P) bool { return object.GetName() == name }); index >= 0 {
		return objects[index]
	}
	return found
}

// namespace returns that of the write, or nil if its labels are not known.
func (w *write) namespace() *corev1.Namespace {
	return named(lookUp[corev1.Namespace](w, "", "Namespace"), w.request.Namespace)
}

// defaultStorageClass leaves a claim without one if several are the default. The server takes the newest, which is not known.
func (w *write) defaultStorageClass(_ context.Context, claim *core.PersistentVolumeClaim) field.ErrorList {
	if w.old != nil || helper.PersistentVolumeClaimHasClass(claim) {
		return nil
	}
	classes := lookUp[storagev1.StorageClass](w, storagev1.GroupName, "StorageClass")
	isOther := func(class *storagev1.StorageClass) bool { return !storageutil.IsDefaultAnnotation(class.ObjectMeta) }
	if classes = slices.DeleteFunc(classes, isOther); len(classes) == 1 {
		claim.Spec.StorageClassName = &classes[0].Name
	}
	return nil
}

func (w *write) defaultIngressClass(_ context.Context, ingress *networking.Ingress) field.ErrorList {
	if _, hasOldClass := ingress.Annotations["kubernetes.io/ingress.class"]; hasOldClass || w.old != nil {
		return nil
	}
	classes := lookUp[networkingv1.IngressClass](w, networkingv1.GroupName, "IngressClass")
	isOther := func(class *networkingv1.IngressClass) bool {
		return class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] != "true"
	}
	if classes = slices.DeleteFunc(classes, isOther); len(classes) == 1 && ingress.Spec.IngressClassName == nil {
		ingress.Spec.IngressClassName = &classes[0].Name
	}
	return nil
}

var claimSize = field.NewPath("spec", "resources", "requests", "storage")

func (w *write) admitClaimLimits(_ context.Context, claim *core.PersistentVolumeClaim) (errs field.ErrorList) {
	for _, limits := range lookUp[corev1.LimitRange](w, "", "LimitRange") {
		if err := limitranger.PersistentVolumeClaimValidateLimitFunc(limits, claim); err != nil {
			errs = append(errs, outsideLimits(claimSize, limits, err))
		}
	}
	return errs
}

// admitResize lets a claim grow unless its class is known not to. The plugin would also refuse where that is not known.
func (w *write) admitResize(_ context.Context, claim *core.PersistentVolumeClaim) field.ErrorList {
	old, isUpdate := w.old.(*core.PersistentVolumeClaim)
	if !isUpdate || claim.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
		return nil
	}
	class := named(lookUp[storagev1.StorageClass](w, storagev1.GroupName, "StorageClass"), helper.GetPersistentVolumeClaimClass(old))
	if class == nil || class.AllowVolumeExpansion != nil && *class.AllowVolumeExpansion {
		return nil
	}
	return field.ErrorList{field.Forbidden(claimSize, fmt.Sprintf("the StorageClass %s has no allowVolumeExpansion", class.Name))}
}

// admitAdminAccess does what the strategies would, if they could see the namespace.
func (w *write) admitAdminAccess(context.Context) field.ErrorList {
	path := field.NewPath("spec")
	var requests []resource.DeviceRequest
	switch claim := w.object.(type) {
	case *resource.ResourceClaim:
		requests = claim.Spec.Devices.Requests
	case *resource.ResourceClaimTemplate:
		requests, path = claim.Spec.Spec.Devices.Requests, path.Child("spec")
	}
	index := slices.IndexFunc(requests, func(request resource.DeviceRequest) bool {
		return request.Exactly != nil && request.Exactly.AdminAccess != nil && *request.Exactly.AdminAccess
	})
	if index < 0 || w.old != nil || w.namespace() == nil || w.namespace().Labels[resourcev1.DRAAdminNamespaceLabelKey] == "true" {
		return nil
	}
	detail := "admin access to devices requires the label " + resourcev1.DRAAdminNamespaceLabelKey + ": true on the namespace"
	return field.ErrorList{field.Forbidden(path.Child("devices", "requests").Index(index).Child("exactly", "adminAccess"), detail)}
}
