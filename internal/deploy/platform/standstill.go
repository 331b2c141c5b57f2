package platform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// breakStandstill is called when no unit can start. It reports why one cannot, and lets the others go on, so
// that they are still checked. It returns false once every unit is settled.
func (r *run) breakStandstill() bool {
	if r.acceptGuesses() || r.abandonBlocked() {
		return true
	}
	if r.after != nil {
		r.after = nil // The units that the earlier run named are not all there.
		return true
	}
	unsettled := slices.DeleteFunc(slices.Clone(r.nodes), (*node).isSettled)
	return len(unsettled) > 0 && (r.dropUnknownDependencies(unsettled) || r.breakCycle(unsettled[0]))
}

// acceptGuesses takes the work of the blocked units that gave some all the same. It may bring what the others lack.
func (r *run) acceptGuesses() (found bool) {
	for _, n := range r.nodes {
		if n.state == blocked && !n.outcome.Opaque {
			r.settle(n, abandoned)
			r.take(n)
			found = true
		}
	}
	return found
}

// abandonBlocked stops others from waiting for the blocked units. These still start if what they lack turns up.
func (r *run) abandonBlocked() (found bool) {
	for _, n := range r.nodes {
		if n.state == blocked {
			r.settle(n, abandoned)
			found = true
		}
	}
	return found
}

// dropUnknownDependencies takes one unit at a time, since it may bring what another is waiting for.
func (r *run) dropUnknownDependencies(unsettled []*node) bool {
	index := slices.IndexFunc(unsettled, func(n *node) bool { return len(n.pending) > 0 })
	if index < 0 {
		return false
	}
	n := unsettled[index]
	r.dropped = append(r.dropped, droppedDependencies{n, n.pending})
	n.pending = nil
	return true
}

type droppedDependencies struct {
	node         *node
	dependencies []Dependency
}

// linkDropped restores the dependencies that turned up after all, or were plainly meant,
// so that what they order is not taken for a race.
func (r *run) linkDropped() {
	for _, each := range r.dropped {
		for _, dependency := range each.dependencies {
			found := r.byName[dependency.Unit]
			if found == nil {
				_, found = r.meantUnit(dependency.Unit)
			}
			if found != nil && found != each.node && !found.predecessors(implied)[each.node] {
				each.node.dependencies = append(each.node.dependencies, found)
			}
		}
	}
}

// judgeDropped runs once all units are known.
func (r *run) judgeDropped() {
	for _, each := range r.dropped {
		for _, dependency := range each.dependencies {
			r.judgeDependency(each.node, dependency)
		}
	}
}

func (r *run) judgeDependency(n *node, dependency Dependency) {
	if found := r.byName[dependency.Unit]; found != nil {
		if !slices.Contains(n.dependencies, found) {
			message := fmt.Sprintf("%s depends on %s, which comes only after it", n.name(), found.name())
			r.reportStuck(n, dependency.Place(rules.UnitDeadlock, message, "remove this dependency").Because(found.name()))
		}
		return
	}
	hint, meant := r.meantUnit(dependency.Unit)
	isSlip := meant != nil
	message := fmt.Sprintf("%s depends on %s, which does not exist, so it never starts", n.name(), dependency.Unit)
	switch opaque := r.opaqueBefore(n); {
	case n.later:
		// What goes with an application depends on values that are only a guess.
		r.unknown[dependency.Unit] = true
	case opaque != nil && !isSlip && finding.HasError(opaque.outcome.Result.Findings):
		// The unit that does not build may bring it, and has its own finding.
		r.unknown[dependency.Unit] = true
	case opaque != nil && !isSlip:
		message += fmt.Sprintf(", unless a unit that was not checked, such as %s, brings it", opaque.name())
		r.report(n, dependency.Place(rules.UnknownDependency, message, hint).Because(dependency.Unit).AsWarning())
	default:
		r.reportStuck(n, dependency.Place(rules.UnknownDependency, message, hint).Because(dependency.Unit))
	}
}

// meantUnit looks for a unit of the same name in another namespace or of another kind, and then for a misspelling.
func (r *run) meantUnit(wanted string) (hint string, meant *node) {
	kind, _, _ := strings.Cut(wanted, "/")
	cut := strings.LastIndex(wanted, "/")
	var siblings []string
	for _, n := range r.nodes {
		name := n.name()
		switch isSameName := strings.HasSuffix(name, wanted[cut:]); {
		case isSameName && strings.HasPrefix(name, kind+"/"):
			return fmt.Sprintf("did you mean %s? A dependency is in the object's own namespace unless it names another", name), n
		case isSameName && n.outcome.Opaque && n.ties.IsFolder:
			// A folder is often named after the release in it.
			return "correct the name, or remove the dependency", nil
		case isSameName:
			hint = fmt.Sprintf("there is %s, but a %s can depend only on a %[2]s", name, kind)
			meant = n
		case strings.HasPrefix(name, wanted[:cut+1]):
			siblings = append(siblings, name[cut+1:])
		}
	}
	if hint != "" {
		return hint, meant
	}
	if nearest, isNear := suggest.Nearest(wanted[cut+1:], siblings); isNear {
		return fmt.Sprintf("did you mean %q?", nearest), r.byName[wanted[:cut+1]+nearest]
	}
	return "correct the name, or remove the dependency", nil
}

// breakCycle follows what a unit waits for until it comes round, and cuts one dependency there.
func (r *run) breakCycle(n *node) bool {
	var trail []*node
	via := map[*node]*node{}
	for via[n] == nil {
		index := slices.IndexFunc(n.dependencies, func(dependency *node) bool { return dependency.unready() != nil })
		if index < 0 {
			r.result.Fail(fmt.Errorf("cannot check %s: internal error: it waits for nothing, and does not start", n.name()))
			return false
		}
		trail = append(trail, n)
		via[n] = n.dependencies[index]
		n = via[n].unready()
	}
	var steps []string
	for _, each := range trail[slices.Index(trail, n):] {
		steps = append(steps, each.name()+" depends on "+via[each].name())
		if child := via[each].unready(); child != via[each] {
			steps[len(steps)-1] += ", which awaits the health of " + child.name()
		}
	}
	cut := via[n]
	index := slices.IndexFunc(n.ties.DependsOn, func(dependency Dependency) bool { return dependency.Unit == cut.name() })
	message := "these wait for each other, so none is ever ready: " + strings.Join(steps, "; ")
	found := n.ties.DependsOn[index].Place(rules.UnitDeadlock, message, "remove one of these dependencies, or a wait")
	r.reportStuck(n, found.Because(cut.name()))
	n.dependencies = slices.DeleteFunc(n.dependencies, func(dependency *node) bool { return dependency == cut })
	return true
}
