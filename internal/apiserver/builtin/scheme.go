package builtin

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	aggregatorinstall "k8s.io/kube-aggregator/pkg/apis/apiregistration/install"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	admissionregistrationv1 "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsv1 "k8s.io/kubernetes/pkg/apis/apps/v1"
	"k8s.io/kubernetes/pkg/apis/autoscaling"
	autoscalingv1 "k8s.io/kubernetes/pkg/apis/autoscaling/v1"
	autoscalingv2 "k8s.io/kubernetes/pkg/apis/autoscaling/v2"
	"k8s.io/kubernetes/pkg/apis/batch"
	batchv1 "k8s.io/kubernetes/pkg/apis/batch/v1"
	"k8s.io/kubernetes/pkg/apis/certificates"
	certificatesv1 "k8s.io/kubernetes/pkg/apis/certificates/v1"
	"k8s.io/kubernetes/pkg/apis/coordination"
	coordinationv1 "k8s.io/kubernetes/pkg/apis/coordination/v1"
	"k8s.io/kubernetes/pkg/apis/core"
	corev1 "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/discovery"
	discoveryv1 "k8s.io/kubernetes/pkg/apis/discovery/v1"
	"k8s.io/kubernetes/pkg/apis/events"
	eventsv1 "k8s.io/kubernetes/pkg/apis/events/v1"
	"k8s.io/kubernetes/pkg/apis/flowcontrol"
	flowcontrolv1 "k8s.io/kubernetes/pkg/apis/flowcontrol/v1"
	flowcontrolv1beta3 "k8s.io/kubernetes/pkg/apis/flowcontrol/v1beta3"
	"k8s.io/kubernetes/pkg/apis/networking"
	networkingv1 "k8s.io/kubernetes/pkg/apis/networking/v1"
	"k8s.io/kubernetes/pkg/apis/node"
	nodev1 "k8s.io/kubernetes/pkg/apis/node/v1"
	"k8s.io/kubernetes/pkg/apis/policy"
	policyv1 "k8s.io/kubernetes/pkg/apis/policy/v1"
	"k8s.io/kubernetes/pkg/apis/rbac"
	rbacv1 "k8s.io/kubernetes/pkg/apis/rbac/v1"
	"k8s.io/kubernetes/pkg/apis/resource"
	resourcev1 "k8s.io/kubernetes/pkg/apis/resource/v1"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	schedulingv1 "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/pkg/apis/storage"
	storagev1 "k8s.io/kubernetes/pkg/apis/storage/v1"
	"k8s.io/kubernetes/pkg/apis/storagemigration"
	storagemigrationv1 "k8s.io/kubernetes/pkg/apis/storagemigration/v1"
	"k8s.io/kubernetes/pkg/capabilities"
)

// schemeOf returns the scheme that converts, defaults and validates the kinds of a group.
func schemeOf(group string) (*runtime.Scheme, error) {
	if err := setUpServer(); err != nil {
		return nil, err
	}
	if group == apiregistration.GroupName {
		return aggregatorScheme(), nil
	}
	return legacyscheme.Scheme, nil
}

var aggregatorScheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	aggregatorinstall.Install(scheme)
	return scheme
})

// setUpServer sets the globals that the strategies read. Upstream's install packages would fill the scheme at every start.
var setUpServer = sync.OnceValue(func() error {
	klog.SetLogger(klog.Logger{})
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	builders := map[string]runtime.SchemeBuilder{
		admissionregistration.GroupName: {admissionregistration.AddToScheme, admissionregistrationv1.AddToScheme},
		apps.GroupName:                  {apps.AddToScheme, appsv1.AddToScheme},
		autoscaling.GroupName:           {autoscaling.AddToScheme, autoscalingv1.AddToScheme, autoscalingv2.AddToScheme},
		batch.GroupName:                 {batch.AddToScheme, batchv1.AddToScheme},
		certificates.GroupName:          {certificates.AddToScheme, certificatesv1.AddToScheme},
		coordination.GroupName:          {coordination.AddToScheme, coordinationv1.AddToScheme},
		core.GroupName:                  {core.AddToScheme, corev1.AddToScheme},
		discovery.GroupName:             {discovery.AddToScheme, discoveryv1.AddToScheme},
		events.GroupName:                {events.AddToScheme, eventsv1.AddToScheme},
		flowcontrol.GroupName:           {flowcontrol.AddToScheme, flowcontrolv1.AddToScheme, flowcontrolv1beta3.AddToScheme},
		networking.GroupName:            {networking.AddToScheme, networkingv1.AddToScheme},
		node.GroupName:                  {node.AddToScheme, nodev1.AddToScheme},
		policy.GroupName:                {policy.AddToScheme, policyv1.AddToScheme},
		rbac.GroupName:                  {rbac.AddToScheme, rbacv1.AddToScheme},
		resource.GroupName:              {resource.AddToScheme, resourcev1.AddToScheme},
		scheduling.GroupName:            {scheduling.AddToScheme, schedulingv1.AddToScheme},
		storage.GroupName:               {storage.AddToScheme, storagev1.AddToScheme},
		storagemigration.GroupName:      {storagemigration.AddToScheme, storagemigrationv1.AddToScheme},
	}
	for group, builder := range builders {
		// A program that also runs a real server has them all, and may be reading the scheme.
		if legacyscheme.Scheme.IsGroupRegistered(group) {
			continue
		}
		if err := builder.AddToScheme(legacyscheme.Scheme); err != nil {
			return fmt.Errorf("registering the API group %q: %w", group, err)
		}
	}
	return nil
})

// Decode reads an object into the Go type of its version, with the server's defaults.
func Decode[T any, P interface {
	*T
	runtime.Object
}](value map[string]any) (P, error) {
	if err := setUpServer(); err != nil {
		return nil, err
	}
	typed := P(new(T))
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(value, typed); err != nil {
		return nil, err
	}
	legacyscheme.Scheme.Default(typed)
	return typed, nil
}
