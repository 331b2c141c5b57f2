package pipeline

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// trial is something that is played on its own.
type trial interface {
	name() string
	play() finding.Result
}

// unitTrial is one unit played on forks of a cluster: installed afresh, upgraded from its previous revision, or both.
type unitTrial struct {
	start *cluster.Cluster
	unit  deploy.Unit
	// previous is nil if there is nothing to upgrade from.
	previous deploy.Predecessor
	// onlyUpgrade leaves out the fresh install.
	onlyUpgrade bool
	// unreleased is set when previous is only an earlier commit. It need not install, and excuses no fresh install.
	unreleased bool
}

func (t unitTrial) name() string {
	return t.unit.Name()
}

func (t unitTrial) play() finding.Result {
	var fresh deploy.Outcome
	if !t.onlyUpgrade {
		fresh = t.unit.Deploy(t.start.Fork())
	}
	result := fresh.Result
	if t.previous == nil || fresh.Unusable {
		return result
	}
	installed := t.start.Fork()
	unread, err := t.previous.Assume(installed)
	switch {
	case err != nil && t.unreleased:
		result.Note(finding.Unchecked, t.unit.Name(), "its upgrade, because the old chart does not install: "+helm.OneLine(err))
	case err != nil:
		result.Fail(fmt.Errorf("cannot install %s, the chart to upgrade from: %w", t.previous.Name(), err))
	default:
		result = combine(result, t.unit.Deploy(installed).Result, !t.unreleased)
		result.Add(unread)
	}
	return result
}

var stopsOnlyInstall = []string{rules.CRDOrdering.Name, rules.ApplyOrder.Name, rules.ChartRender.Name}

// combine lets the upgrade speak first. What stops only a fresh install of a released unit becomes a warning.
func combine(fresh, upgrade finding.Result, isReleased bool) finding.Result {
	fresh.Findings = finding.Without(fresh.Findings, upgrade.Findings)
	for i, f := range fresh.Findings {
		if isReleased && f.Severity == finding.Error && slices.Contains(stopsOnlyInstall, f.Rule) {
			f.Circumstances.FreshInstall = true
			fresh.Findings[i] = f.AsWarning()
		}
	}
	// Both deploy the same objects, which count once.
	counts := fresh.Max(upgrade.Counts)
	upgrade.Add(fresh)
	upgrade.Counts = counts
	return upgrade
}
