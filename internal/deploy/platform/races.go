package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/rules"
)

// borrowForNeeds deploys once more each unit whose needs others meet, this time with their work, so that all its
// objects are judged. That may show further needs, such as the namespace of an object whose kind was not known.
func (r *run) borrowForNeeds() {
	const rounds = 3
	units := r.order
	for range rounds {
		parallel.Each(len(units), func(i int) { r.findAlterations(units[i]) })
		units = slices.DeleteFunc(slices.Clone(units), func(n *node) bool {
			return !r.borrow(n, func(need deploy.Need) bool { return need.Effect != deploy.Alters })
		})
		parallel.Each(len(units), func(i int) { units[i].deployWithBorrowed() })
	}
}

func (n *node) deployWithBorrowed() {
	n.view = n.view.Fork()
	for _, other := range n.borrowed {
		if !n.seen[other] {
			n.view.Replay(other.changes)
		}
	}
	n.deploy()
}

// findAlterations renders a unit with the work of each unit that would have answered a lookup or a Capabilities test.
func (r *run) findAlterations(n *node) {
	differs := n.outcome.Differs
	n.outcome.Differs = nil // It holds the whole chart.
	tried := map[*node]bool{}
	for _, need := range n.outcome.Needs {
		if need.Effect != deploy.Alters || differs == nil {
			continue
		}
		provider := r.providerOf(need, n)
		isKnown := func(known lack) bool { return known.provider == provider && known.difference != "" }
		if provider == nil || tried[provider] || n.seen[provider] || slices.ContainsFunc(n.lacked, isKnown) {
			continue
		}
		tried[provider] = true
		with := n.view.Fork()
		with.Replay(provider.changes)
		if difference := differs(with); difference != "" {
			n.lacked = append(n.lacked, lack{need: need, provider: provider, difference: difference})
		}
	}
}

// judgeNeeds goes through the units in order, so that each sees what its predecessors imply.
func (r *run) judgeNeeds() {
	for _, n := range r.order {
		slices.SortStableFunc(n.lacked, func(a, b lack) int { return cmp.Compare(a.need.Effect, b.need.Effect) })
		before := n.predecessors(implied)
		for _, each := range n.lacked {
			if before[each.provider] && !each.provider.ties.Suspended {
				// An upgrade must keep this order too, which may rest on a health check.
				n.imply(each.provider)
				continue
			}
			if r.judgeLack(n, each) {
				n.require(each)
				n.imply(each.provider)
				before = n.predecessors(implied)
			}
		}
		r.judgeSuspendedDependencies(n)
	}
	r.judgeDropped()
	for _, n := range r.order {
		r.reportRaces(n)
		r.judgeUnprovided(n)
	}
}

func (n *node) imply(provider *node) {
	if !slices.Contains(n.implied, provider) && !provider.predecessors(implied)[n] {
		n.implied = append(n.implied, provider)
	}
}

func (n *node) require(l lack) {
	n.wanted = append(n.wanted, l.provider)
	if l.isAppliedFirst() {
		n.required = slices.AppendSeq(n.required, maps.Keys(l.provider.predecessors(nothingElse)))
		return
	}
	n.required = append(n.required, l.provider)
}

// isAppliedFirst reports whether the provider meets the need even while it fails itself.
func (l lack) isAppliedFirst() bool {
	object := l.provider.after.Get(l.need.Object)
	if !l.need.Kind.Empty() {
		object = l.provider.after.CRD(l.need.Kind.GroupKind())
	}
	return object != nil && l.provider.ties.AppliesFirst != nil && l.provider.ties.AppliesFirst(object)
}

// isMetOnlyAfter reports whether the provider cannot meet the need until a unit has succeeded.
func (l lack) isMetOnlyAfter(n *node) bool {
	return l.provider.predecessors(func(other *node) []*node {
		if other == l.provider && l.isAppliedFirst() {
			return nil
		}
		return other.required
	})[n]
}

// judgeLack reports a need that a unit does not wait for. It returns whether the unit can succeed only after the provider.
func (r *run) judgeLack(n *node, l lack) (isImplied bool) {
	provider, effect := l.provider, l.need.Effect
	if slices.Contains(n.missing, provider) {
		return false
	}
	doesWithout := l.isDispensable()
	comesAfter := l.isMetOnlyAfter(n)
	switch {
	case doesWithout && (provider.ties.Suspended || slices.Contains(n.family(), provider)):
		return false
	case provider.ties.Suspended:
		hint := "take suspend off " + provider.name()
		r.reportStuck(n, n.lackFinding(l, rules.UnitDeadlock, "which is suspended, and so never installed", hint))
		return false
	case comesAfter && !doesWithout:
		hint := "move what needs it into a unit of its own, which depends on " + provider.name()
		r.reportStuck(n, n.lackFinding(l, rules.UnitDeadlock, "which starts only after it, so it never succeeds", hint))
		return false
	case effect == deploy.Waits || provider.ties.Immediate:
		return !comesAfter
	}
	n.missing = append(n.missing, provider)
	n.races = append(n.races, l)
	return !doesWithout
}

// reportRaces runs once the needs of all units are known, since a hint must agree with them all.
func (r *run) reportRaces(n *node) {
	for _, l := range n.races {
		if slices.Contains(r.stuck, l.provider) && slices.Contains(l.provider.missing, n) && !l.isDispensable() {
			continue // This is the other half of a deadlock.
		}
		problem := "and does not wait for it; if it starts first, " + consequenceOf(l)
		hint, canWait := r.howToWait(n, l.provider)
		found := n.lackFinding(l, rules.UnitRace, problem, hint)
		if l.need.Effect == deploy.Stalls {
			found.Severity = finding.Error
		}
		// One missing dependency of a parent is one finding, however many of its units run into it.
		said := remedy{hint: hint, severity: found.Severity}
		if !canWait || !r.advised[said] {
			r.report(n, found)
		}
		r.advised[said] = true
	}
}

func consequenceOf(l lack) string {
	switch {
	case l.need.Effect == deploy.Alters:
		return "it " + l.difference + ", and is not rendered again"
	case l.need.Effect == deploy.Stalls:
		return "it fails and stays stalled"
	case l.need.Effect == deploy.Retries && l.need.Optional:
		return "it runs without it for a while"
	}
	return "it fails until a retry succeeds"
}

// lackFinding also notes the missing edge.
func (n *node) lackFinding(l lack, rule finding.Rule, problem, hint string) finding.Finding {
	if !slices.Contains(n.missing, l.provider) {
		n.missing = append(n.missing, l.provider)
	}
	message := fmt.Sprintf("%s needs %s from %s, %s", n.name(), l.need, l.provider.name(), problem)
	return l.need.Place(rule, message, hint).Because(l.provider.name())
}

func (r *run) judgeSuspendedDependencies(n *node) {
	for _, dependency := range n.ties.DependsOn {
		if other := r.byName[dependency.Unit]; other != nil && other.ties.Suspended && !n.ties.Suspended {
			message := fmt.Sprintf("%s depends on %s, which is suspended, and so never becomes ready", n.name(), other.name())
			r.reportStuck(n, dependency.Place(rules.UnitDeadlock, message, "take suspend off it").Because(other.name()))
		}
	}
}

func (r *run) reportStuck(n *node, found finding.Finding) {
	r.stuck = append(r.stuck, n)
	r.report(n, found)
}
