package ready

import (
	"cmp"
	"fmt"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/manifest"
)

// obstacle is why an object is not ready.
type obstacle struct {
	reason, message string
}

// obstacleOf returns nil for an object that is ready. kstatus decides, but for what it takes on trust.
func obstacleOf(object *manifest.Object) *obstacle {
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: object.Value})
	switch {
	case err != nil:
		return &obstacle{string(kstatus.UnknownStatus), "its status cannot be read: " + err.Error()}
	case result.Status == kstatus.TerminatingStatus:
		return &obstacle{string(result.Status), "it is being deleted"}
	case isStatic(object):
		return nil
	}
	// A controller's own words say more than those of kstatus.
	if found := cmp.Or(unmet(object, "NamesAccepted"), unmet(object, goalOf(object)), staleness(object)); found != nil {
		return found
	}
	goal := goalOf(object)
	noCondition := &obstacle{"NoCondition", "it has no " + goal + " condition"}
	if awaitsController(object) {
		return noCondition
	}
	if result.Status != kstatus.CurrentStatus {
		reason := string(result.Status)
		for _, condition := range result.Conditions {
			reason = cmp.Or(condition.Reason, reason)
		}
		return &obstacle{reason, cmp.Or(result.Message, "no message")}
	}
	if goal != readyCondition && conditionOf(object, goal) == nil {
		return noCondition
	}
	return nil
}

const readyCondition = "Ready"

// goalOf names the condition that says that an object is ready. kstatus asks for none of a Job that has started.
func goalOf(object *manifest.Object) string {
	switch kind := object.GVK().GroupKind(); {
	case object.IsCRD():
		return "Established"
	case kind == schema.GroupKind{Group: "batch", Kind: "Job"}:
		return "Complete"
	case kind == schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}:
		return "Available"
	}
	return readyCondition
}

// isStatic is true of an OCI HelmRepository, which Flux only reads and never gives a status.
func isStatic(object *manifest.Object) bool {
	isRepository := object.GVK().GroupKind() == schema.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: "HelmRepository"}
	return isRepository && object.Text("spec", "type") == "oci"
}

// awaitsController is true of a custom resource that has no status yet, which kstatus takes as ready.
func awaitsController(object *manifest.Object) bool {
	if object.APIVersion() != "" && catalog.IsBuiltInGroup(object.GVK().Group) {
		return false
	}
	status, _ := object.Value["status"].(map[string]any)
	for key, value := range status {
		// A CRD's defaults may put these there before any controller has run.
		if list, isList := value.([]any); key != "observedGeneration" && value != nil && (!isList || len(list) > 0) {
			return false
		}
	}
	return true
}

func conditionOf(object *manifest.Object, conditionType string) map[string]any {
	value, _ := manifest.Keys("status", "conditions").Get(object.Value)
	conditions, _ := value.([]any)
	for _, condition := range conditions {
		if fields, _ := condition.(map[string]any); fields["type"] == conditionType {
			return fields
		}
	}
	return nil
}

// unmet returns what a condition says if the object has it, and it is not true.
func unmet(object *manifest.Object, conditionType string) *obstacle {
	condition := &manifest.Object{Value: conditionOf(object, conditionType)}
	// A Pod that has run to its end is no longer Ready.
	if condition.Value == nil || condition.Text("status") == "True" || condition.Text("reason") == "PodCompleted" {
		return nil
	}
	return &obstacle{condition.Text("reason"), cmp.Or(condition.Text("message"), "no message")}
}

// staleness also reads the generation in the condition, which is the only one that some controllers write.
func staleness(object *manifest.Object) *obstacle {
	written, _ := manifest.Keys("metadata", "generation").Get(object.Value)
	generation, _ := written.(int64)
	condition := conditionOf(object, goalOf(object))
	ofStatus, _ := manifest.Keys("status", "observedGeneration").Get(object.Value)
	for _, observed := range []any{condition["observedGeneration"], ofStatus} {
		if observed, isSet := observed.(int64); isSet && observed >= 0 && observed < generation {
			return &obstacle{"Stale", fmt.Sprintf("it is at generation %d, but its status is of generation %d", generation, observed)}
		}
	}
	return nil
}
