package ready

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
func obstacleOf(object *manifest.Object, statusless map[schema.GroupKind]bool) *obstacle {
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: object.Value})
	switch {
	case err != nil:
		return &obstacle{string(kstatus.UnknownStatus), "its status cannot be read: " + err.Error()}
	case result.Status == kstatus.TerminatingStatus:
		return &obstacle{string(result.Status), "it is being deleted"}
	case isStatic(object) || statusless[object.GVK().GroupKind()] && object.Value["status"] == nil:
		return nil
	case object.Kind() == "Pod" && object.Text("status", "phase") == "Failed":
		// kstatus takes a Pod that has ended for done, however it ended.
		return &obstacle{cmp.Or(object.Text("status", "reason"), "Failed"), cmp.Or(object.Text("status", "message"), "it has failed")}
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

// staticKinds are well-known ones that their controllers only read, by their groups.
var staticKinds = map[string][]string{
	"notification.toolkit.fluxcd.io": {"Alert", "Provider"},
	"monitoring.coreos.com": {
		"AlertmanagerConfig", "PodMonitor", "Probe", "PrometheusRule", "ScrapeConfig", "ServiceMonitor",
	},
	"traefik.io":                {"IngressRoute", "IngressRouteTCP", "IngressRouteUDP", "Middleware", "TLSOption", "TLSStore"},
	"networking.istio.io":       {"DestinationRule", "EnvoyFilter", "Gateway", "ServiceEntry", "Sidecar", "VirtualService"},
	"snapshot.storage.k8s.io":   {"VolumeSnapshotClass"},
	"gateway.networking.k8s.io": {"ReferenceGrant"},
	"k8s.cni.cncf.io":           {"NetworkAttachmentDefinition"},
	"argoproj.io":               {"AppProject"},
}

// isStatic is true of an object that never gets a status.
func isStatic(object *manifest.Object) bool {
	kind := object.GVK()
	if kind.Group == "source.toolkit.fluxcd.io" {
		return kind.Kind == "HelmRepository" && object.Text("spec", "type") == "oci"
	}
	// Before v1beta3, Flux's did get one.
	hadStatus := strings.HasSuffix(kind.Group, ".fluxcd.io") && (kind.Version == "v1beta1" || kind.Version == "v1beta2")
	return slices.Contains(staticKinds[kind.Group], kind.Kind) && !hadStatus && conditionOf(object, readyCondition) == nil
}

// statuslessKinds returns those whose CRDs, among some objects, give them no status.
func statuslessKinds(objects []*manifest.Object) map[schema.GroupKind]bool {
	kinds := map[schema.GroupKind]bool{}
	for _, object := range objects {
		if !object.IsCRD() {
			continue
		}
		spec := manifest.Spot{Object: object}.Key("spec")
		hasStatus := func(version manifest.Spot) bool {
			declared := version.Key("schema", "openAPIV3Schema", "properties", "status")
			return declared.Value() != nil || version.Key("subresources", "status").Value() != nil
		}
		kind := schema.GroupKind{Group: spec.Key("group").Text(), Kind: spec.Key("names", "kind").Text()}
		kinds[kind] = !slices.ContainsFunc(spec.Key("versions").Items(), hasStatus)
	}
	return kinds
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
