package platform

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/parallel"
)

// schedule is one deployment of a platform. It records what happens, and judges none of it.
type schedule struct {
	platform Platform
	start    *cluster.Cluster
	// final is the cluster once the platform is up, and so the start of the units that are ordered later.
	final *cluster.Cluster
	// nodes stand in the order in which they were found, and order in that in which they were settled.
	nodes, order []*node
	byID         map[cluster.UnitID]*node
	providers    providers
	// provisioned are the units that the configuration says provide something.
	provisioned []*node

	// destination is the cluster that it is for. At home, away are the units for others, and destinations what became of those.
	destination  Destination
	away         []*node
	destinations map[Destination]*judge

	// after names, for each unit, others to deploy first. An upgrade takes it from the install of the same tree.
	after map[cluster.UnitID][]cluster.UnitID
	// ordered are the units that an earlier run ordered later, whose work is part of what this run's are tried on.
	ordered []*node

	// dropped are the dependencies that named no known unit when nothing else could start, and cycles those that were cut.
	dropped []droppedDependencies
	cycles  []cycle
	// checks are the health checks that no other unit can meet in time.
	checks   []failedCheck
	growth   growth
	hasGiven bool
	errs     []error
}

func newSchedule(p Platform, start *cluster.Cluster) *schedule {
	return &schedule{
		platform: p, start: start, providers: newProviders(),
		byID: map[cluster.UnitID]*node{}, destinations: map[Destination]*judge{},
	}
}

func (s *schedule) deployAll(ctx context.Context) {
	s.deployUntilSettled(ctx)
	s.final = s.start.Fork()
	for _, n := range s.order {
		s.final.Replay(n.changes)
	}
	for _, n := range s.ordered {
		s.final.Replay(n.changes)
	}
	for _, controller := range s.controllers() {
		for _, unit := range controller.Later(s.final) {
			if n := s.add(unit, nil, nil); n != nil {
				n.later = true
			}
		}
	}
	s.deployUntilSettled(ctx)
}

// controllers returns those that act on the objects of this cluster.
func (s *schedule) controllers() []Controller {
	if !s.isHome() {
		return nil
	}
	return s.platform.Controllers
}

// add returns nil for a unit that is known already, or that is for another cluster.
func (s *schedule) add(unit Unit, parent *node, object *cluster.Object) *node {
	if s.byID[unit.ID()] != nil {
		return nil
	}
	if !s.growth.admits(object) {
		return nil
	}
	n := &node{unit: unit, id: unit.ID(), ties: unit.Ties(), parent: parent, object: object}
	s.byID[n.id] = n
	if n.ties.Destination != s.destination {
		s.away = append(s.away, n)
		return nil
	}
	n.pending = slices.Clone(n.ties.DependsOn)
	if parent != nil {
		n.later = parent.later
		n.given = parent.given
		parent.children = append(parent.children, n)
	}
	for _, provision := range s.platform.Provisions {
		if provision.Unit == n.name() {
			n.provisions = append(n.provisions, provision)
		}
	}
	if len(n.provisions) > 0 {
		s.provisioned = append(s.provisioned, n)
	}
	s.nodes = append(s.nodes, n)
	return n
}

// deployUntilSettled works in waves, so that the result does not depend on which core is faster.
func (s *schedule) deployUntilSettled(ctx context.Context) {
	for {
		wave := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return !s.canStart(n) })
		if len(wave) == 0 && !s.breakStandstill() {
			return
		}
		for _, n := range wave {
			s.setView(n)
		}
		// In parts, so that a wave which brings too many units is not finished first.
		const partSize = 64
		for part := range slices.Chunk(wave, partSize) {
			parallel.Each(len(part), func(i int) { s.deploy(ctx, part[i]) })
			for _, n := range part {
				s.take(n)
			}
			if s.growth.excess != nil || ctx.Err() != nil {
				return
			}
		}
		if s.platform.Progress != nil {
			s.platform.Progress(len(s.order), len(s.nodes)+1)
		}
	}
}

func (s *schedule) canStart(n *node) bool {
	switch n.state {
	case waiting:
	case done:
		return false
	case blocked, abandoned:
		return s.supply(n, isBlocking)
	}
	n.pending = slices.DeleteFunc(n.pending, func(dependency Dependency) bool {
		found := s.byID[dependency.Unit]
		if found != nil {
			n.link(dependsOn, found)
		}
		return found != nil
	})
	isUnready := func(dependency *node) bool { return dependency.unready() != nil }
	return len(n.pending) == 0 && !slices.ContainsFunc(n.linked(dependsOn), isUnready) && s.supplyAsBefore(n)
}

func isBlocking(need deploy.Need) bool {
	return need.Effect == deploy.WaitsForSource || need.Effect == deploy.CannotRender
}

// deploy touches nothing but the node, so that a wave runs on all cores.
func (s *schedule) deploy(ctx context.Context, n *node) {
	n.after = n.view.Fork()
	n.outcome = deploy.Run(ctx, n.unit, s.platform.Env.On(n.after))
}

// take records a deployment, and adds the units that it brings.
func (s *schedule) take(n *node) {
	for _, change := range n.outcome.Changes {
		if crd := change.Stored; crd != nil && crd.Definition != nil && crd.Origin.Unit != (cluster.UnitID{}) {
			crd.Written.Document.DropTree()
		}
	}
	// What a unit could only guess at is taken once it is clear that nothing better will come.
	if slices.ContainsFunc(n.outcome.Needs, isBlocking) && (n.outcome.GaveNothing() || n.state != abandoned) && !n.ties.Suspended {
		n.state = max(n.state, blocked)
		n.changes = n.outcome.Changes
		s.providers.add(n, n.changes)
		return
	}
	s.settle(n, done)
	s.providers.add(n, n.outcome.Changes)
	if n.ties.Suspended {
		// It was deployed only to learn what it would provide.
		n.after = n.view
		n.outcome = deploy.Outcome{Gaps: []deploy.Gap{{Cause: deploy.Suspended, MayProvide: deploy.Nothing}}}
		return
	}
	n.changes = n.outcome.Changes
	for _, change := range n.changes {
		if change.Stored != nil && n.after.Get(change.Stored.ID) == change.Stored {
			s.addUnitOf(change.Stored, n)
		}
	}
	for _, part := range n.outcome.Parts {
		s.add(part.(Unit), n, nil)
	}
}

func (s *schedule) settle(n *node, reached state) {
	if !n.isSettled() {
		n.position = len(s.order)
		s.order = append(s.order, n)
	}
	n.state = reached
}

// addUnitOf returns nil if the object is no unit, or a known one.
func (s *schedule) addUnitOf(object *cluster.Object, parent *node) *node {
	if unit := s.unitOf(object); unit != nil {
		return s.add(unit, parent, object)
	}
	return nil
}

func (s *schedule) unitOf(object *cluster.Object) Unit {
	for _, controller := range s.controllers() {
		if unit := controller.UnitOf(object); unit != nil {
			return unit
		}
	}
	return nil
}

// addGiven adds the units that the cluster starts with, once it is clear which of them the tree declares itself.
func (s *schedule) addGiven() (found bool) {
	if s.hasGiven {
		return false
	}
	s.hasGiven = true
	for _, object := range s.platform.Env.Cluster.All() {
		if object.IsAssumed() {
			continue
		}
		if n := s.addUnitOf(object, nil); n != nil {
			n.given = true
			found = true
		}
	}
	return found
}
