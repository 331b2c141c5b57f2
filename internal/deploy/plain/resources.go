package plain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/rules"
)

// outcomes are the clusters that the CRDs may leave. There are several where the files define a kind
// in several ways, since the cluster gets whichever is applied last.
type outcomes struct {
	// clusters[i] has the i-th distinct definition of each kind that has so many.
	clusters []*cluster.Cluster
	distinct map[schema.GroupKind][]*cluster.Definition
}

func applyCRDs(c *cluster.Cluster, definitions []*cluster.Definition) (o outcomes, findings []finding.Finding) {
	o = outcomes{clusters: []*cluster.Cluster{c}, distinct: map[schema.GroupKind][]*cluster.Definition{}}
	for _, definition := range definitions {
		known := o.distinct[definition.Defines()]
		isCopy := func(other *cluster.Definition) bool {
			return equality.Semantic.DeepEqual(other.CRD.Spec, definition.CRD.Spec)
		}
		if definition.Kind == nil || slices.ContainsFunc(known, isCopy) {
			continue
		}
		if len(known) > 0 && known[0].CRD.Name == definition.CRD.Name {
			findings = append(findings, twoDefinitions(known[0].Object, definition.Object))
		}
		if len(known) == len(o.clusters) {
			o.clusters = append(o.clusters, c.Fork())
		}
		o.clusters[len(known)].Put(cluster.Write{Object: definition.Object, Definition: definition})
		o.distinct[definition.Defines()] = append(known, definition)
	}
	return o, findings
}

func twoDefinitions(first, second *manifest.Object) finding.Finding {
	message := fmt.Sprintf("%s has different definitions in %s and %s; its resources are checked against both",
		second.Name(), first.Where(), second.Where())
	const hint = "make them the same, or leave one out of the inputs"
	return second.Finding(rules.TwoDefinitions, manifest.Keys("metadata", "name"), message, hint)
}

// dryRun judges a resource by each definition of its kind.
func (o outcomes) dryRun(resource *manifest.Object) cluster.Answer {
	write := cluster.Write{Object: resource, Namespace: "default"}
	definitions := o.distinct[resource.GVK().GroupKind()]
	if len(definitions) <= 1 {
		return o.clusters[0].DryRun(write)
	}
	answer := cluster.Answer{Judged: true}
	for i, definition := range definitions {
		for _, found := range o.clusters[i].DryRun(write).Findings {
			found.Hint += " (by the definition in " + definition.Object.Where() + ")"
			answer.Findings = append(answer.Findings, found)
		}
	}
	return answer
}

func checkResources(c *cluster.Cluster, definitions []*cluster.Definition, resources []*manifest.Object) (result finding.Result) {
	applied, findings := applyCRDs(c, definitions)
	result.Report(findings...)
	groups := groupsOf(definitions)
	known := slices.SortedFunc(maps.Keys(applied.distinct), func(a, b schema.GroupKind) int {
		return strings.Compare(a.String(), b.String())
	})
	checked := parallel.Map(resources, func(resource *manifest.Object) (own finding.Result) {
		err := parallel.Guard(resource.FileName(), func() { own = applied.check(resource, known) })
		if err != nil {
			own.Fail(err)
		}
		if kind := resource.GVK().GroupKind(); own.Unchecked > 0 && groups[kind.Group] {
			own.Note(finding.Unchecked, "", fmt.Sprintf("%s: its group is among the inputs, but no valid CRD of that kind is", kind))
		}
		return own
	})
	for _, own := range checked {
		result.Add(own)
	}
	return result
}

func (o outcomes) check(resource *manifest.Object, known []schema.GroupKind) (result finding.Result) {
	answer := o.dryRun(resource)
	if !answer.Judged {
		answer.Findings = rules.Mistyped(resource, known)
	}
	switch {
	case answer.Judged || len(answer.Findings) > 0:
		result.Resources++
		result.Report(answer.Findings...)
	case resource.APIVersion() != "" && resource.Kind() != "":
		result.Unchecked++
	}
	return result
}
