package platform

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/rules"
)

// linkChecks ties each unit to those whose work its health checks name. It runs once all units are known.
func (s *schedule) linkChecks() {
	byObject := map[cluster.ID]*node{}
	for _, n := range s.nodes {
		if n.object != nil {
			byObject[n.object.ID] = n
		}
	}
	for _, n := range s.order {
		if n.ties.Suspended {
			continue
		}
		for _, check := range n.ties.Checks {
			check.Object = s.final.IDOf(check.Object.GroupKind, check.Object.Namespace, check.Object.Name)
			s.linkCheck(n, check, byObject[check.Object])
		}
	}
}

// linkCheck is given the unit that the object stands for, or nil.
func (s *schedule) linkCheck(n *node, check Check, unit *node) {
	other := unit
	if other == nil {
		other = s.providerOf(deploy.Need{Object: check.Object}, n)
	}
	switch {
	case other == nil:
		s.checks = append(s.checks, failedCheck{n, check, nil})
	case other.ties.Suspended || slices.Contains(n.awaited(), unit):
		// A suspended unit counts as healthy, and a cycle through a child has been reported.
	case other == n || other.startsAfterReady(n):
		s.checks = append(s.checks, failedCheck{n, check, other})
	case unit != nil:
		n.link(checksUnit, unit)
	default:
		n.link(checksObject, other)
	}
}

// failedCheck is a health check whose object comes only after the unit that checks it or, with no provider, not at all.
type failedCheck struct {
	node     *node
	check    Check
	provider *node
}

func (j *judge) judgeChecks() {
	for _, failed := range j.checks {
		n, check := failed.node, failed.check
		if failed.provider == nil {
			j.judgeUnmetCheck(n, check)
			continue
		}
		message := fmt.Sprintf("%s checks the health of %s, which comes only once it is ready, so it never is", n.name(), check.Object)
		j.reportStuck(n, check.Place(rules.UnitDeadlock, message, "remove this health check").Because(failed.provider.name()))
	}
}

func (j *judge) judgeUnmetCheck(n *node, check Check) {
	if n.outcome.MayProvide(check.Object) > deploy.Impossible || j.final.Get(check.Object) != nil {
		return
	}
	hint, isSlip := j.meantObject(check.Object)
	// Operators make workloads under names of their own choosing.
	mayProvide := func(other *node) bool { return other.outcome.MayProvide(check.Object) > deploy.Impossible }
	doubt := j.doubtAbout(deploy.Need{Object: check.Object, Effect: deploy.FailsAndRetries}, n)
	mayTurnUp := doubt.chance > deploy.Impossible || slices.ContainsFunc(n.family(), mayProvide) ||
		!check.IsUnit && j.hasCustomResources()
	if mayTurnUp && !isSlip {
		j.unknown[check.Object.String()] = true
		return
	}
	message := fmt.Sprintf("%s checks the health of %s, which nothing provides, so it is never ready", n.name(), check.Object)
	found := check.Place(rules.NotProvided, message, hint).Because(check.Object.String())
	if doubt.softens(isSlip) {
		found.Message += doubt.clause()
		j.report(n, found.AsWarning())
		return
	}
	j.reportStuck(n, found)
}

func (j *judge) hasCustomResources() bool {
	return slices.ContainsFunc(j.final.All(), j.isForOperator)
}
