package platform

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/rules"
)

// linkChecks ties each unit to those whose work its health checks name. It runs once all units are known.
func (r *run) linkChecks() {
	byObject := map[cluster.ID]*node{}
	for _, n := range r.nodes {
		if n.object != nil {
			byObject[n.object.ID] = n
		}
	}
	for _, n := range r.order {
		if n.ties.Suspended {
			continue
		}
		for _, check := range n.ties.Checks {
			check.Object = r.final.IDOf(check.Object.GroupKind, check.Object.Namespace, check.Object.Name)
			r.linkCheck(n, check, byObject[check.Object])
		}
	}
}

// linkCheck is given the unit that the object stands for, or nil.
func (r *run) linkCheck(n *node, check Check, unit *node) {
	other := unit
	if other == nil {
		other = r.providerOf(deploy.Need{Object: check.Object}, n)
	}
	switch {
	case other == nil:
		r.judgeUnmetCheck(n, check)
	case other.ties.Suspended || slices.Contains(n.awaited(), unit):
		// A suspended unit counts as healthy, and a cycle through a child has been reported.
	case other == n || other.startsAfterReady(n):
		message := fmt.Sprintf("%s checks the health of %s, which comes only once it is ready, so it never is", n.name(), check.Object)
		r.reportStuck(n, check.Place(rules.UnitDeadlock, message, "remove this health check").Because(other.name()))
	case unit != nil:
		n.checked = append(n.checked, unit)
	default:
		n.checkedWork = append(n.checkedWork, other)
	}
}

func (r *run) judgeUnmetCheck(n *node, check Check) {
	if n.outcome.Opaque || r.final.Get(check.Object) != nil {
		return
	}
	hint, isSlip := r.meantObject(check.Object)
	// Operators make workloads under names of their own choosing.
	mayTurnUp := r.opaqueBefore(n) != nil || slices.ContainsFunc(n.family(), isOpaque) || !check.IsUnit && r.hasCustomResources()
	if mayTurnUp && !isSlip {
		r.unknown[check.Object.String()] = true
		return
	}
	message := fmt.Sprintf("%s checks the health of %s, which nothing provides, so it is never ready", n.name(), check.Object)
	r.reportStuck(n, check.Place(rules.NotProvided, message, hint).Because(check.Object.String()))
}

func isOpaque(n *node) bool {
	return n.outcome.Opaque
}

func (r *run) hasCustomResources() bool {
	return slices.ContainsFunc(r.final.All(), isForOperator)
}
