package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source/revision"
)

// baseline is the revision that a plan upgrades from.
type baseline struct {
	name     string
	revision *revision.Tree
	err      error
	// tree has the revision's own plan, and releases are those that it names. It is nil if the revision has no plan.
	tree      *tree
	releases  []*configuredRelease
	platforms []*configuredPlatform
	// own is that plan with its own releases of Kubernetes. The tree has those of the working tree, which upgrades it.
	own Plan
	// notes say what of that plan could not be used.
	notes []finding.Note
}

// open opens the revision once, in the repository of the first path that asks.
func (b *baseline) open(ctx context.Context, inside string) (*revision.Tree, error) {
	if b.revision == nil && b.err == nil {
		b.revision, b.err = revision.Open(ctx, b.name, inside)
	}
	return b.revision, b.err
}

func (b *baseline) close() error {
	if b.revision == nil {
		return nil
	}
	return b.revision.Close()
}

// readPlan finds what the revision's own configuration names. head is the plan of the working tree.
func (b *baseline) readPlan(ctx context.Context, head Plan) error {
	if b.name == "" || head.AtBase == nil {
		return nil
	}
	at, err := b.open(ctx, head.Home)
	if err != nil {
		return err
	}
	b.notes = nil
	plan, err := head.AtBase(at)
	if err != nil {
		message := fmt.Sprintf("the configuration of %s, in whose place the current one is used: %s", b.name, helm.OneLine(err))
		b.notes = append(b.notes, finding.Note{Kind: finding.Unchecked, Message: message})
		plan = head
	}
	plan.Base = ""
	plan.Progress = nil
	plan.Changes = nil
	plan.Explore = head.Explore
	plan.wanted = head.wanted
	plan.streams = head.streams
	plan.counterpart = &head
	b.own = plan
	plan.Options.Version = head.Options.Version
	plan.KubeVersion = head.KubeVersion
	b.platforms = plan.platforms()
	old := newTree(plan, at)
	b.tree = nil
	if b.releases, err = old.releases(); err == nil {
		b.tree = old
	}
	return err
}

// configuredRelease is a chart with the settings that one step gives it.
type configuredRelease struct {
	chart    string
	settings Charts
	// paired is set for a release of the base revision once one of the working tree succeeds it.
	paired bool
}

// releases lists the releases of all steps.
func (t *tree) releases() (all []*configuredRelease, err error) {
	for _, step := range t.plan.Steps {
		step, isCharts := step.(Charts)
		if !isCharts {
			continue
		}
		charts, errs := t.charts(step.Paths)
		if len(errs) > 0 {
			return nil, errors.Join(errs...)
		}
		for _, chart := range charts {
			releases, skip := step.settingsOf(chart.Path)
			if skip != "" {
				continue
			}
			for _, settings := range releases {
				all = append(all, &configuredRelease{chart: chart.Path, settings: settings})
			}
		}
	}
	return all, nil
}
