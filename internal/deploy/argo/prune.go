package argo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
)

// trackedBy returns the objects that a unit may delete. Argo CD does not track CRDs.
func trackedBy(c *cluster.Cluster, unit cluster.UnitID) []*cluster.Object {
	return slices.DeleteFunc(c.All(), func(live *cluster.Object) bool {
		return live.Origin != cluster.Origin{Unit: unit, Tracked: true} || live.Written.IsCRD() || live.Written.HasUnknownID()
	})
}

// prune deletes the unit's objects that this sync has not applied.
func (s *syncer) prune(cause string, isKept func(*cluster.Object) bool) {
	if s.cluster.Record(s.unit).Revision <= 1 {
		return
	}
	for _, live := range trackedBy(s.cluster, s.unit) {
		if _, isWanted := s.steps[live.ID]; !isWanted && !isKept(live) {
			hint := fmt.Sprintf(`ship the annotation "%s: Prune=false" on it one revision ahead`, optionsKey)
			s.outcome.Result.Report(deploy.Delete(s.cluster, live, cause, hint)...)
		}
	}
}

func (s *syncer) isKeptFromPruning(live *cluster.Object) bool {
	return isWithheld("Prune", live.Written, s.options)
}

// isWithheld reports whether Prune or Delete is off for an object, or left to a person. Its own option beats the Application's.
func isWithheld(action string, object *manifest.Object, defaults []string) bool {
	for _, option := range slices.Concat(optionsOf(object), defaults) {
		if value, isSet := strings.CutPrefix(option, action+"="); isSet {
			return value == "false" || value == "confirm"
		}
	}
	return false
}
