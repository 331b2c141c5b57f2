package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/argo"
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
	// These are set once a unit other than the entry has shown how Flux or Argo CD is set up.
	flux *flux.Setup
	argo *argo.Setup
}

// platformScenario installs a platform and, if it has an old tree, upgrades from that.
type platformScenario struct {
	step                       Platform
	env                        deploy.Env
	progress                   func(done, total int)
	allowEmpty, excusesInstall bool
	// recalls has the old tree's install take over the work of the units that have not changed.
	recalls bool
	// explores tries other values on the charts or, with onlyChanged, on those that differ between the trees.
	explores, onlyChanged bool
	current               platformTree
	// old is nil if there is nothing to upgrade from.
	old *platformTree
	// oldInstall, if set, is given what the old tree's install found.
	oldInstall *finding.Result
	observers
}

func (t platformScenario) String() string {
	return t.step.Entry
}

// controllers are those of one deployment. They are to be closed.
type controllers struct {
	flux *flux.Controller
	argo *argo.Controller
}

func (c controllers) close() error {
	return errors.Join(c.flux.Close(), c.argo.Close())
}

// assemble returns a tree's platform with controllers of its own, which is good for one deployment.
func (t platformScenario) assemble(tree platformTree) (platform.Platform, controllers) {
	own := controllers{
		flux: flux.New(flux.Settings{Root: tree.root, Resolver: tree.resolver, Setup: tree.flux}),
		argo: argo.New(argo.Settings{Root: tree.root, Resolver: tree.resolver, Setup: tree.argo}),
	}
	return platform.Platform{
		Entry: platform.Entry{Place: tree.entry, Release: tree.settings},
		// Flux comes last, since it takes any folder or chart as its entry.
		Controllers:  []platform.Controller{cozystack.New(own.flux), own.argo, own.flux},
		Provisions:   t.step.Provisions,
		Env:          t.env,
		FetchCommand: t.step.FetchCommand,
		Progress:     t.progress,
	}, own
}

// install deploys a tree, and does so again if only that shows how its controllers are set up.
func (t platformScenario) install(ctx context.Context, tree *platformTree) (*platform.Installation, controllers, error) {
	assembled, own := t.assemble(*tree)
	installed, err := assembled.Install(ctx)
	if err != nil {
		return nil, own, err
	}
	fluxSetup, argoSetup := own.flux.LateSetup(ctx, installed.Final()), own.argo.LateSetup(ctx, installed.Final())
	if fluxSetup == nil && argoSetup == nil {
		installed.Result.Flux = own.flux.Release()
		installed.Result.Argo = own.argo.Release()
		return installed, own, nil
	}
	if err := own.close(); err != nil {
		return nil, own, err
	}
	tree.flux = cmp.Or(fluxSetup, tree.flux)
	tree.argo = cmp.Or(argoSetup, tree.argo)
	return t.install(ctx, tree)
}

func (t platformScenario) run(ctx context.Context) (result finding.Result) {
	if t.old != nil && t.recalls {
		t.env.Memo = deploy.NewMemo()
	}
	fresh, controller, err := t.install(ctx, &t.current)
	defer closeInto(&result, controller)
	if err != nil {
		result.Fail(err)
		return result
	}
	if t.explores && (t.old == nil || !t.onlyChanged) {
		fresh.Result.Add(fresh.Explore(ctx, nil))
	}
	result = fresh.Result
	if t.rendered != nil {
		t.rendered(fresh.Rendered())
	}
	switch {
	case t.old != nil:
		result = t.upgrade(ctx, fresh, controller)
	case t.changes != nil:
		t.changes.Add(fresh.Transitions(t.cluster), func() []*deploy.Transition { return nil })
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

func closeInto(result *finding.Result, own controllers) {
	if err := own.close(); err != nil {
		result.Fail(err)
	}
}

// upgrade returns the result of the fresh install together with the upgrade's.
func (t platformScenario) upgrade(
	ctx context.Context, fresh *platform.Installation, ofFresh controllers,
) (result finding.Result) {
	memo := t.env.Memo
	t.env.Memo = memo.For(counterpartIn(t.old.root, t.current.root))
	installed, oldController, err := t.install(ctx, new(*t.old))
	defer closeInto(&result, oldController)
	result = fresh.Result
	if err != nil {
		result.Fail(err)
		return result
	}
	if t.explores && t.onlyChanged {
		explored := fresh.Explore(ctx, installed)
		fresh.Result.Add(explored)
		if len(explored.Findings)+len(explored.Notes) > 0 && t.oldInstall != nil {
			installed.Result.Add(installed.Explore(ctx, fresh))
		}
	}
	if t.oldInstall != nil {
		t.oldInstall.Add(installed.Result)
	}
	play := func() (*platform.Upgrade, error) {
		current, controller := t.assemble(t.current)
		controller.flux.ShareSources(ofFresh.flux)
		upgraded, err := current.Upgrade(ctx, installed, fresh)
		return upgraded, errors.Join(err, controller.close())
	}
	t.env.Memo = memo.Again()
	upgraded, err := play()
	if err != nil {
		result.Fail(err)
		return result
	}
	result = combine(fresh.DowngradeSuspended(installed), upgraded.Result, t.excusesInstall)
	if t.changes != nil {
		t.changes.Add(upgraded.Transitions(ctx, t.cluster), func() []*deploy.Transition {
			t.env.Memo = nil
			t.env.Draw++
			redrawn, _ := play() // It has just succeeded.
			return redrawn.Transitions(ctx, t.cluster)
		})
	}
	return result
}
