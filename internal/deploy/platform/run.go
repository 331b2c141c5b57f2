package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/parallel"
)

// maxUnits stops a platform whose units bring new ones without end.
const maxUnits = 20_000

// run is one deployment of a platform.
type run struct {
	platform Platform
	start    *cluster.Cluster
	// final is the cluster once the platform is up, and so the start of the units that are ordered later.
	final *cluster.Cluster
	// nodes stand in the order in which they were found, and order in that in which they were settled.
	nodes, order []*node
	byName       map[string]*node
	providers    providers
	// after names, for each unit, others to deploy first. An upgrade takes it from the install of the same tree.
	after map[string][]string

	// ordered are the units that an earlier run ordered later, whose work is part of what this run's are tried on.
	ordered []*node
	// dropped are the dependencies that named no known unit when nothing else could start.
	dropped []droppedDependencies

	result finding.Result
	// stuck are the units that can never start or finish, and unknown what nothing in the tree provides.
	stuck   []*node
	unknown map[string]bool
	// unprovided holds the needs that have been reported as missing, so that each is said once.
	unprovided map[string]bool
	advised    map[remedy]bool
}

func newRun(p Platform, start *cluster.Cluster) *run {
	return &run{
		platform:   p,
		start:      start,
		byName:     map[string]*node{},
		providers:  newProviders(),
		unknown:    map[string]bool{},
		unprovided: map[string]bool{},
		advised:    map[remedy]bool{},
	}
}

func (r *run) deployAll() {
	r.add(r.platform.Entry, nil, nil)
	r.deployUntilSettled()
	r.final = r.start.Fork()
	for _, n := range r.order {
		r.final.Replay(n.changes)
	}
	for _, n := range r.ordered {
		r.final.Replay(n.changes)
	}
	for _, controller := range r.platform.Controllers {
		for _, unit := range controller.Later(r.final) {
			if n := r.add(unit, nil, nil); n != nil {
				n.later = true
			}
		}
	}
	r.deployUntilSettled()
}

// add returns nil for a unit that is known already.
func (r *run) add(unit Unit, parent *node, object *cluster.Object) *node {
	if r.byName[unit.Name()] != nil {
		return nil
	}
	if len(r.nodes) == maxUnits {
		r.result.Fail(fmt.Errorf("the platform has more than the limit of %d units", maxUnits))
		return nil
	}
	n := &node{unit: unit, ties: unit.Ties(), parent: parent, object: object}
	n.pending = slices.Clone(n.ties.DependsOn)
	if parent != nil {
		n.later = parent.later
		parent.children = append(parent.children, n)
	}
	r.nodes = append(r.nodes, n)
	r.byName[unit.Name()] = n
	return n
}

// deployUntilSettled works in waves, so that the result does not depend on which core is faster.
func (r *run) deployUntilSettled() {
	for {
		wave := slices.DeleteFunc(slices.Clone(r.nodes), func(n *node) bool { return !r.canStart(n) })
		if len(wave) == 0 && !r.breakStandstill() {
			return
		}
		for _, n := range wave {
			r.setView(n)
		}
		parallel.Each(len(wave), func(i int) { wave[i].deploy() })
		for _, n := range wave {
			r.take(n)
		}
		if r.platform.Progress != nil {
			r.platform.Progress(len(r.order), len(r.nodes)+1)
		}
	}
}

func (r *run) canStart(n *node) bool {
	switch n.state {
	case waiting:
	case done:
		return false
	case blocked, abandoned:
		return r.borrow(n, isBlocking)
	}
	n.pending = slices.DeleteFunc(n.pending, func(dependency Dependency) bool {
		found := r.byName[dependency.Unit]
		if found != nil {
			n.dependencies = append(n.dependencies, found)
		}
		return found != nil
	})
	isUnready := func(dependency *node) bool { return dependency.unready() != nil }
	return len(n.pending) == 0 && !slices.ContainsFunc(n.dependencies, isUnready) && r.borrowAsBefore(n)
}

