package platform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// remedy is a hint with the severity of the race that it ends.
type remedy struct {
	hint     string
	severity finding.Severity
}

// howToWait looks for a dependency between the two units, or those that bring them, that makes no cycle,
// not even with those that earlier hints have asked for.
func (r *run) howToWait(n, provider *node) (hint string, canWait bool) {
	for waiter := n; waiter != nil; waiter = waiter.parent {
		for awaited := provider; awaited != nil; awaited = awaited.parent {
			if advice := r.advise(waiter, awaited); advice != "" && !makesCycle(waiter, awaited, provider) {
				waiter.wanted = append(waiter.wanted, provider)
				return joinAdvice(advice, waiter, awaited, provider), true
			}
		}
	}
	return "no dependency can order them as they are; move what needs it into a unit that can depend on " + provider.name(), false
}

func (r *run) advise(waiter, awaited *node) string {
	for _, controller := range r.platform.Controllers {
		if advice := controller.HowToWait(waiter.unit, awaited.unit); advice != "" {
			return advice
		}
	}
	return ""
}

func makesCycle(waiter, awaited, provider *node) bool {
	waiters, added := waiter.family(), awaited.family()
	if slices.Contains(waiter.dependencies, awaited) {
		// All that is missing is the wait for the provider.
		added = provider.family()
	}
	return slices.ContainsFunc(added, func(member *node) bool {
		before := member.predecessors(wanted)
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
			steps = append(steps, fmt.Sprintf("make %s await %s, with %s", child.parent.name(), child.name(), waysToAwait(child.parent)))
		}
	}
	return cmp.Or(strings.Join(steps, ", and "), advice)
}

// waysToAwait leaves out wait if one of the units that it would cover waits for the parent in turn.
func waysToAwait(parent *node) string {
	if slices.ContainsFunc(parent.children, func(child *node) bool { return child.startsAfterReady(parent) }) {
		return "healthChecks"
	}
	return "wait: true or healthChecks"
}
