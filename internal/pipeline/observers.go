package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/change/compare"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// observers are told more of a scenario than its findings.
type observers struct {
	// cluster is what reports call the scenario's.
	cluster  string
	changes  *compare.Log
	rendered func([]deploy.Rendered)
}

// observers names the cluster after an entry and its values files, since one entry may be listed with several.
func (p Plan) observers(entry string, values helm.ValueFlags) observers {
	if len(values.ValueFiles) > 0 {
		entry += " with " + strings.Join(values.ValueFiles, ", ")
	}
	return observers{cluster: entry, changes: p.Changes, rendered: p.Rendered}
}

// whyHidden says why the objects of a chart that is deployed alone are not all known, or returns "".
func whyHidden(outcome deploy.Outcome) string {
	stopsRender := func(found finding.Finding) bool {
		return found.Rule == rules.ChartRender.Name && found.Object == "" || found.Rule == rules.RenderLimit.Name
	}
	if len(outcome.Gaps) > 0 || slices.ContainsFunc(outcome.Result.Findings, stopsRender) {
		return "it does not render"
	}
	return ""
}

func (t unitScenario) tellRendered(fresh deploy.Outcome) {
	if t.rendered != nil {
		t.rendered([]deploy.Rendered{{Unit: fmt.Sprint(t.unit), Objects: deploy.Applied(fresh.Changes), Lacks: whyHidden(fresh)}})
	}
}

// giveUp says why the scenario's changes are not known, and has it tell of none.
func (o *observers) giveUp(reason string) {
	if o.changes != nil {
		o.changes.AddUnseen(o.cluster, reason)
	}
	o.changes = nil
}

// tellChanges takes a deployment of the unit, and the cluster that it was made on a fork of.
func (t unitScenario) tellChanges(ctx context.Context, before *cluster.Cluster, outcome deploy.Outcome) {
	if t.changes == nil {
		return
	}
	transitionOf := func(outcome deploy.Outcome) []*deploy.Transition {
		unit := fmt.Sprint(t.unit)
		if t.isRemoval {
			unit = fmt.Sprint(t.previous)
		}
		transition := deploy.NewTransition(t.cluster, before)
		transition.After.Replay(outcome.Changes)
		transition.Credit(unit, slices.Concat(before.Changes(), outcome.Changes))
		transition.Unrepeatable[unit] = outcome.IsUnrepeatable
		if t.previous != nil {
			transition.Repeats(ctx, unit, t.previous, t.env)
		}
		if reason := whyHidden(outcome); reason != "" {
			transition.Unseen[unit] = reason
		}
		return []*deploy.Transition{transition}
	}
	t.changes.Add(transitionOf(outcome), func() []*deploy.Transition {
		env := t.env.On(before.Fork())
		env.Draw++
		return transitionOf(deploy.Run(ctx, t.unit, env))
	})
}

// fileChanges is the scenario that tells what a change does to plain files.
type fileChanges struct {
	old, updated plain.Files
	env          deploy.Env
	log          *compare.Log
}

// fileChangesOf leaves out the files of the charts that the plan deploys, which have scenarios of their own.
func (r *run) fileChangesOf(old, updated plain.Files) fileChanges {
	releases, _ := newTree(r.plan, nil).releases() // The steps report what cannot be read.
	isInChart := func(file source.File) bool {
		return slices.ContainsFunc(slices.Concat(releases, r.base.releases), func(each *configuredRelease) bool {
			return source.Within(file.Name, each.chart)
		})
	}
	old.Sources = slices.DeleteFunc(slices.Clone(old.Sources), isInChart)
	updated.Sources = slices.DeleteFunc(slices.Clone(updated.Sources), isInChart)
	return fileChanges{old: old, updated: updated, env: r.env(r.start), log: r.plan.Changes}
}

func (fileChanges) String() string {
	return "the files"
}

func (s fileChanges) run(ctx context.Context) finding.Result {
	s.log.AddFiles(s.updated.Transitions(ctx, s.env, s.old))
	return finding.Result{}
}

// tellRemovedPlatforms is for those of the base revision that nothing succeeds.
func (r *run) tellRemovedPlatforms() {
	for _, old := range r.base.platforms {
		if !old.paired && r.plan.Changes != nil {
			r.plan.Changes.AddUnseen(old.Entry, "it is no longer an entry, and its cluster is taken to stay as it is")
		}
	}
}
