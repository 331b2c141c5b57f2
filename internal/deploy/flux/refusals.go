package flux

import (
	"fmt"
	"sync"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
)

// refusals returns what a controller refuses in a Kustomization or a HelmRelease, whatever that would apply.
// The unit is checked all the same.
func refusals(unit *manifest.Object, namespace string, source reference, lockdown profile.Lockdown) (findings []finding.Finding) {
	switch {
	case !source.isKnown:
	case lockdown.NoCrossNamespaceRefs && source.id.Namespace != namespace:
		message := fmt.Sprintf("Flux runs with --no-cross-namespace-refs, and so denies it %s", source.id)
		const hint = "give it a source in its own namespace"
		findings = append(findings, source.place(rules.UnitRefused, message, hint).Because("namespace"))
	case lockdown.NoExternalArtifacts && source.id.GroupKind.Kind == sourcev1.ExternalArtifactKind:
		message := fmt.Sprintf("Flux runs without the feature gate ExternalArtifact, and so denies it %s", source.id)
		const hint = "install Flux with source-watcher, or give the controller --feature-gates=ExternalArtifact=true"
		findings = append(findings, source.place(rules.UnitRefused, message, hint).Because("gate"))
	}
	if len(unit.Name()) > content.LabelValueMaxLength && !unit.IsMarked(manifest.Unknown, namePath) {
		const message = "Flux puts this name into a label of each object, and the API server refuses one of over 63 characters"
		findings = append(findings, unit.Finding(rules.UnitRefused, namePath, message, "shorten it"))
	}
	spec := manifest.Spot{Object: unit}.Key("spec")
	for _, check := range spec.Key("healthCheckExprs").Items() {
		findings = append(findings, checkExpressions(check, "current", "inProgress", "failed")...)
	}
	for _, dependency := range spec.Key("dependsOn").Items() {
		findings = append(findings, checkExpressions(dependency, "readyExpr")...)
	}
	return findings
}

// checkExpressions only parses, since the types of the objects are not known to Flux either.
func checkExpressions(entry manifest.Spot, keys ...string) (findings []finding.Finding) {
	for _, key := range keys {
		at := entry.Key(key)
		if at.Text() == "" || at.Object.IsMarked(manifest.Unknown, at.Path) || at.Object.IsSecret(at.Path) {
			continue
		}
		if _, issues := celParser().Parse(at.Text()); issues.Err() != nil {
			message := "Flux cannot parse this CEL, and gives up on the unit: " + issues.Errors()[0].Message
			findings = append(findings, at.Object.Finding(rules.UnitRefused, at.Path, message, "correct the expression"))
		}
	}
	return findings
}

var celParser = sync.OnceValue(func() *cel.Env {
	env, _ := cel.NewEnv(cel.OptionalTypes()) // The option is sound.
	return env
})
