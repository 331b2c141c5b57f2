package flux

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
)

// findUnfilled reports a variable that one Kustomization defines, in an object of another
// that has no postBuild. Any other ${...} there is likely to be meant for a script.
func (c *Controller) findUnfilled(final *cluster.Cluster) (findings []finding.Finding) {
	definers := map[string]cluster.UnitID{}
	var without []*kustomization
	for _, object := range final.List(kustomizationKind, "") {
		k := c.newKustomization(object.Written, object.ID)
		if k.spec.PostBuild == nil {
			without = append(without, k)
			continue
		}
		for name := range k.readVariables(final).Values {
			if _, isKnown := definers[name]; !isKnown {
				definers[name] = k.id
			}
		}
	}
	if len(definers) == 0 {
		return nil
	}
	for _, k := range without {
		for _, object := range final.Record(k.id).Objects {
			for _, found := range unfilledIn(object, definers) {
				found.Unit = k.id.String()
				findings = append(findings, found)
			}
		}
	}
	return findings
}

var variableUse = regexp.MustCompile(`(?:^|[^$])\$\{(\w+)`)

func unfilledIn(object *manifest.Object, definers map[string]cluster.UnitID) (findings []finding.Finding) {
	optsOut := object.Annotations()[worker.SubstituteKey] != "" || object.Text("metadata", "labels", worker.SubstituteKey) != ""
	// These hand their text on, to be filled in later or never.
	handsOn := map[schema.GroupKind]bool{kustomizationKind: true, resourceSetKind: true, cluster.CRDKind: true}
	if optsOut || handsOn[object.GVK().GroupKind()] {
		return nil
	}
	for _, use := range worker.UsesIn(object.Value) {
		for _, match := range variableUse.FindAllStringSubmatch(use.Text, -1) {
			name := match[1]
			definer, isDefined := definers[name]
			// A script may get it from its environment, or set it.
			if !isDefined || object.Mentions(name, "spec") || strings.Contains(use.Text, name+"=") || object.IsSecret(use.Path) {
				continue
			}
			message := fmt.Sprintf("${%s} is stored as it is written, because its Kustomization has no postBuild", name)
			const format = "give it one as %s has; if this is meant, annotate the object with %s: disabled"
			hint := fmt.Sprintf(format, definer, worker.SubstituteKey)
			findings = append(findings, object.Finding(rules.Substitution, use.Path, message, hint).AsWarning().Because(name))
		}
	}
	return findings
}
