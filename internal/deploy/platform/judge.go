package platform

import (
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
)

// judge turns the facts of a finished schedule into findings.
type judge struct {
	*schedule
	result finding.Result
	// stuck are the units that can never start or finish, and unknown what nothing in the tree provides.
	stuck   []*node
	unknown map[string]bool
	// unprovided holds the needs that have been reported as missing, and advised the hints that have been given.
	unprovided map[string]finding.Key
	advised    map[remedy]bool
	// awaitsSuspended has the keys of the findings that a suspended unit causes, with that unit.
	awaitsSuspended map[finding.Key]cluster.UnitID
	// removals are what the units that an upgrade removes take with them from each cluster.
	removals map[Destination][]cluster.Change
}

func newJudge(s *schedule) *judge {
	return &judge{
		schedule:        s,
		removals:        map[Destination][]cluster.Change{},
		unknown:         map[string]bool{},
		unprovided:      map[string]finding.Key{},
		advised:         map[remedy]bool{},
		awaitsSuspended: map[finding.Key]cluster.UnitID{},
	}
}

// judgeInstall returns all that is to be said of a fresh cluster.
func (j *judge) judgeInstall() finding.Result {
	j.judgeOrder()
	result := j.summary()
	j.addCoverage(&result)
	return result
}

// judgeOrder reports what is wrong between the units.
func (j *judge) judgeOrder() {
	if j.growth.excess != nil {
		return // Any of the units that were not deployed may have what the others lack.
	}
	j.reportCycles()
	j.judgeChecks()
	// In order, so that each unit sees the edges that were inferred for its predecessors.
	races := make([][]lack, len(j.order))
	for i, n := range j.order {
		races[i] = j.judgeLacks(n)
		j.judgeSuspendedDependencies(n)
	}
	// The rest reads all of those edges.
	j.judgeDropped()
	for i, n := range j.order {
		j.reportRaces(n, races[i])
		j.judgeUnprovided(n)
	}
	j.findTwoOwners()
	j.judgeRunning(nil)
	for _, controller := range j.controllers() {
		for _, found := range controller.Review(j.final) {
			found.InPlatform = true
			j.result.Report(found)
		}
	}
}

func (j *judge) report(n *node, found finding.Finding) {
	j.result.Report(n.own(found))
}

func (j *judge) reportStuck(n *node, found finding.Finding) {
	j.stuck = append(j.stuck, n)
	j.report(n, found)
}

// reportSuspended is for a unit that is stuck because another is suspended.
func (j *judge) reportSuspended(n, suspended *node, found finding.Finding) {
	j.awaitsSuspended[n.own(found).Key()] = suspended.id
	j.reportStuck(n, found)
}

func (n *node) own(found finding.Finding) finding.Finding {
	found.Unit = n.name()
	found.InPlatform = true
	return found
}
