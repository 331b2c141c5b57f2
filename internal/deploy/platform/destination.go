package platform

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
)

// Destination is another cluster than the entry's. Its units have a schedule and a judge of their own, and bring no others.
type Destination struct {
	Name string
	// IsOpen is set if it is not known which cluster it is, so that it may have whatever its units lack.
	IsOpen bool
}

func (s *schedule) isHome() bool {
	return s.destination == Destination{}
}

// destinationsInOrder returns those of the units that were set aside.
func (s *schedule) destinationsInOrder() (all []Destination) {
	for _, n := range s.away {
		if !slices.Contains(all, n.ties.Destination) && s.growth.excess == nil {
			all = append(all, n.ties.Destination)
		}
	}
	return all
}

// scheduleAt returns the schedule of the units that were set aside for a destination.
func (s *schedule) scheduleAt(destination Destination, start *cluster.Cluster) *schedule {
	there := newSchedule(s.platform, start)
	there.destination = destination
	there.platform.Progress = nil
	for _, n := range s.away {
		if n.ties.Destination != destination {
			continue
		}
		if added := there.add(n.unit, nil, n.object); added != nil {
			added.sender = n.parent
		}
	}
	return there
}

// installElsewhere deploys each destination, which starts as the entry's cluster does before any controller is installed.
func (s *schedule) installElsewhere(ctx context.Context) (result finding.Result) {
	for _, destination := range s.destinationsInOrder() {
		start := s.platform.Env.Cluster.Fork()
		start.EnsureNode()
		there := s.scheduleAt(destination, start)
		there.deployAll(ctx)
		there.completeEdges(ctx)
		s.destinations[destination] = newJudge(there)
		result.Add(s.destinations[destination].judgeInstall())
	}
	return result
}

// upgradeElsewhere upgrades each destination that the old platform has too.
func (s *schedule) upgradeElsewhere(ctx context.Context, old, fresh *judge) (result finding.Result) {
	for _, destination := range s.destinationsInOrder() {
		before, installed := old.destinations[destination], fresh.destinations[destination]
		if before != nil && installed != nil {
			var own finding.Result
			s.destinations[destination], own = s.scheduleAt(destination, before.final.Fork()).upgrade(ctx, before, installed)
			result.Add(own)
		}
	}
	return result
}

// removeElsewhere removes the unit of a deleted object from its destination, if it has one.
func (j *judge) removeElsewhere(old *schedule, deleted cluster.ID) {
	for _, n := range old.away {
		there := old.destinations[n.ties.Destination]
		if there == nil || !n.isDeclaredBy(deleted) {
			continue
		}
		without := there.final.Fork()
		for _, found := range n.unit.Remove(without) {
			j.report(n, found)
		}
		j.removals[n.ties.Destination] = append(j.removals[n.ties.Destination], without.Changes()...)
	}
}
