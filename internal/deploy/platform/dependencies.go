package platform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// judgeDropped runs once all units are known.
func (j *judge) judgeDropped() {
	for _, each := range j.dropped {
		for _, dependency := range each.dependencies {
			j.judgeDependency(each.node, dependency)
		}
	}
}

func (j *judge) judgeDependency(n *node, dependency Dependency) {
	if found := j.byID[dependency.Unit]; found != nil {
		if !n.isLinked(dependsOn, found) {
			message := fmt.Sprintf("%s depends on %s, which comes only after it", n.name(), found.name())
			j.reportStuck(n, dependency.Place(rules.UnitDeadlock, message, "remove this dependency").Because(found.name()))
		}
		return
	}
	hint, meant := j.meantUnit(dependency.Unit)
	isSlip := meant != nil
	message := fmt.Sprintf("%s depends on %s, which does not exist, so it never starts", n.name(), dependency.Unit)
	switch doubt := j.doubtAbout(deploy.Need{Object: dependency.Object}, n); {
	case n.later || n.given:
		// What goes with an application depends on values that are only a guess, and not all of a cluster need be given.
		j.unknown[dependency.Unit.String()] = true
	case doubt.isExcuse && !isSlip:
		j.unknown[dependency.Unit.String()] = true
	case doubt.softens(isSlip):
		message += doubt.clause()
		j.report(n, dependency.Place(rules.UnknownDependency, message, hint).Because(dependency.Unit.String()).AsWarning())
	default:
		j.reportStuck(n, dependency.Place(rules.UnknownDependency, message, hint).Because(dependency.Unit.String()))
	}
}

func (j *judge) reportCycles() {
	for _, c := range j.cycles {
		var steps []string
		for _, wait := range c {
			step := wait.unit.name() + " depends on " + wait.dependency.name()
			if wait.unready != wait.dependency {
				step += ", which awaits the health of " + wait.unready.name()
			}
			steps = append(steps, step)
		}
		n, cut := c[0].unit, c[0].dependency
		index := slices.IndexFunc(n.ties.DependsOn, func(dependency Dependency) bool { return dependency.Unit == cut.id })
		message := "these wait for each other, so none is ever ready: " + strings.Join(steps, "; ")
		found := n.ties.DependsOn[index].Place(rules.UnitDeadlock, message, "remove one of these dependencies, or a wait")
		j.reportStuck(n, found.Because(cut.name()))
	}
}

// meantUnit looks for a unit of the same name in another namespace or of another kind, and then for a misspelling.
func (s *schedule) meantUnit(wanted cluster.UnitID) (hint string, meant *node) {
	var siblings []string
	for _, n := range s.nodes {
		switch isSameName := n.id.Name == wanted.Name; {
		case isSameName && n.id.Kind == wanted.Kind:
			return fmt.Sprintf("did you mean %s? A dependency is in the object's own namespace unless it names another", n.id), n
		case isSameName && len(n.outcome.Gaps) > 0 && n.ties.IsFolder:
			// A folder is often named after the release in it.
			return "correct the name, or remove the dependency", nil
		case isSameName:
			hint = fmt.Sprintf("there is %s, but a %s can depend only on a %[2]s", n.id, wanted.Kind)
			meant = n
		case n.id.Kind == wanted.Kind && n.id.Namespace == wanted.Namespace:
			siblings = append(siblings, n.id.Name)
		}
	}
	if hint != "" {
		return hint, meant
	}
	if nearest, isNear := suggest.Nearest(wanted.Name, siblings); isNear {
		wanted.Name = nearest
		return fmt.Sprintf("did you mean %q?", nearest), s.byID[wanted]
	}
	return "correct the name, or remove the dependency", nil
}
