// Package ready tells whether objects read from a cluster are ready.
package ready

import (
	"cmp"
	"fmt"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Check returns a finding for each object that is not ready.
func Check(objects []*manifest.Object) (findings []finding.Finding) {
	statusless := statuslessKinds(objects)
	for _, object := range objects {
		if found := obstacleOf(object, statusless); found != nil {
			findings = append(findings, notReady(object, found.reason, found.message))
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
