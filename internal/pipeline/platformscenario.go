package pipeline

import (
	"context"
	"fmt"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/cozystack"
	"github.com/cozystack/crdgate/internal/deploy/flux"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/resolver"
)

// platformTree is one revision of a platform.
type platformTree struct {
	root, entry source.Place
	settings    release.Settings
	resolver    resolver.Resolver
	// flux is set once a unit other than the entry has shown how Flux is set up.
	flux *flux.Setup
}

// platformScenario installs a platform and, if it has an old tree, upgrades from that.
type platformScenario struct {
	step                       Platform
	env                        deploy.Env
	progress                   func(done, total int)
	allowEmpty, excusesInstall bool
	current                    platformTree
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
	controller := flux.New(flux.Settings{Root: tree.root, Resolver: tree.resolver, Setup: tree.flux})
	return platform.Platform{
		Entry:        platform.Entry{Place: tree.entry, Release: tree.settings},
		Controllers:  []platform.Controller{cozystack.New(controller), controller},
		Provisions:   t.step.Provisions,
		Env:          t.env,
		FetchCommand: t.step.FetchCommand,
		Progress:     t.progress,
	}, controller
}

// install deploys a tree, and does so again if only that shows which Flux it has. The controller is to be closed.
func (t platformScenario) install(ctx context.Context, tree *platformTree) (*platform.Installation, *flux.Controller, error) {
	assembled, controller := t.assemble(*tree)
	installed, err := assembled.Install(ctx)
	if err != nil {
		return nil, controller, err
	}
	setup := controller.LateSetup(ctx, installed.Final())
	if setup == nil {
		installed.Result.Flux = controller.Release()
		return installed, controller, nil
	}
	if err := controller.Close(); err != nil {
		return nil, controller, err
	}
	tree.flux = setup
	return t.install(ctx, tree)
}

func (t platformScenario) run(ctx context.Context) (result finding.Result) {
	fresh, controller, err := t.install(ctx, &t.current)
	defer closeInto(&result, controller)
	if err != nil {
		result.Fail(err)
		return result
	}
	result = fresh.Result
	if t.old != nil {
		result = t.upgrade(ctx, fresh)
	}
	seen := result.Resources + result.CRDs + result.Unchecked + result.Charts + len(result.Findings) + len(result.Failures)
	if seen == 0 && !t.allowEmpty {
		result.Fail(fmt.Errorf("found no object to check in %s; pass --allow-empty if that is expected", t.step.Entry))
	}
	if t.progress != nil {
		t.progress(result.Units, result.Units)
	}
	return result
}

func closeInto(result *finding.Result, controller *flux.Controller) {
	if err := controller.Close(); err != nil {
		result.Fail(err)
	}
}

// upgrade returns the result of the fresh install together with the upgrade's.
func (t platformScenario) upgrade(ctx context.Context, fresh *platform.Installation) (result finding.Result) {
	installed, oldController, err := t.install(ctx, new(*t.old))
	defer closeInto(&result, oldController)
	current, controller := t.assemble(t.current)
	defer closeInto(&result, controller)
	result = fresh.Result
	if err != nil {
		result.Fail(err)
		return result
	}
	if t.oldInstall != nil {
		t.oldInstall.Add(installed.Result)
	}
	upgraded, err := current.Upgrade(ctx, installed, fresh)
	if err != nil {
		result.Fail(err)
		return result
	}
	return combine(fresh.DowngradeSuspended(installed), upgraded, t.excusesInstall)
}
