package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/suggest"
)

// summary joins the results of the units with what the run found between them.
func (j *judge) summary() finding.Result {
	result := j.result
	result.Units = len(j.nodes)
	result.Fail(j.errs...)
	if excess := j.growth.excess; excess != nil {
		result.Report(excess.finding())
	}
	failed := slices.Clone(j.stuck)
	for _, n := range j.order {
		own := n.outcome.Result
		own.Findings = slices.Clone(own.Findings)
		for i, found := range own.Findings {
			if found.Circumstances.DefaultSetting {
				found = found.AsWarning() // A platform is for one real cluster, which may well be set otherwise.
			}
			own.Findings[i] = n.own(found)
		}
		if slices.ContainsFunc(own.Findings, finding.Finding.StopsDeployment) {
			failed = append(failed, n)
		}
		result.Add(own)
		result.Graph = append(result.Graph, n.describe())
	}
	if behind := j.countBehind(failed); behind > 0 {
		message := fmt.Sprintf("units that only wait behind one with an error: %d; they were checked as if it had succeeded", behind)
		result.Note(finding.Inconclusive, "", message)
	}
	if len(j.unknown) > 0 {
		const listed = 20
		names := suggest.List(slices.Sorted(maps.Keys(j.unknown)), listed)
		result.Note(finding.Unchecked, "", "what depends on these, which nothing in the tree provides: "+names)
	}
	for _, provision := range j.platform.Provisions {
		isNamed := func(n *node) bool { return n.name() == provision.Unit }
		if j.isHome() && !slices.ContainsFunc(slices.Concat(j.provisioned, j.away), isNamed) {
			result.Fail(fmt.Errorf("the configuration says what %s provides, but the platform has no such unit", provision.Unit))
		}
	}
	return result
}

func (j *judge) countBehind(failed []*node) (count int) {
	for _, n := range j.order {
		if len(failed) == 0 || n.later || slices.Contains(failed, n) {
			continue
		}
		before := n.predecessors(inferred)
		if slices.ContainsFunc(failed, func(cause *node) bool { return before[cause] }) {
			count++
		}
	}
	return count
}

func (n *node) describe() finding.Node {
	described := finding.Node{Name: n.name()}
	if parent := cmp.Or(n.parent, n.sender); parent != nil {
		described.Parent = parent.name()
	}
	for _, dependency := range n.ties.DependsOn {
		described.Waits = append(described.Waits, dependency.Unit.String())
	}
	for _, other := range n.linked(missing) {
		described.Missing = append(described.Missing, other.name())
	}
	return described
}
