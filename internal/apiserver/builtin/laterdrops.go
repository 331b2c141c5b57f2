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
	var aside fieldsAside
	switch holder := holder.(type) {
	case *core.PersistentVolume:
		if release < dropsVolumeClassSince {
			aside.add(remember(&holder.Spec.VolumeAttributesClassName))
		}
	case *apps.StatefulSet:
		if release < dropsContainerRestartSince {
			aside.addRestartPolicies(holder.Spec.Template.Spec.Containers)
		}
	case *resource.ResourceClaim:
		if release < dropsDeviceFieldsSince {
			aside.addDeviceFields(&holder.Spec.Devices)
		}
	case *resource.ResourceClaimTemplate:
		if release < dropsDeviceFieldsSince {
			aside.addDeviceFields(&holder.Spec.Spec.Devices)
		}
	}
	return aside.restore
}

// remember returns what gives a field its present value again.
func remember[T any](field *T) func() {
	value := *field
	return func() { *field = value }
}

type fieldsAside []func()

func (f *fieldsAside) add(restore func()) {
	*f = append(*f, restore)
}

func (f *fieldsAside) restore() {
	for _, restore := range *f {
		restore()
	}
}

func (f *fieldsAside) addRestartPolicies(containers []core.Container) {
	for i := range containers {
		f.add(remember(&containers[i].RestartPolicy))
	}
}

func (f *fieldsAside) addDeviceFields(devices *resource.DeviceClaim) {
	for _, request := range devices.Requests {
		if request.Exactly != nil {
			f.add(remember(&request.Exactly.Tolerations))
		}
		for i := range request.FirstAvailable {
			f.add(remember(&request.FirstAvailable[i].Tolerations))
		}
	}
	for i := range devices.Constraints {
		f.add(remember(&devices.Constraints[i].DistinctAttribute))
	}
}
