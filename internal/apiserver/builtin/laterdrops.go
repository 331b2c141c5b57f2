package builtin

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/resource"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// Some releases store a field although its gate is off, or not there yet. These are the first that drop each one.
const (
	dropsVolumeClassSince      kube.Version = 31
	dropsContainerRestartSince kube.Version = 34
	dropsDeviceFieldsSince     kube.Version = 35
)

// setAsideLaterDrops remembers the fields that the release stores and the linked strategy is about to drop.
func setAsideLaterDrops(holder runtime.Object, release kube.Version) (restore func()) {
	var restorers []func()
	switch holder := holder.(type) {
	case *core.PersistentVolume:
		if release < dropsVolumeClassSince {
			restorers = append(restorers, remember(&holder.Spec.VolumeAttributesClassName))
		}
	case *apps.StatefulSet:
		if release < dropsContainerRestartSince {
			restorers = rememberRestartPolicies(holder.Spec.Template.Spec.Containers)
		}
	case *resource.ResourceClaim:
		if release < dropsDeviceFieldsSince {
			restorers = rememberDeviceFields(&holder.Spec.Devices)
		}
	case *resource.ResourceClaimTemplate:
		if release < dropsDeviceFieldsSince {
			restorers = rememberDeviceFields(&holder.Spec.Spec.Devices)
		}
	}
	return func() {
		for _, restoreField := range restorers {
			restoreField()
		}
	}
}

// remember returns what gives a field its present value again.
func remember[T any](field *T) func() {
	value := *field
	return func() { *field = value }
}

func rememberRestartPolicies(containers []core.Container) (restorers []func()) {
	for i := range containers {
		restorers = append(restorers, remember(&containers[i].RestartPolicy))
	}
	return restorers
}

func rememberDeviceFields(devices *resource.DeviceClaim) (restorers []func()) {
	for _, request := range devices.Requests {
		if request.Exactly != nil {
			restorers = append(restorers, remember(&request.Exactly.Tolerations))
		}
		for i := range request.FirstAvailable {
			restorers = append(restorers, remember(&request.FirstAvailable[i].Tolerations))
		}
	}
	for i := range devices.Constraints {
		restorers = append(restorers, remember(&devices.Constraints[i].DistinctAttribute))
	}
	return restorers
}
