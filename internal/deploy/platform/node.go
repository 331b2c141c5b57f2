package platform

import (
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
)

// node is a unit in a run.
type node struct {
	unit Unit
	ties Ties
	// object is what brought the unit. Like parent, it is nil for the entry.
	object   *cluster.Object
	parent   *node
	children []*node
	// later is set for a unit that is ordered once the platform is up, and for those that it brings.
	later bool

	// pending are the dependencies that have not been found yet, and dependencies those that have.
	pending      []Dependency
	dependencies []*node
	// checked are the units whose health it checks, and checkedWork those that apply another object that it checks.
	checked, checkedWork []*node
	// borrowed are the units whose work it was given without waiting for them, so that it could be checked at all.
	borrowed []*node
	// implied are the units that it cannot succeed without, though it does not name them.
	implied []*node
	// required are those that must have succeeded for that. One that applies what is needed first need only have started.
	required []*node
	// wanted are those that it cannot succeed without, even where that is mutual, and those that a hint has it wait for.
	wanted []*node
	// races are the lacks that it may or may not run into.
	races []lack
	// lacked are the needs that borrowing met.
	lacked []lack
	// missing are the units that it should wait for.
	missing []*node

	state state
	// position is its place in the order in which units were done.
	position int
	// view is the cluster that it was deployed on, and after that cluster afterwards.
	view, after *cluster.Cluster
	// seen are the units whose changes the view has.
	seen    map[*node]bool
	changes []cluster.Change
	outcome deploy.Outcome
}

type state int

const (
	waiting state = iota
	// blocked units have been tried, and lack something without which they give nothing, or only a guess.
	blocked
	// abandoned units are still blocked, and others no longer wait for them.
	abandoned
	done
)

// lack is a need with the unit that meets it.
type lack struct {
	need     deploy.Need
	provider *node
	// difference says how the unit is rendered otherwise, for the effect Alters.
	difference string
}

// isDispensable reports whether the unit merely does without, so that it is not stuck if the provider never comes first.
func (l lack) isDispensable() bool {
	return l.need.Effect == deploy.Alters || l.need.Optional && l.need.Effect == deploy.Retries
}

func (n *node) name() string {
	return n.unit.Name()
}

func (n *node) isSettled() bool {
	return n.state == done || n.state == abandoned
}

// awaited returns the units that it brings and is not ready without. A suspended one counts as healthy.
func (n *node) awaited() []*node {
	return slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool {
		return n.ties.Awaits == nil || child.ties.Suspended || child.ties.Unobserved || !n.ties.Awaits(child.name())
	})
}

// unready returns a unit that keeps this one from being ready, which may be itself, or nil.
func (n *node) unready() *node {
	if !n.isSettled() {
		return n
	}
	for _, child := range n.awaited() {
		if cause := child.unready(); cause != nil {
			return cause
		}
	}
	return nil
}

// family returns the unit and all that it brings, at any depth.
func (n *node) family() []*node {
	all := []*node{n}
	for _, child := range n.children {
		all = append(all, child.family()...)
	}
	return all
}

// predecessors returns the units that have been applied by the time that this one starts, in any order that is allowed.
// also gives the ties to follow besides parents and dependencies.
func (n *node) predecessors(also func(*node) []*node) map[*node]bool {
	return n.walkBack(also).applied
}

func (n *node) walkBack(also func(*node) []*node) walk {
	w := walk{also: also, applied: map[*node]bool{}, ready: map[*node]bool{}}
	w.started(n)
	return w
}

// startsAfterReady reports whether it starts only once another unit is ready.
func (n *node) startsAfterReady(other *node) bool {
	return n.walkBack(nothingElse).ready[other]
}

func nothingElse(*node) []*node { return nil }
func wanted(n *node) []*node    { return n.wanted }
func borrowed(n *node) []*node  { return n.borrowed }
func implied(n *node) []*node   { return n.implied }

// walk follows what must have happened before something else.
type walk struct {
	also           func(*node) []*node
	applied, ready map[*node]bool
}

func (w walk) started(n *node) {
	if n.parent != nil {
		w.wasApplied(n.parent)
	}
	for _, dependency := range n.dependencies {
		w.wasReady(dependency)
	}
	for _, other := range w.also(n) {
		w.wasApplied(other)
	}
}

func (w walk) wasApplied(n *node) {
	if !w.applied[n] {
		w.applied[n] = true
		w.started(n)
	}
}

func (w walk) wasReady(n *node) {
	if w.ready[n] {
		return
	}
	w.ready[n] = true
	w.wasApplied(n)
	for _, other := range slices.Concat(n.awaited(), n.checked) {
		w.wasReady(other)
	}
	for _, other := range n.checkedWork {
		w.wasApplied(other)
	}
}
