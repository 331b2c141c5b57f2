// Package pipeline runs a plan on a tree, on all cores.
//
// Each step of a plan finds its units in the working tree, and the same units in the base tree if there is one.
// Each pair is a trial, played on a fork of the cluster. The results are then merged, so that nothing is said twice.
package pipeline

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/revision"
)

// Plan says what to check.
type Plan struct {
	Steps   []Step
	Options rules.Options
	// KubeVersion is Options.Version as the user wrote it, or "".
	KubeVersion string
	// AllowAlpha makes a breaking change to an alpha version a warning.
	AllowAlpha bool
	// AllowEmpty lets a path that must hold something, such as the old side of a change, hold nothing.
	AllowEmpty bool
	// Base is the git revision that steps compare with and upgrade from, or "".
	Base string
	// AtBase, if set, returns the plan as the base revision has it, with the paths of the working tree.
	// Home is the file that plans come from.
	AtBase func(base source.Tree) (Plan, error)
	Home   string
	// OnlyNew leaves out the findings that AtBase gives too, and the work whose inputs have not changed.
	OnlyNew bool
	// With are paths of CRDs, objects and charts that the cluster has, among others.
	With []string
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Excludes, if set, says which files and folders a search leaves out, and ExcludedBy names who says so.
	Excludes   func(path string) bool
	ExcludedBy string
	// Progress, if set, is called after each of several trials, from one goroutine at a time.
	Progress func(done, total int)

	// streams is shared by the runs for a range of releases.
	streams *source.Streams
}

// Step is one part of a plan: Files, Changes, Charts or Platform.
type Step interface {
	// trials returns what to play, and a result with the inputs that cannot be. An error means that the step cannot start.
	trials(*run) ([]trial, finding.Result, error)
	// merge adds the step's own result to that of the steps before it.
	merge(total *finding.Result, own finding.Result)
}

// run is the state of running one plan.
type run struct {
	plan Plan
	// disk is the working tree, and base the revision once it has been opened.
	disk    source.Finder
	base    *revision.Tree
	baseErr error
	// cluster is what each trial starts from, unless its step says more.
	cluster *cluster.Cluster
	// withCharts holds what each chart of Plan.With leaves in a cluster, by the chart's real path.
	withCharts map[string][]*cluster.Object
	// bare is the cluster without those.
	bare     *cluster.Cluster
	excluded []finding.Skip
	values   mergedValues

	// old runs the base revision's own plan, if there is one, and oldReleases are those that it names.
	old         *run
	oldReleases []*configuredRelease
	baseNotes   []string
	// revision is the tree of such a run, and nil for the working tree.
	revision *revision.Tree
	// spared and needed tell it which work the working tree's run has skipped, and which it has done.
	spared, needed map[string]bool
	// installs are those of its platforms that the working tree's run has played, to upgrade from them.
	installs []*sharedInstall
	// maySkip is set if only new findings count, and the inputs that all work shares are unchanged.
	maySkip   bool
	unchanged int
	// compared remembers whether two real paths have the same content.
	compared map[[2]string]bool
}

// Run returns an error only if no step could start. Otherwise such errors are among the result's failures.
func Run(plan Plan) (total finding.Result, err error) {
	r := newRun(plan)
	defer func() { total.Fail(r.close()...) }()

	if baseErr := r.planBase(); baseErr != nil {
		if plan.OnlyNew {
			return total, baseErr
		}
		// What needs no base still runs.
		r.old = nil
		r.oldReleases = nil
		defer func() { total.Fail(baseErr) }()
	}
	onlyNew := plan.OnlyNew && r.old != nil
	r.maySkip = onlyNew && r.sameInputs(plan.Home) && r.sameInputs(plan.With...)
	if total, err = r.execute(); err != nil {
		return total, err
	}
	for _, note := range r.baseNotes {
		total.Note(finding.Unchecked, "", note)
	}
	if onlyNew {
		r.subtractBase(&total)
	}
	return total, nil
}

func newRun(plan Plan) *run {
	r := &run{
		plan:     plan,
		cluster:  cluster.New(plan.Options),
		values:   mergedValues{},
		spared:   map[string]bool{},
		needed:   map[string]bool{},
		compared: map[[2]string]bool{},
	}
	r.disk = source.Finder{Stdin: plan.Stdin, Streams: plan.streams, Exclude: r.exclude}
	return r
}

// execute plays the plan on the run's tree.
func (r *run) execute() (total finding.Result, err error) {
	plan := r.plan
	if total, err = r.stock(); err != nil {
		return total, err
	}
	var trials []trial
	var owners []int
	var errs []error
	results := make([]finding.Result, len(plan.Steps))
	for i, step := range plan.Steps {
		own, result, err := step.trials(r)
		if err != nil {
			errs = append(errs, err)
			result.Fail(err)
		}
		results[i] = result
		for _, each := range own {
			trials = append(trials, each)
			owners = append(owners, i)
		}
	}
	// A step that could not start has paired none of its charts, which would then look removed.
	if len(errs) == 0 {
		for _, each := range r.removals(&total) {
			trials = append(trials, each)
			owners = append(owners, 0)
		}
	}
	if len(errs) == len(plan.Steps) {
		return total, errors.Join(errs...)
	}
	for i, played := range r.play(trials) {
		results[owners[i]].Add(played)
	}
	for i, step := range plan.Steps {
		step.merge(&total, results[i])
	}
	total.Skipped = append(total.Skipped, r.excluded...)
	return total, nil
}

func (r *run) play(trials []trial) []finding.Result {
	var mutex sync.Mutex
	done := 0
	return parallel.Map(trials, func(t trial) (result finding.Result) {
		if err := parallel.Guard(t.name(), func() { result = t.play() }); err != nil {
			result.Fail(err)
		}
		mutex.Lock()
		defer mutex.Unlock()
		done++
		if r.plan.Progress != nil && len(trials) > 1 {
			r.plan.Progress(done, len(trials))
		}
		return result
	})
}

func (r *run) isExcluded(path string) bool {
	return r.plan.Excludes != nil && r.plan.Excludes(path)
}

func (r *run) withoutExcluded(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), r.isExcluded)
}

// exclude also accounts for what a search leaves out.
func (r *run) exclude(path string) bool {
	if !r.isExcluded(path) {
		return false
	}
	if info, err := os.Stat(path); err == nil && (info.IsDir() || source.IsManifestName(path) || strings.HasSuffix(path, ".tgz")) {
		r.excluded = append(r.excluded, finding.Skip{File: path, Reason: "excluded by " + r.plan.ExcludedBy})
	}
	return true
}

// openBase opens the base revision once, in the repository of the first path that asks.
func (r *run) openBase(inside string) (*revision.Tree, error) {
	if r.base == nil && r.baseErr == nil {
		r.base, r.baseErr = revision.Open(r.plan.Base, inside)
	}
	return r.base, r.baseErr
}

func (r *run) close() []error {
	if r.base == nil {
		return nil
	}
	if err := r.base.Close(); err != nil {
		return []error{err}
	}
	return nil
}
