package reference

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/internal/workload"
)

// addedLabels are those that controllers give a Pod.
var addedLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash", "pod-template-hash",
	"job-name", "batch.kubernetes.io/job-name",
}

func labelsOf(object *cluster.Object) (labels map[string]string, hasPods bool) {
	template, hasPods := workload.TemplateOf(object.Written)
	if !hasPods {
		return nil, false
	}
	return workload.Strings(template.Key("metadata", "labels")), true
}

// checkSelector reports a Service that selects no Pod, beside a workload that it nearly selects and that no other does.
func (u *unit) checkSelector(service *cluster.Object) {
	at := manifest.Spot{Object: service.Written}.Key("spec", "selector")
	selector := workload.Strings(at)
	isAdded := slices.ContainsFunc(addedLabels, func(label string) bool { return selector[label] != "" })
	if len(selector) == 0 || isAdded || !u.isAllKnown() {
		return
	}
	var selected, near []*cluster.Object
	for _, object := range u.objects {
		labels, hasPods := labelsOf(object)
		switch {
		case !hasPods || object.ID.Namespace != service.ID.Namespace:
		case workload.Selects(service.Written, labels):
			selected = append(selected, object)
		case object.ID.GroupKind.Group == "apps" && sharesValue(selector, labels) && !u.isSelected(object):
			near = append(near, object)
		}
	}
	switch {
	case len(selected) > 0:
		u.checkTargetPorts(service, selected)
	case len(near) > 0 && !u.mayGetOtherPods(service):
		message := fmt.Sprintf("this selects no Pod, and no Service selects those of %s", near[0].ID)
		u.report(at, message, "make it agree with the labels of that template")
	}
}

func (u *unit) isAllKnown() bool {
	return !slices.ContainsFunc(u.objects, func(object *cluster.Object) bool {
		template, hasPods := workload.TemplateOf(object.Written)
		options := u.cluster.OptionsOf(object)
		if object.ID.GroupKind == serviceKind {
			return !workload.IsKnown(manifest.Spot{Object: object.Written}.Key("spec"), options)
		}
		return hasPods && !workload.IsKnown(template.Key("metadata", "labels"), options)
	})
}

func sharesValue(selector, labels map[string]string) bool {
	for _, wanted := range selector {
		for _, value := range labels {
			if value == wanted || isSlip(wanted, value) {
				return true
			}
		}
	}
	return false
}

func (u *unit) isSelected(object *cluster.Object) bool {
	labels, _ := labelsOf(object)
	return slices.ContainsFunc(u.cluster.List(serviceKind, object.ID.Namespace), func(service *cluster.Object) bool {
		return workload.Selects(service.Written, labels)
	})
}

// mayGetOtherPods reports whether another unit has Pods for a Service, or something may make or relabel some.
func (u *unit) mayGetOtherPods(service *cluster.Object) bool {
	writesPods := func(rule manifest.Spot) bool {
		has := func(key string, wanted ...string) bool {
			isWanted := func(item manifest.Spot) bool { return slices.Contains(wanted, item.Text()) }
			return slices.ContainsFunc(rule.Key(key).Items(), isWanted)
		}
		return has("resources", "*", "pods", "deployments", "statefulsets", "daemonsets") &&
			has("verbs", "*", "create", "patch", "update")
	}
	isMaker := func(object *cluster.Object) bool {
		return slices.ContainsFunc(manifest.Spot{Object: object.Written}.Key("rules").Items(), writesPods)
	}
	values := slices.Collect(maps.Values(workload.Strings(manifest.Spot{Object: service.Written}.Key("spec", "selector"))))
	return slices.ContainsFunc(u.objects, isMaker) || slices.ContainsFunc(u.cluster.All(), func(object *cluster.Object) bool {
		labels, _ := labelsOf(object)
		isNamed := slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, object.ID.Name) })
		isOperated := isCustom(object) && isNamed && object.ID.GroupKind.Group != "monitoring.coreos.com"
		return object.ID.Namespace == service.ID.Namespace && (isOperated || workload.Selects(service.Written, labels))
	})
}

// checkTargetPorts reports a name that no selected container has, if it is a slip or the Service's only port.
func (u *unit) checkTargetPorts(service *cluster.Object, selected []*cluster.Object) {
	var names []string
	for _, object := range selected {
		template, _ := workload.TemplateOf(object.Written)
		if !workload.IsKnown(template.Key("spec"), u.cluster.OptionsOf(object)) {
			return
		}
		for _, container := range workload.Containers(template) {
			names = append(names, workload.PortNames(container)...)
		}
	}
	ports := manifest.Spot{Object: service.Written}.Key("spec", "ports").Items()
	for _, port := range ports {
		target := port.Key("targetPort")
		isNear := slices.ContainsFunc(names, func(name string) bool { return isSlip(target.Text(), name) })
		// A headless Service is often there only for the names of its Pods.
		isOnly := len(ports) == 1 && service.Written.Text("spec", "clusterIP") != "None"
		if target.Text() != "" && !slices.Contains(names, target.Text()) && (isNear || isOnly) {
			message := fmt.Sprintf("no container that this Service selects has a port named %q, so it sends nothing there", target.Text())
			u.report(target, message, suggest.Choices(target.Text(), "ports", names))
		}
	}
}
