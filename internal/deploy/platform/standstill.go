package platform

import (
	"fmt"
	"slices"
)

// breakStandstill is called when no unit can start. It records why one cannot, and lets the others go on, so
// that they are still checked. It returns false once every unit is settled.
func (s *schedule) breakStandstill() bool {
	if s.addGiven() || s.acceptGuesses() || s.abandonBlocked() {
		return true
	}
	if s.after != nil {
		s.after = nil // The units that the earlier run named are not all there.
		return true
	}
	unsettled := slices.DeleteFunc(slices.Clone(s.nodes), (*node).isSettled)
	return len(unsettled) > 0 && (s.dropUnknownDependencies(unsettled) || s.breakCycle(unsettled[0]))
}

// acceptGuesses takes the work of the blocked units that gave some all the same. It may bring what the others lack.
func (s *schedule) acceptGuesses() (found bool) {
	for _, n := range s.nodes {
		if n.state == blocked && !n.outcome.GaveNothing() {
			s.settle(n, abandoned)
			s.take(n)
			found = true
		}
	}
	return found
}

// abandonBlocked stops others from waiting for the blocked units. These still start if what they lack turns up.
func (s *schedule) abandonBlocked() (found bool) {
	for _, n := range s.nodes {
		if n.state == blocked {
			s.settle(n, abandoned)
			found = true
		}
	}
	return found
}

// dropUnknownDependencies takes one unit at a time, since it may bring what another is waiting for.
func (s *schedule) dropUnknownDependencies(unsettled []*node) bool {
	index := slices.IndexFunc(unsettled, func(n *node) bool { return len(n.pending) > 0 })
	if index < 0 {
		return false
	}
	n := unsettled[index]
	s.dropped = append(s.dropped, droppedDependencies{n, n.pending})
	n.pending = nil
	return true
}

type droppedDependencies struct {
	node         *node
	dependencies []Dependency
}

// linkDropped restores the dependencies that turned up after all, or were plainly meant,
// so that what they order is not taken for a race.
func (s *schedule) linkDropped() {
	for _, each := range s.dropped {
		for _, dependency := range each.dependencies {
			found := s.byID[dependency.Unit]
			if found == nil {
				_, found = s.meantUnit(dependency.Unit)
			}
			if found != nil && found != each.node && !found.predecessors(inferred)[each.node] {
				each.node.link(dependsOn, found)
			}
		}
	}
}

// cycle is units that wait for each other. The first dependency is the one that was cut.
type cycle []wait

// wait is a dependency, with the unit that keeps it from being ready.
type wait struct {
	unit, dependency, unready *node
}

// breakCycle follows what a unit waits for until it comes round, and cuts one dependency there.
func (s *schedule) breakCycle(n *node) bool {
	var trail cycle
	isOnTrail := func(w wait) bool { return w.unit == n }
	for !slices.ContainsFunc(trail, isOnTrail) {
		dependencies := n.linked(dependsOn)
		index := slices.IndexFunc(dependencies, func(dependency *node) bool { return dependency.unready() != nil })
		if index < 0 {
			s.errs = append(s.errs, fmt.Errorf("cannot check %s: internal error: it waits for nothing, and does not start", n.name()))
			return false
		}
		next := dependencies[index].unready()
		trail = append(trail, wait{unit: n, dependency: dependencies[index], unready: next})
		n = next
	}
	trail = trail[slices.IndexFunc(trail, isOnTrail):]
	s.cycles = append(s.cycles, trail)
	n.unlink(dependsOn, trail[0].dependency)
	return true
}
