package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/explore"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// scenario is something that is run on its own: an install, an upgrade or both.
type scenario interface {
	fmt.Stringer
	run(context.Context) finding.Result
}

// unitScenario is one unit deployed on forks of a cluster: installed afresh, upgraded from its previous revision, or both.
type unitScenario struct {
	name string
	env  deploy.Env
	unit deploy.Unit
	// previous is nil if there is nothing to upgrade from.
	previous     deploy.Predecessor
	previousName string
	// onlyUpgrade leaves out the fresh install.
	onlyUpgrade bool
	// isRemoval is set if unit is only an empty chart, the upgrade to which deletes what an uninstall does.
	isRemoval bool
	// unreleased is set when previous is only an earlier commit. It need not install, and excuses no fresh install.
	unreleased bool
	// mustInstall has a released one excuse none either.
	mustInstall bool
	observers
}

func (t unitScenario) String() string {
	return t.name
}

func (t unitScenario) run(ctx context.Context) finding.Result {
	var fresh deploy.Outcome
	if !t.onlyUpgrade {
		fresh = deploy.Run(ctx, t.unit, t.env.On(t.env.Cluster.Fork()))
	}
	t.tellRendered(fresh)
	result := fresh.Result
	result.Add(t.explore(ctx, fresh.Variable))
	t.env.Varies = false
	if t.previous == nil || fresh.Unusable {
		t.tellChanges(ctx, t.env.Cluster.Fork(), fresh)
		return result
	}
	installed := t.env.Cluster.Fork()
	unread, err := t.previous.Seed(ctx, t.env.On(installed))
	if err != nil {
		t.giveUp("the old chart does not install")
	}
	switch {
	case err != nil && t.unreleased:
		result.Note(finding.Unchecked, t.name, "its upgrade, because the old chart does not install: "+helm.OneLine(err))
	case err != nil:
		result.Fail(fmt.Errorf("cannot install %s, the chart to upgrade from: %w", t.previousName, err))
	default:
		upgraded := deploy.Run(ctx, t.unit, t.env.On(installed.Fork()))
		t.tellChanges(ctx, installed, upgraded)
		result = combine(result, upgraded.Result, !t.unreleased && !t.mustInstall)
		result.Add(unread)
	}
	for i := range result.Findings {
		result.Findings[i].Circumstances.Removal = t.isRemoval
	}
	return result
}

// explore takes nil for a unit that is not to be explored.
func (t unitScenario) explore(ctx context.Context, variable *deploy.Variable) finding.Result {
	if variable == nil {
		return finding.Result{}
	}
	try := func(ctx context.Context, variant helm.Variant) explore.Trial {
		outcome, rendering, err := variable.Install(ctx, t.env.On(t.env.Cluster.Fork()), variant)
		return explore.Trial{Findings: outcome.Result.Findings, Rendering: rendering, Err: err}
	}
	result := explore.Chart(ctx, explore.Subject{Chart: variable.Chart, Try: try, MayRename: true})
	for i := range result.Findings {
		result.Findings[i].Unit = fmt.Sprint(t.unit)
	}
	return result
}

var stopsOnlyInstall = []string{rules.CRDOrdering.Name, rules.ApplyOrder.Name, rules.ChartRender.Name}

// combine merges two results. If both report a finding, it keeps the upgrade's.
// What stops only a fresh install of a released unit becomes a warning.
func combine(fresh, upgrade finding.Result, isReleased bool) finding.Result {
	fresh.Findings = finding.Without(fresh.Findings, upgrade.Findings)
	excused := map[finding.Key]bool{}
	for i, f := range fresh.Findings {
		if isReleased && f.Severity == finding.Error && slices.Contains(stopsOnlyInstall, f.Rule) {
			excused[f.Key()] = true
			f.Circumstances.FreshInstall = true
			fresh.Findings[i] = f.AsWarning()
		}
	}
	// What those left unchecked, the upgrade has checked.
	fresh.Findings = slices.DeleteFunc(fresh.Findings, func(f finding.Finding) bool {
		return slices.ContainsFunc(f.Unless, func(key finding.Key) bool { return excused[key] })
	})
	// Both deploy the same objects, which count once.
	counts := fresh.Max(upgrade.Counts)
	upgrade.Add(fresh)
	upgrade.Counts = counts
	return upgrade
}
