package plain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/workload"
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

const defaultNamespace = "default"

// writeOf is the dry run of an object on its own.
func writeOf(object *manifest.Object) cluster.Write {
	return cluster.Write{Object: object, Namespace: defaultNamespace, Manager: "kubectl", Alone: true, DryRun: true}
}

// dryRun judges a resource by each definition of its kind.
func (o outcomes) dryRun(resource *manifest.Object) cluster.Answer {
	write := writeOf(resource)
	definitions := o.distinct[resource.GVK().GroupKind()]
	if len(definitions) <= 1 {
		answer := o.clusters[0].Write(write)
		made := workload.Check(o.clusters[0], nil, []*cluster.Object{answer.Object})
		answer.Findings = append(answer.Findings, made.Findings...)
		return answer
	}
	answer := cluster.Answer{Judged: true}
	for i, definition := range definitions {
		for _, found := range o.clusters[i].Write(write).Findings {
			found.Circumstances.Definition = definition.Object.Where()
			answer.Findings = append(answer.Findings, found)
		}
	}
	return answer
}

func checkResources(c *cluster.Cluster, definitions []*cluster.Definition, resources []written) (result finding.Result) {
	applied, findings := applyCRDs(c, definitions)
	result.Report(findings...)
	groups := groupsOf(definitions)
	known := slices.SortedFunc(maps.Keys(applied.distinct), func(a, b schema.GroupKind) int {
		return strings.Compare(a.String(), b.String())
	})
	checked := parallel.Map(resources, func(resource written) (own finding.Result) {
		err := parallel.Guard(resource.object.FileName(), func() { own = applied.check(resource, known) })
		if err != nil {
			own.Fail(err)
		}
		if kind := resource.object.GVK().GroupKind(); own.Unchecked > 0 && groups[kind.Group] {
			own.Note(finding.Unchecked, "", fmt.Sprintf("%s: its group is among the inputs, but no valid CRD of that kind is", kind))
		}
		return own
	})
	for _, own := range checked {
		result.Add(own)
	}
	return result
}

func (o outcomes) check(resource written, known []schema.GroupKind) (result finding.Result) {
	if skip, skipped := resource.isFragment(); skipped {
		result.Skip(skip)
		return result
	}
	c := o.clusters[0]
	return resource.account(withAPIMistakes(o.dryRun(resource.object), resource.object, known, c), c.Options())
}

// withAPIMistakes answers for an object whose apiVersion or kind is wrong. known are the kinds of the CRDs among the files.
func withAPIMistakes(
	answer cluster.Answer, object *manifest.Object, known []schema.GroupKind, c *cluster.Cluster,
) cluster.Answer {
	if c.Kind(object.GVK().GroupKind()) == nil {
		if mistakes := rules.Mistyped(object, known); mistakes != nil {
			return cluster.Answer{Judged: true, Refused: true, Findings: mistakes}
		}
		// The files of other tools have such keys too.
		if object.APIVersion() == "" || object.Kind() == "" || object.Value["metadata"] == nil {
			return cluster.Answer{}
		}
	}
	answer.Judged = answer.Judged || answer.Refused
	return answer
}

// account counts an object, and reports what nothing excuses.
func (w written) account(answer cluster.Answer, options rules.Options) finding.Result {
	result := w.dropUnreliable(answer.Findings)
	group := w.object.GVK().Group
	_, builtIn := catalog.Namespaced(w.object.GVK().GroupKind())
	switch {
	case answer.Judged && (builtIn || w.object.APIVersion() != "" && !strings.Contains(group, ".")):
		result.Objects++
	case answer.Judged:
		result.Resources++
	case w.object.APIVersion() != "" && w.object.Kind() != "" && w.object.Value["metadata"] != nil:
		result.Unchecked++
		result.Report(rules.Unchecked(w.object, false, options)...)
	default:
		result.Skip(finding.Skip{File: w.object.FileName(), Reason: "a document that lacks apiVersion, kind or metadata"})
	}
	return result
}
