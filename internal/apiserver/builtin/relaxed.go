package builtin

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/pods"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/apis/flowcontrol"
	"k8s.io/kubernetes/pkg/cluster/ports"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// relaxation is a check that the linked code no longer makes, from the release since on.
type relaxation struct {
	since kube.Version
	check func(object) field.ErrorList
}

var relaxations = []relaxation{
	{since: 30, check: refuseZeroShares},
	{since: 33, check: refuseKubeletPort},
	{since: 33, check: inEachContainer(refuseZeroSleep)},
	{since: 33, check: refuseOddSearches},
	{since: 34, check: refuseContainerRestarts},
}

// mutableHistorySince is the first release in which a StatefulSet's revisionHistoryLimit can change.
const mutableHistorySince kube.Version = 33

// formerErrors returns the errors that the release gives and the linked code no longer does.
func (w *write) formerErrors() (errs field.ErrorList) {
	for _, relaxed := range relaxations {
		// What is stored already is let through, as on a server whose gates were once on.
		if w.endpoint.release >= relaxed.since || len(relaxed.check(w.old)) > 0 {
			continue
		}
		for _, err := range relaxed.check(w.object) {
			err.Detail += fmt.Sprintf(" before Kubernetes %s", relaxed.since)
			errs = append(errs, err)
		}
	}
	if old, isSet := w.old.(*apps.StatefulSet); isSet && w.endpoint.release < mutableHistorySince {
		limit := w.object.(*apps.StatefulSet).Spec.RevisionHistoryLimit
		path := field.NewPath("spec", "revisionHistoryLimit")
		errs = append(errs, corevalidation.ValidateImmutableField(limit, old.Spec.RevisionHistoryLimit, path)...)
	}
	return errs
}

func refuseZeroShares(holder object) field.ErrorList {
	level, isLevel := holder.(*flowcontrol.PriorityLevelConfiguration)
	if !isLevel || level.Spec.Limited == nil || level.Spec.Limited.NominalConcurrencyShares != 0 {
		return nil
	}
	return field.ErrorList{field.Invalid(field.NewPath("spec", "limited", "nominalConcurrencyShares"), 0, "must be greater than 0")}
}

func refuseKubeletPort(holder object) (errs field.ErrorList) {
	service, isService := holder.(*core.Service)
	if !isService || service.Spec.Type != core.ServiceTypeLoadBalancer {
		return nil
	}
	for i, port := range service.Spec.Ports {
		if port.Port == ports.KubeletPort {
			path := field.NewPath("spec", "ports").Index(i)
			errs = append(errs, field.Invalid(path, port.Port, "a load balancer may not expose the kubelet's port"))
		}
	}
	return errs
}

func refuseOddSearches(holder object) (errs field.ErrorList) {
	pod, path := podSpecIn(holder)
	if pod == nil || pod.DNSConfig == nil {
		return nil
	}
	for i, search := range pod.DNSConfig.Searches {
		if search == "." || strings.Contains(search, "_") {
			errs = append(errs, field.Invalid(path.Child("dnsConfig", "searches").Index(i), search, `may not be "." or have a "_"`))
		}
	}
	return errs
}

func refuseContainerRestarts(holder object) (errs field.ErrorList) {
	pod, path := podSpecIn(holder)
	if pod == nil {
		return nil
	}
	for i, container := range pod.Containers {
		if container.RestartPolicy != nil {
			at := path.Child("containers").Index(i).Child("restartPolicy")
			errs = append(errs, field.Forbidden(at, "may be set only on an init container"))
		}
	}
	for i, container := range pod.InitContainers {
		if policy := container.RestartPolicy; policy != nil && *policy != core.ContainerRestartPolicyAlways {
			at := path.Child("initContainers").Index(i).Child("restartPolicy")
			errs = append(errs, field.Invalid(at, string(*policy), `must be "Always"`))
		}
	}
	return errs
}

func refuseZeroSleep(container *core.Container, path *field.Path) (errs field.ErrorList) {
	check := func(hook string, handler *core.LifecycleHandler) {
		if handler != nil && handler.Sleep != nil && handler.Sleep.Seconds == 0 {
			errs = append(errs, field.Invalid(path.Child("lifecycle", hook, "sleep"), 0, "must be greater than 0"))
		}
	}
	if container.Lifecycle != nil {
		check("postStart", container.Lifecycle.PostStart)
		check("preStop", container.Lifecycle.PreStop)
	}
	return errs
}

func inEachContainer(check func(*core.Container, *field.Path) field.ErrorList) func(object) field.ErrorList {
	return func(holder object) (errs field.ErrorList) {
		pod, path := podSpecIn(holder)
		if pod == nil {
			return nil
		}
		pods.VisitContainersWithPath(pod, path, func(container *core.Container, path *field.Path) bool {
			errs = append(errs, check(container, path)...)
			return true
		})
		return errs
	}
}

// podSpecIn returns the pod's spec that a release before 1.34 validates, or nil. A StatefulSet's is not among them.
func podSpecIn(holder object) (*core.PodSpec, *field.Path) {
	inTemplate := field.NewPath("spec", "template", "spec")
	switch holder := holder.(type) {
	case *core.Pod:
		return &holder.Spec, field.NewPath("spec")
	case *core.PodTemplate:
		return &holder.Template.Spec, field.NewPath("template", "spec")
	case *core.ReplicationController:
		if holder.Spec.Template != nil {
			return &holder.Spec.Template.Spec, inTemplate
		}
	case *apps.Deployment:
		return &holder.Spec.Template.Spec, inTemplate
	case *apps.DaemonSet:
		return &holder.Spec.Template.Spec, inTemplate
	case *apps.ReplicaSet:
		return &holder.Spec.Template.Spec, inTemplate
	case *batch.Job:
		return &holder.Spec.Template.Spec, inTemplate
	case *batch.CronJob:
		return &holder.Spec.JobTemplate.Spec.Template.Spec, field.NewPath("spec", "jobTemplate", "spec", "template", "spec")
	}
	return nil, nil
}
