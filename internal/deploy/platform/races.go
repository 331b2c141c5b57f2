package platform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
)

// judgeLacks infers the edges that a unit's needs imply, and returns the needs that it may or may not run into.
func (j *judge) judgeLacks(n *node) (races []lack) {
	slices.SortStableFunc(n.lacks, func(a, b lack) int { return cmp.Compare(a.need.Effect, b.need.Effect) })
	before := n.predecessors(inferred)
	for _, l := range n.lacks {
		if before[l.provider] && !l.provider.ties.Suspended {
			// An upgrade must keep this order too, which may rest on a health check.
			n.infer(l.provider)
			continue
		}
		isRace, mustFollow := j.judgeLack(n, l)
		if isRace {
			races = append(races, l)
		}
		if mustFollow {
			n.require(l)
			n.infer(l.provider)
			before = n.predecessors(inferred)
		}
	}
	return races
}

func (n *node) infer(provider *node) {
	if !n.isLinked(inferred, provider) && !provider.predecessors(inferred)[n] {
		n.link(inferred, provider)
	}
}

// require notes what must succeed before a need is met. A provider that applies it first need only have started.
func (n *node) require(l lack) {
	n.link(suggested, l.provider)
	if !l.isAppliedFirst() {
		n.link(mustSucceed, l.provider)
		return
	}
	for other := range l.provider.predecessors() {
		n.link(mustSucceed, other)
	}
}

// isAppliedFirst reports whether the provider meets the need even while it fails itself.
func (l lack) isAppliedFirst() bool {
	object := l.provider.after.Get(l.need.Object)
	if !l.need.Kind.Empty() {
		object = l.provider.after.CRD(l.need.Kind.GroupKind())
	}
	if object == nil {
		return false
	}
	if appliesFirst := l.provider.ties.AppliesFirst; appliesFirst != nil {
		return appliesFirst(object)
	}
	lacks := l.provider.lacks
	return len(lacks) > 0 && !slices.ContainsFunc(lacks, func(own lack) bool { return !own.spares(object.ID) })
}

// isBroughtFirst reports whether a unit brings the provider even while it lacks this.
func (l lack) isBroughtFirst(n *node) bool {
	return slices.ContainsFunc(n.children, func(child *node) bool {
		return child.object != nil && l.spares(child.object.ID) && slices.Contains(child.family(), l.provider)
	})
}

// isMetOnlyAfter reports whether the provider cannot meet the need until a unit has succeeded.
func (l lack) isMetOnlyAfter(n *node) bool {
	isAppliedFirst := l.isAppliedFirst()
	follows := func(from *node, e edge) bool { return e.kind == mustSucceed && (from != l.provider || !isAppliedFirst) }
	return l.provider.walkBack(follows).applied[n]
}

// judgeLack takes a need that a unit does not wait for. mustFollow says that the unit can succeed only after the provider.
func (j *judge) judgeLack(n *node, l lack) (isRace, mustFollow bool) {
	provider, effect := l.provider, l.need.Effect
	if n.isLinked(missing, provider) {
		return false, false
	}
	doesWithout := l.isDispensable()
	comesAfter := l.isMetOnlyAfter(n)
	switch {
	case effect == deploy.CatchesUp:
		return false, false
	case l.isBroughtFirst(n):
		n.link(missing, provider)
		return true, false
	case doesWithout && (provider.ties.Suspended || slices.Contains(n.family(), provider)):
		return false, false
	case (provider.ties.Suspended || comesAfter && !doesWithout) && j.doubtAbout(l.need, n).softens(false):
		problem := "which does not come before it, so it never succeeds" + j.doubtAbout(l.need, n).clause()
		j.report(n, n.lackFinding(l, rules.UnitDeadlock, problem, "have it provided by a unit that comes first").AsWarning())
		return false, false
	case provider.ties.Suspended:
		hint := "take suspend off " + provider.name()
		j.reportSuspended(n, provider, n.lackFinding(l, rules.UnitDeadlock, "which is suspended, and so never installed", hint))
		return false, false
	case comesAfter && !doesWithout:
		hint := "move what needs it into a unit of its own, which depends on " + provider.name()
		j.reportStuck(n, n.lackFinding(l, rules.UnitDeadlock, "which starts only after it, so it never succeeds", hint))
		return false, false
	case effect == deploy.WaitsForSource || provider.ties.Immediate || n.given || provider.given:
		return false, !comesAfter
	}
	n.link(missing, provider)
	return true, !doesWithout
}

// reportRaces runs once the needs of all units are known, since a hint must agree with them all.
func (j *judge) reportRaces(n *node, races []lack) {
	for _, l := range races {
		if slices.Contains(j.stuck, l.provider) && l.provider.isLinked(missing, n) && !l.isDispensable() {
			continue // This is the other half of a deadlock.
		}
		problem := "and does not wait for it; if it starts first, " + consequenceOf(l)
		hint, canWait := j.howToWait(n, l.provider)
		found := n.lackFinding(l, rules.UnitRace, problem, hint)
		if l.need.Effect == deploy.FailsPermanently && !j.doubtAbout(l.need, n).isExcuse {
			found.Severity = finding.Error
		}
		// One missing dependency of a parent is one finding, however many of its units run into it.
		said := remedy{hint: hint, severity: found.Severity}
		if !canWait || !j.advised[said] {
			j.report(n, found)
		}
		j.advised[said] = true
	}
}

func consequenceOf(l lack) string {
	switch {
	case l.need.Effect == deploy.RendersDifferently:
		return "it " + l.difference + ", and is not rendered again"
	case l.need.Effect == deploy.FailsPermanently:
		return "it fails and stays stalled"
	case l.need.Effect == deploy.FailsAndRetries && l.need.Optional:
		return "it runs without it for a while"
	}
	return "it fails until a retry succeeds"
}

// lackFinding also notes the missing edge.
func (n *node) lackFinding(l lack, rule finding.Rule, problem, hint string) finding.Finding {
	n.link(missing, l.provider)
	message := fmt.Sprintf("%s needs %s from %s, %s", n.name(), l.need, l.provider.name(), problem)
	return l.need.Place(rule, message, hint).Because(l.provider.name())
}

func (j *judge) judgeSuspendedDependencies(n *node) {
	for _, dependency := range n.ties.DependsOn {
		if other := j.byID[dependency.Unit]; other != nil && other.ties.Suspended && !n.ties.Suspended {
			message := fmt.Sprintf("%s depends on %s, which is suspended, and so never becomes ready", n.name(), other.name())
			j.reportSuspended(n, other, dependency.Place(rules.UnitDeadlock, message, "take suspend off it").Because(other.name()))
		}
	}
}
