package platform

import (
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
)

// node is a unit in a run.
type node struct {
	unit Unit
	id   cluster.UnitID
	ties Ties
	// object is what declares the unit, or nil. The entry and a unit that is given have no parent.
	object   *cluster.Object
	parent   *node
	children []*node
	// sender is the unit that brings it, if that is in another cluster.
	sender *node
	// later is set for a unit that is ordered once the platform is up, and for those that it brings.
	later bool
	// given is set for a unit that the cluster starts with, and for those that it brings. They have run already.
	given bool

	// provisions are those that the configuration gives it.
	provisions []Provision

	edges []edge
	// pending are the dependencies that have not been found yet.
	pending []Dependency
	// lacks are its needs that other units meet.
	lacks []lack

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
	// difference says how the unit is rendered otherwise, for the effect RendersDifferently.
	difference string
}

// isDispensable reports whether the unit merely does without, so that it is not stuck if the provider never comes first.
func (l lack) isDispensable() bool {
	effect := l.need.Effect
	return effect == deploy.RendersDifferently || effect == deploy.CatchesUp || l.need.Optional && effect == deploy.FailsAndRetries
}

func (n *node) name() string {
	return n.id.String()
}

func (n *node) isSettled() bool {
	return n.state == done || n.state == abandoned
}

// awaited returns the units that it brings and is not ready without. A suspended one counts as healthy.
func (n *node) awaited() []*node {
	return slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool {
		return n.ties.Awaits == nil || child.ties.Suspended || child.ties.Unobserved || !n.ties.Awaits(child.id)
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

func (n *node) root() *node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

func (n *node) isEntry() bool {
	return n.parent == nil && n.object == nil && !n.later
}

func (n *node) isDeclaredBy(id cluster.ID) bool {
	return n.object != nil && n.object.ID == id
}

// spares reports whether the unit stores one of its objects even while it lacks this.
func (l lack) spares(id cluster.ID) bool {
	return l.need.Spares != nil && l.need.Spares(id)
}
