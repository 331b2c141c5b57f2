// Package ready tells whether objects read from a cluster are ready.
package ready

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Check returns a finding for each object that is not ready.
func Check(objects []*manifest.Object) (findings []finding.Finding) {
	for _, object := range objects {
		if reason, message, isReady := state(object); !isReady {
			findings = append(findings, notReady(object, reason, message))
		}
	}
	return findings
}

func notReady(object *manifest.Object, reason, detail string) finding.Finding {
	name := object.Name()
	hint := "see kubectl describe " + suggest.Argument(object.ID())
	if namespace := object.Text("metadata", "namespace"); namespace != "" {
		name = namespace + "/" + name
		hint += " -n " + suggest.Argument(namespace)
	}
	message := fmt.Sprintf("%s %s is not ready: %s: %s", object.Kind(), name, cmp.Or(reason, "no reason"), detail)
	found := object.Finding(rules.NotReady, manifest.Keys("status"), message, hint).Because(reason)
	if reason == "DependencyNotReady" {
		found.Rule = rules.WaitingOnDependency.Name
		found.Rank = 1
		found.Hint = "fix what it depends on first"
	}
	found.Excerpt = finding.Excerpt{}
	return found
}

func state(object *manifest.Object) (reason, message string, isReady bool) {
	wanted := "Ready"
	if object.IsCRD() {
		wanted = "Established"
	}
	status, _ := object.Value["status"].(map[string]any)
	conditions, _ := status["conditions"].([]any)
	index := slices.IndexFunc(conditions, func(condition any) bool {
		fields, _ := condition.(map[string]any)
		return fields["type"] == wanted
	})
	if index < 0 {
		return "NoCondition", "it has no " + wanted + " condition", false
	}
	condition := &manifest.Object{Value: conditions[index].(map[string]any)}
	if condition.Text("status") != "True" {
		return condition.Text("reason"), cmp.Or(condition.Text("message"), "no message"), false
	}
	written, _ := manifest.Keys("metadata", "generation").Get(object.Value)
	generation, _ := written.(int64)
	for _, observed := range []any{condition.Value["observedGeneration"], status["observedGeneration"]} {
		if observed, isSet := observed.(int64); isSet && observed < generation {
			return "Stale", fmt.Sprintf("it is at generation %d, but its status is of generation %d", generation, observed), false
		}
	}
	return "", "", true
}
