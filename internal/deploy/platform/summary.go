package platform

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/suggest"
)

// summary joins the results of the units with what the run found between them.
func (r *run) summary() finding.Result {
	result := r.result
	result.Units = len(r.nodes)
	failed := slices.Clone(r.stuck)
	for _, n := range r.order {
		own := n.outcome.Result
		own.Findings = slices.Clone(own.Findings)
		for i, found := range own.Findings {
			own.Findings[i] = n.own(found)
		}
		if slices.ContainsFunc(own.Findings, finding.Finding.StopsDeployment) {
			failed = append(failed, n)
		}
		result.Add(own)
		result.Graph = append(result.Graph, n.describe())
	}
	if behind := r.countBehind(failed); behind > 0 {
		message := fmt.Sprintf("units that only wait behind one with an error: %d; they were checked as if it had succeeded", behind)
		result.Note(finding.Inconclusive, "", message)
	}
	if len(r.unknown) > 0 {
		const listed = 20
		names := suggest.List(slices.Sorted(maps.Keys(r.unknown)), listed)
		result.Note(finding.Unchecked, "", "what depends on these, which nothing in the tree provides: "+names)
	}
	for _, provision := range r.platform.Provisions {
		if r.byName[provision.Unit] == nil {
			result.Fail(fmt.Errorf("the configuration says what %s provides, but the platform has no such unit", provision.Unit))
		}
	}
	return result
}

func (r *run) countBehind(failed []*node) (count int) {
	for _, n := range r.order {
		if len(failed) == 0 || n.later || slices.Contains(failed, n) {
			continue
		}
		before := n.predecessors(implied)
		if slices.ContainsFunc(failed, func(cause *node) bool { return before[cause] }) {
			count++
		}
	}
	return count
}

func (n *node) describe() finding.Node {
	described := finding.Node{Name: n.name()}
	if n.parent != nil {
		described.Parent = n.parent.name()
	}
	for _, dependency := range n.ties.DependsOn {
		described.Waits = append(described.Waits, dependency.Unit)
	}
	for _, other := range n.missing {
		described.Missing = append(described.Missing, other.name())
	}
	return described
}
