package platform

import "slices"

// edge ties a unit to one that comes, or should come, before it.
type edge struct {
	to   *node
	kind edgeKind
}

type edgeKind int

const (
	// dependsOn is a dependency that the unit declares.
	dependsOn edgeKind = iota
	// checksUnit leads to a unit whose health it checks, and checksObject to one that applies an object that it checks.
	checksUnit
	checksObject
	// supplied leads to a unit whose work it was given without waiting for it, so that it could be checked at all.
	supplied
	// inferred leads to a unit that it does not name, and yet can only succeed after. These edges make no cycle.
	inferred
	// mustSucceed leads to a unit that must succeed before this one can.
	mustSucceed
	// suggested leads to a unit that a hint tells it to wait for, or that it cannot do without, even in a cycle.
	suggested
	// missing leads to a unit that it should depend on, and does not.
	missing
)

// link adds an edge, unless it is there.
func (n *node) link(kind edgeKind, to *node) {
	if !n.isLinked(kind, to) {
		n.edges = append(n.edges, edge{to, kind})
	}
}

func (n *node) unlink(kind edgeKind, to *node) {
	n.edges = slices.DeleteFunc(n.edges, func(e edge) bool { return e == edge{to, kind} })
}

func (n *node) isLinked(kind edgeKind, to *node) bool {
	return slices.Contains(n.edges, edge{to, kind})
}

// linked returns the units that the edges of a kind lead to.
func (n *node) linked(kind edgeKind) (units []*node) {
	for _, e := range n.edges {
		if e.kind == kind {
			units = append(units, e.to)
		}
	}
	return units
}

// predecessors returns the units that have been applied by the time that this one starts, in any order that is allowed.
// It follows parents and dependencies, and also the edges of the given kinds.
func (n *node) predecessors(also ...edgeKind) map[*node]bool {
	return n.walkBack(func(_ *node, e edge) bool { return slices.Contains(also, e.kind) }).applied
}

// startsAfterReady reports whether it starts only once another unit is ready.
func (n *node) startsAfterReady(other *node) bool {
	return n.walkBack(func(*node, edge) bool { return false }).ready[other]
}

// walk follows what must have happened before something else.
type walk struct {
	// follows picks the edges to follow besides the declared ones.
	follows        func(from *node, e edge) bool
	applied, ready map[*node]bool
}

func (n *node) walkBack(follows func(from *node, e edge) bool) walk {
	w := walk{follows: follows, applied: map[*node]bool{}, ready: map[*node]bool{}}
	w.started(n)
	return w
}

func (w walk) started(n *node) {
	if n.parent != nil {
		w.wasApplied(n.parent)
	}
	for _, e := range n.edges {
		if e.kind == dependsOn {
			w.wasReady(e.to)
		} else if w.follows(n, e) {
			w.wasApplied(e.to)
		}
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
	for _, other := range slices.Concat(n.awaited(), n.linked(checksUnit)) {
		w.wasReady(other)
	}
	for _, other := range n.linked(checksObject) {
		w.wasApplied(other)
	}
}