// borrowAsBefore gives a unit the work of those that an earlier run showed it to need, once they are done.
func (r *run) borrowAsBefore(n *node) bool {
	var others []*node
	for _, name := range r.after[n.name()] {
		other := r.byName[name]
		if other == nil || !other.isSettled() {
			return false
		}
		others = append(others, other)
	}
	n.borrowed = others
	return true
}

func isBlocking(need deploy.Need) bool {
	return need.Effect == deploy.Waits || need.Effect == deploy.Blocks
}

// borrow finds the units that meet some of a unit's needs, and reports whether there is a new one.
func (r *run) borrow(n *node, counts func(deploy.Need) bool) (found bool) {
	known := slices.Clone(n.borrowed)
	for _, need := range n.outcome.Needs {
		if !counts(need) {
			continue
		}
		provider := r.providerOf(need, n)
		if provider == nil || n.seen[provider] || slices.Contains(known, provider) {
			continue
		}
		n.lacked = append(n.lacked, lack{need: need, provider: provider})
		if !slices.Contains(n.borrowed, provider) {
			n.borrowed = append(n.borrowed, provider)
		}
		found = true
	}
	return found
}

// setView builds the cluster that holds the work of a unit's predecessors, and nothing else.
func (r *run) setView(n *node) {
	n.seen = n.predecessors(borrowed)
	delete(n.seen, n)
	before := slices.SortedFunc(maps.Keys(n.seen), func(a, b *node) int { return cmp.Compare(a.position, b.position) })
	base, has := r.start, map[*node]bool{}
	if n.later {
		base = r.final
		before = slices.DeleteFunc(before, func(other *node) bool { return !other.later })
	}
	// The last predecessor's cluster has most of it already.
	if len(before) > 0 {
		if last := before[len(before)-1]; last.after != nil && !last.seen[n] {
			base, has = last.after, last.seen
			before = before[:len(before)-1]
		}
	}
	n.view = base.Fork()
	for _, other := range before {
		if !has[other] {
			n.view.Replay(other.changes)
		}
	}
}

// deploy touches nothing but the node, so that a wave runs on all cores.
func (n *node) deploy() {
	n.after = n.view.Fork()
	if err := parallel.Guard(n.name(), func() { n.outcome = n.unit.Deploy(n.after) }); err != nil {
		n.outcome = deploy.Outcome{Opaque: true}
		n.outcome.Result.Fail(err)
	}
}

// take records a deployment, and adds the units that it brings.
func (r *run) take(n *node) {
	// What a unit could only guess at is taken once it is clear that nothing better will come.
	if slices.ContainsFunc(n.outcome.Needs, isBlocking) && (n.outcome.Opaque || n.state != abandoned) && !n.ties.Suspended {
		n.state = max(n.state, blocked)
		n.changes = n.after.Changes()
		r.providers.add(n, n.changes)
		return
	}
	r.settle(n, done)
	r.providers.add(n, n.after.Changes())
	if n.ties.Suspended {
		// It was deployed only to learn what it would provide.
		n.after = n.view
		n.outcome = deploy.Outcome{}
		n.outcome.Result.Note(finding.Unchecked, "", n.name()+", which is suspended")
		return
	}
	n.changes = n.after.Changes()
	for _, change := range n.changes {
		if change.Stored != nil && n.after.Get(change.Stored.ID) == change.Stored {
			r.addUnitOf(change.Stored, n)
		}
	}
}

func (r *run) settle(n *node, s state) {
	if !n.isSettled() {
		n.position = len(r.order)
		r.order = append(r.order, n)
	}
	n.state = s
}

func (r *run) addUnitOf(object *cluster.Object, parent *node) {
	for _, controller := range r.platform.Controllers {
		if unit := controller.UnitOf(object); unit != nil {
			r.add(unit, parent, object)
			return
		}
	}
}

func (r *run) report(n *node, found finding.Finding) {
	r.result.Report(n.own(found))
}

func (n *node) own(found finding.Finding) finding.Finding {
	found.Unit = n.name()
	found.InPlatform = true
	return found
}
