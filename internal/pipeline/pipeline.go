// Package pipeline runs a plan on a tree, on all cores.
//
// Each step of a plan finds its units in the tree, and the units that they are upgraded from, if any. Each pair is a
// scenario: an install, an upgrade or both, on forks of the cluster. The results are then merged, so that nothing is
// said twice. To report only what is new, the base revision gets a run of its own, and the two are compared.
package pipeline

import (
	"cmp"
	"context"
	"io"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/change/compare"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/source"
)

// Plan says what to check.
type Plan struct {
	Steps   []Step
	Options rules.Options
	// KubeVersion is Options.Version as the user wrote it, or "".
	KubeVersion string
	// Releases, if set, take the place of those two. The plan is run for each, oldest first.
	Releases []kube.Target
	// FluxVersion and ArgoVersion, if set, beat what a tree says.
	FluxVersion profile.FluxVersion
	ArgoVersion profile.Argo
	// MustInstall keeps what stops only a fresh install an error, even if the upgrade from a released version works.
	MustInstall bool
	// Explore tries other values on each chart.
	Explore bool
	// AllowEmpty lets a path that must hold something, such as the old side of a change, hold nothing.
	AllowEmpty bool
	// Base is the git revision that steps compare with and upgrade from, or "".
	Base string
	// AtBase, if set, returns the plan as the base revision has it, with the paths of the working tree.
	// Home is the file that plans come from.
	AtBase func(base source.Tree) (Plan, error)
	Home   string
	// SourcesFile is the Go file that some of Options.Sources come from, or "".
	SourcesFile string
	// OnlyNew leaves out the findings that AtBase gives too, and the work whose inputs have not changed.
	OnlyNew bool
	// Judge, if set, applies the plan's own severities and ignores to a result, before OnlyNew compares it.
	Judge func(finding.Result) finding.Result
	// With are paths of CRDs, objects and charts that the cluster has, among others.
	With []string
	// Repos maps the URLs of repositories to the folders that stand for them.
	Repos map[string]string
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Excludes, if set, says which files and folders a search leaves out, and ExcludedBy names who says so.
	Excludes   func(path string) bool
	ExcludedBy string
	// Changes, if set, gets what the upgrades from Base do, and Rendered what each unit of an install applies.
	// Of a range of releases, only the oldest counts. Rendered is called from several goroutines.
	Changes  *compare.Log
	Rendered func([]deploy.Rendered)
	// Progress, if set, is called after each of several scenarios, from one goroutine at a time.
	Progress func(done, total int)

	// streams is shared by the steps, and by the runs for a range of releases.
	streams *source.Streams
	// repeatsAll plays each unit of an old tree, even if it has not changed. Tests hold the shortcut to that.
	repeatsAll bool
	// counterpart is the plan of the other tree, if two are compared.
	counterpart *Plan
	// wanted, if set, is told of each remote item that the run looks for. It is called from several goroutines.
	wanted func(remote.Store, remote.Item)
}

func (p Plan) profile() profile.Profile {
	kubeVersion := cmp.Or(p.KubeVersion, p.Options.Version.String()+".0")
	return profile.Profile{KubeVersion: kubeVersion, Flux: profile.FluxOrNewest(p.FluxVersion), Argo: p.ArgoVersion}
}

// Step is one part of a plan: Files, Changes, Charts, Platform or GoTypes.
type Step interface {
	// scenarios returns what to run, and a result with the inputs that cannot be. An error means that the step cannot start.
	scenarios(context.Context, *run) ([]scenario, finding.Result, error)
	// merge adds the step's own result to that of the steps before it.
	merge(total *finding.Result, own finding.Result)
}

// Run returns an error only if no step could start, or the context ended. Other errors are among the result's failures.
func Run(ctx context.Context, plan Plan) (result finding.Result, err error) {
	ctx, closeSandbox := sandbox.Open(ctx)
	defer closeSandbox()
	plan.streams = cmp.Or(plan.streams, &source.Streams{})
	base := &baseline{name: plan.Base}
	defer func() {
		if closeErr := base.close(); closeErr != nil {
			result.Fail(closeErr)
		}
		if ctx.Err() != nil {
			result, err = finding.Result{}, context.Cause(ctx)
		}
	}()
	if plan.OnlyNew {
		return runOnlyNew(ctx, plan, base)
	}
	return plan.onEachRelease(func(plan Plan) (finding.Result, error) { return runWhole(ctx, plan, base) })
}

// runWhole runs all of a plan on the working tree. What needs no base runs even without one.
func runWhole(ctx context.Context, plan Plan, base *baseline) (finding.Result, error) {
	baseErr := base.readPlan(ctx, plan)
	result, err := runTree(ctx, newTree(plan, nil), base, allWork{})
	if baseErr != nil {
		result.Fail(baseErr)
	}
	result.Notes = append(result.Notes, base.notes...)
	return result, err
}
