package pipeline

import (
	"context"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
)

// Compare returns the result of the head, less the findings that the base has too.
func Compare(base, head finding.Result) finding.Result {
	all := finding.Sorted(head.Findings)
	type identity struct {
		key    finding.Key
		inputs string
	}
	isOld := map[identity]bool{}
	for _, found := range base.Findings {
		isOld[identity{found.Key(), found.Inputs}] = true
	}
	head.Findings = slices.DeleteFunc(slices.Clone(all), func(found finding.Finding) bool {
		return isOld[identity{found.Key(), found.Inputs}]
	})
	for _, found := range finding.WithoutExplained(all) {
		if isOld[identity{found.Key(), found.Inputs}] {
			head.Old++
		}
	}
	return head
}

// runOnlyNew runs both trees, each without the work whose inputs are the same in the other.
func runOnlyNew(ctx context.Context, head *tree, base *baseline) (finding.Result, error) {
	work := &changedWork{
		inputs: &comparer{head: head, base: base.tree, compared: map[[2]string]bool{}},
		spared: map[string]bool{},
	}
	work.sharesInputs = work.inputs.sameInputs(head.plan.Home, head.plan.SourcesFile) && work.inputs.sameInputs(head.plan.With...)
	result, err := runTree(ctx, head, base, work)
	result.Unchanged = work.unchanged
	if err != nil || len(result.Findings) == 0 {
		return result, err
	}
	old, err := runTree(ctx, base.tree, &baseline{}, baseWork{work})
	if err != nil {
		old.Fail(err)
	}
	for _, failure := range old.Failures {
		result.Note(finding.Unchecked, "", "part of "+base.name+", so old findings may count as new: "+failure)
	}
	return Compare(old, result), nil
}

// workFilter says which work a run can leave out.
type workFilter interface {
	// spares takes the name of some work, and what tells whether its inputs are unchanged.
	spares(work string, isUnchanged func(*comparer) bool) bool
	// oldInstall returns where the install of a platform in the base revision is kept for both runs, or nil.
	oldInstall(Platform) *finding.Result
}

// allWork leaves out nothing.
type allWork struct{}

func (allWork) spares(string, func(*comparer) bool) bool { return false }
func (allWork) oldInstall(Platform) *finding.Result      { return nil }

// changedWork is the filter of the working tree, when only new findings count.
type changedWork struct {
	inputs *comparer
	// sharesInputs is set if the inputs that all work has in common are unchanged.
	sharesInputs bool
	// spared says, of each name, whether all the work of that name was left out. unchanged counts what was.
	spared    map[string]bool
	unchanged int
	installs  []*sharedInstall
}

// sharedInstall is what a platform's install found in the base revision.
type sharedInstall struct {
	step   Platform
	result finding.Result
}

func (w *changedWork) spares(work string, isUnchanged func(*comparer) bool) bool {
	if !w.sharesInputs || !isUnchanged(w.inputs) {
		w.spared[work] = false
		return false
	}
	// Several releases of one chart share a name, and the base must run them if any has changed.
	if _, isKnown := w.spared[work]; !isKnown {
		w.spared[work] = true
	}
	w.unchanged++
	return true
}

// oldInstall is nil unless the base's run would repeat the install that the platform upgrades from.
func (w *changedWork) oldInstall(s Platform) *finding.Result {
	if !w.sharesInputs || s.UpgradeFrom != "" || !w.inputs.sameInputs(s.With...) {
		return nil
	}
	shared := &sharedInstall{step: s}
	w.installs = append(w.installs, shared)
	return &shared.result
}

// baseWork is the filter of the base revision, which leaves out what the working tree's run has.
type baseWork struct {
	head *changedWork
}

func (w baseWork) spares(work string, _ func(*comparer) bool) bool {
	return w.head.spared[work]
}

// oldInstall is nil if the scenario that was to share it stopped early.
func (w baseWork) oldInstall(s Platform) *finding.Result {
	for _, shared := range w.head.installs {
		if shared.result.Units > 0 && reflect.DeepEqual(shared.step, s) {
			return &shared.result
		}
	}
	return nil
}
