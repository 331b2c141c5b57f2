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
func (j *judge) howToWait(n, provider *node) (hint string, canWait bool) {
	for waiter := n; waiter != nil; waiter = waiter.parent {
		for awaited := provider; awaited != nil; awaited = awaited.parent {
			if advice := j.advise(waiter, awaited); advice != "" && !makesCycle(waiter, awaited, provider) {
				waiter.link(suggested, provider)
				return j.joinAdvice(advice, waiter, awaited, provider), true
			}
		}
	}
	const lastResort = "no dependency can order them as they are; move what needs it into a unit that can depend on "
	return cmp.Or(n.ties.RaceHint, lastResort+provider.name()), false
}

func (j *judge) advise(waiter, awaited *node) string {
	for _, controller := range j.platform.Controllers {
		if advice := controller.HowToWait(waiter.unit, awaited.unit); advice != "" {
			return advice
		}
	}
	return ""
}

func makesCycle(waiter, awaited, provider *node) bool {
	waiters, added := waiter.family(), awaited.family()
	if waiter.isLinked(dependsOn, awaited) {
		// All that is missing is the wait for the provider.
		added = provider.family()
	}
	return slices.ContainsFunc(added, func(member *node) bool {
		before := member.predecessors(suggested)
		return slices.ContainsFunc(waiters, func(other *node) bool { return other == member || before[other] })
	})
}

// joinAdvice adds the waits that make a unit ready only once the provider beneath it is.
func (j *judge) joinAdvice(advice string, waiter, awaited, provider *node) string {
	var steps []string
	if !waiter.isLinked(dependsOn, awaited) {
		steps = append(steps, advice)
	}
	for child := provider; child != awaited; child = child.parent {
		if !slices.Contains(child.parent.awaited(), child) {
			ways := j.waysToAwait(child.parent)
			steps = append(steps, fmt.Sprintf("make %s await %s, with %s", child.parent.name(), child.name(), ways))
		}
	}
	return cmp.Or(strings.Join(steps, ", and "), advice)
}

// waysToAwait leaves out awaiting all if one of those units waits for the parent in turn.
func (j *judge) waysToAwait(parent *node) string {
	terms := j.platform.terms()
	if slices.ContainsFunc(parent.children, func(child *node) bool { return child.startsAfterReady(parent) }) {
		return terms.AwaitOne
	}
	return terms.AwaitAll + " or " + terms.AwaitOne
}
