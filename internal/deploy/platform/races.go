package platform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
				continue
			}
			if r.judgeLack(n, each) {
				n.implied = append(n.implied, each.provider)
				before = n.predecessors(implied)
			}
		}
		r.judgeSuspendedDependencies(n)
	}
	r.judgeDropped()
	for _, n := range r.order {
		r.judgeUnprovided(n)
	}
}

// judgeLack reports a need that a unit does not wait for. It returns whether the unit can succeed only after the provider.
func (r *run) judgeLack(n *node, l lack) (isImplied bool) {
	provider, effect := l.provider, l.need.Effect
	if slices.Contains(n.missing, provider) {
		return false
	}
	// A unit that merely does without something is not stuck if that never comes first.
	doesWithout := effect == deploy.Alters || l.need.Optional && effect == deploy.Retries
	comesAfter := provider.predecessors(implied)[n]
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
	problem := "and does not wait for it; if it starts first, " + consequenceOf(l)
	found := n.lackFinding(l, rules.UnitRace, problem, r.howToWait(n, provider))
	if effect == deploy.Stalls {
		found.Severity = finding.Error
	}
	r.report(n, found)
	return !doesWithout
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
	n.missing = append(n.missing, l.provider)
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

// howToWait looks for a dependency between the two units, or those that bring them, that makes no cycle.
func (r *run) howToWait(n, provider *node) string {
	for waiter := n; waiter != nil; waiter = waiter.parent {
		for awaited := provider; awaited != nil; awaited = awaited.parent {
			if advice := r.advise(waiter, awaited); advice != "" && !makesCycle(waiter, awaited) {
				return joinAdvice(advice, waiter, awaited, provider)
			}
		}
	}
	return "no dependency can order them as they are; move what needs it into a unit that can depend on " + provider.name()
}

func (r *run) advise(waiter, awaited *node) string {
	for _, controller := range r.platform.Controllers {
		if advice := controller.HowToWait(waiter.unit, awaited.unit); advice != "" {
			return advice
		}
	}
	return ""
}

func makesCycle(waiter, awaited *node) bool {
	waiters := waiter.family()
	return slices.ContainsFunc(awaited.family(), func(member *node) bool {
		before := member.predecessors(implied)
		return slices.ContainsFunc(waiters, func(other *node) bool { return other == member || before[other] })
	})
}

// joinAdvice adds the waits that make a unit ready only once the provider beneath it is.
func joinAdvice(advice string, waiter, awaited, provider *node) string {
	var steps []string
	if !slices.Contains(waiter.dependencies, awaited) {
		steps = append(steps, advice)
	}
	for child := provider; child != awaited; child = child.parent {
		if !slices.Contains(child.parent.awaited(), child) {
			steps = append(steps, fmt.Sprintf("make %s await %s, with wait: true or healthChecks", child.parent.name(), child.name()))
		}
	}
	return cmp.Or(strings.Join(steps, ", and "), advice)
}
