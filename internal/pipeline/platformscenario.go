package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/cozystack"
	"github.com/cozystack/crdgate/internal/deploy/flux"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/suggest"
)

// platformTree is one revision of a platform.
type platformTree struct {
	root, entry source.Place
	settings    release.Settings
}

// platformScenario installs a platform and, if it has an old tree, upgrades from that.
type platformScenario struct {
	step     Platform
	env      deploy.Env
	progress func(done, total int)
	current  platformTree
	// old is nil if there is nothing to upgrade from.
	old *platformTree
	// oldInstall, if set, is given what the old tree's install found.
	oldInstall *finding.Result
}

func (t platformScenario) String() string {
	return t.step.Entry
}

// assemble returns a tree's platform with controllers of its own, which is good for one deployment.
func (t platformScenario) assemble(tree platformTree) (platform.Platform, *flux.Controller) {
	controller := flux.New(flux.Settings{Root: tree.root, Charts: remote.Store{Dir: t.step.Charts}})
	return platform.Platform{
		Entry:       platform.Entry{Place: tree.entry, Release: tree.settings},
		Controllers: []platform.Controller{cozystack.New(controller), controller},
		Provisions:  t.step.Provisions,
		Env:         t.env,
		Progress:    t.progress,
	}, controller
}

func (t platformScenario) run(ctx context.Context) (result finding.Result) {
	current, controller := t.assemble(t.current)
	fresh, err := current.Install(ctx)
	if err != nil {
		result.Fail(err)
		return result
	}
	result = fresh.Result
	missing := controller.Missing()
	if t.old != nil {
		old, oldController := t.assemble(*t.old)
		if result, err = t.upgrade(ctx, old, fresh); err != nil {
			result.Fail(err)
		}
		missing = append(missing, oldController.Missing()...)
	}
	t.accountFor(missing, &result)
	if t.progress != nil {
		t.progress(result.Units, result.Units)
	}
	return result
}

// upgrade returns the result of the fresh install together with the upgrade's, or alone if there is an error.
func (t platformScenario) upgrade(
	ctx context.Context, old platform.Platform, fresh *platform.Installation,
) (finding.Result, error) {
	installed, err := old.Install(ctx)
	if err != nil {
		return fresh.Result, err
	}
	if t.oldInstall != nil {
		t.oldInstall.Add(installed.Result)
	}
	current, _ := t.assemble(t.current)
	upgraded, err := current.Upgrade(ctx, installed, fresh)
	if err != nil {
		return fresh.Result, err
	}
	return combine(fresh.DowngradeSuspended(installed), upgraded, t.step.UpgradeFrom != ""), nil
}

func (t platformScenario) accountFor(missing []remote.Chart, result *finding.Result) {
	if t.step.Missing != nil {
		t.step.Missing(missing)
	}
	var names []string
	for _, chart := range missing {
		names = append(names, chart.String())
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > 0 {
		message := fmt.Sprintf("the releases of charts that have not been fetched (%s); run: %s",
			suggest.List(names, 3), t.step.FetchCommand)
		result.Note(finding.Unchecked, "", message)
	}
}
