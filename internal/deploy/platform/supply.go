package platform

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/parallel"
)

// setView builds the cluster that holds the work of a unit's predecessors, and nothing else.
func (s *schedule) setView(n *node) {
	n.seen = n.predecessors(supplied)
	delete(n.seen, n)
	before := slices.SortedFunc(maps.Keys(n.seen), func(a, b *node) int { return cmp.Compare(a.position, b.position) })
	base, has := s.start, map[*node]bool{}
	if n.later {
		base = s.final
		before = slices.DeleteFunc(before, func(other *node) bool { return !other.later })
	}
	// The last predecessor's cluster has most of it already.
	if len(before) > 0 {
		if last := before[len(before)-1]; last.after != nil && !last.seen[n] {
			base, has = last.after, last.seen
			before = before[:len(before)-1]
		}
	}
	n.view = base.Fork()
	for _, other := range before {
		if !has[other] {
			n.view.Replay(other.changes)
		}
	}
}

// completeEdges runs once all units are known, and adds the edges that only then can be.
func (s *schedule) completeEdges(ctx context.Context) {
	if s.growth.excess != nil {
		return
	}
	s.linkDropped()
	s.linkChecks()
	s.supplyNeeds(ctx)
}

// supplyNeeds deploys once more each unit whose needs others meet, this time with their work, so that all its
// objects are judged. That may show further needs, such as the namespace of an object whose kind was not known.
func (s *schedule) supplyNeeds(ctx context.Context) {
	const rounds = 3
	units := s.order
	for range rounds {
		parallel.Each(len(units), func(i int) { s.findAlterations(ctx, units[i]) })
		units = slices.DeleteFunc(slices.Clone(units), func(n *node) bool {
			return !s.supply(n, func(need deploy.Need) bool { return need.Effect != deploy.RendersDifferently })
		})
		parallel.Each(len(units), func(i int) { s.deployWithSupplied(ctx, units[i]) })
	}
}

func (s *schedule) deployWithSupplied(ctx context.Context, n *node) {
	n.view = n.view.Fork()
	for _, other := range n.linked(supplied) {
		if !n.seen[other] {
			n.view.Replay(other.changes)
		}
	}
	s.deploy(ctx, n)
}

// findAlterations renders a unit with the work of each unit that would have answered a lookup or a Capabilities test.
func (s *schedule) findAlterations(ctx context.Context, n *node) {
	differs := n.outcome.Differs
	n.outcome.Differs = nil // It holds the whole chart.
	tried := map[*node]bool{}
	for _, need := range n.outcome.Needs {
		if need.Effect != deploy.RendersDifferently || differs == nil {
			continue
		}
		provider := s.providerOf(need, n)
		isKnown := func(known lack) bool { return known.provider == provider && known.difference != "" }
		if provider == nil || tried[provider] || n.seen[provider] || slices.ContainsFunc(n.lacks, isKnown) {
			continue
		}
		tried[provider] = true
		with := n.view.Fork()
		with.Replay(provider.changes)
		if difference := differs(ctx, with); difference != "" {
			n.lacks = append(n.lacks, lack{need: need, provider: provider, difference: difference})
		}
	}
}

// supplyAsBefore gives a unit the work of those that an earlier run showed it to need, once they are done.
func (s *schedule) supplyAsBefore(n *node) bool {
	var others []*node
	for _, id := range s.after[n.id] {
		other := s.byID[id]
		if other == nil || !other.isSettled() {
			return false
		}
		others = append(others, other)
	}
	for _, other := range others {
		n.link(supplied, other)
	}
	return true
}

// supply finds the units that meet some of a unit's needs, and reports whether there is a new one.
func (s *schedule) supply(n *node, counts func(deploy.Need) bool) (found bool) {
	known := n.linked(supplied)
	for _, need := range n.outcome.Needs {
		if !counts(need) {
			continue
		}
		provider := s.providerOf(need, n)
		if provider == nil || n.seen[provider] || slices.Contains(known, provider) {
			continue
		}
		n.lacks = append(n.lacks, lack{need: need, provider: provider})
		n.link(supplied, provider)
		found = true
	}
	return found
}
