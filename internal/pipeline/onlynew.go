package pipeline

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
)

// identity is what makes a finding one that the base has too.
type identity struct {
	entry    string
	key      finding.Key
	severity finding.Severity
	inputs   string
}

func identityOf(found finding.Finding) identity {
	return identity{found.Entry, found.Key(), found.Severity, found.Inputs}
}

// Compare returns the result of the head, less the findings and the remarks that the base has too.
func Compare(base, head finding.Result) finding.Result {
	inBase := map[identity]bool{}
	for _, found := range base.Findings {
		inBase[identityOf(found)] = true
	}
	isOld := func(found finding.Finding) bool { return inBase[identityOf(found)] }
	old := slices.DeleteFunc(finding.WithoutExplained(head.Findings), func(found finding.Finding) bool { return !isOld(found) })
	head.Old = len(finding.Sorted(old))
	head.Findings = slices.DeleteFunc(slices.Clone(head.Findings), isOld)
	head.Notes = withoutAny(head.Notes, base.Notes)
	head.Skipped = withoutAny(head.Skipped, base.Skipped)
	return head
}

func withoutAny[T comparable](all, known []T) []T {
	return slices.DeleteFunc(slices.Clone(all), sets.New(known...).Has)
}

// runOnlyNew runs both trees, each without the work whose inputs are the same in the other.
func runOnlyNew(ctx context.Context, plan Plan, base *baseline) (finding.Result, error) {
	remark, err := base.leaveOwnBranch(ctx, &plan)
	if err != nil {
		return finding.Result{}, err
	}
	works := map[kube.Version]*changedWork{}
	result, err := plan.onEachRelease(func(plan Plan) (finding.Result, error) {
		if err := base.readPlan(ctx, plan); err != nil {
			return finding.Result{}, err
		}
		if base.tree == nil {
			return runTree(ctx, newTree(plan, nil), base, allWork{})
		}
		plan.counterpart = &base.own
		head := newTree(plan, nil)
		work := newChangedWork(head, base.tree)
		works[plan.Options.Version] = work
		result, err := runTree(ctx, head, base, work)
		result.Unchanged = work.unchanged
		return result, err
	})
	result = plan.judged(result)
	if err == nil && base.tree != nil && len(result.Findings)+len(result.Notes)+len(result.Skipped) > 0 {
		old := runBase(ctx, base, works)
		result = Compare(old, result)
		for _, failure := range old.Failures {
			result.Note(finding.Unchecked, "", "part of "+base.name+", so old findings may count as new: "+failure)
		}
	}
	result.Notes = slices.Concat(result.Notes, base.notes, remark)
	return result, err
}

// runBase runs the base revision as its own configuration says, but for the work that the working tree was spared.
func runBase(ctx context.Context, base *baseline, works map[kube.Version]*changedWork) finding.Result {
	result, err := base.own.onEachRelease(func(plan Plan) (finding.Result, error) {
		var work workFilter = allWork{}
		if head := works[plan.Options.Version]; head != nil {
			work = baseWork{head}
		}
		return runTree(ctx, newTree(plan, base.revision), &baseline{}, work)
	})
	if err != nil {
		result.Fail(err)
	}
	return base.own.judged(result)
}

func (p Plan) judged(result finding.Result) finding.Result {
	if p.Judge == nil {
		return result
	}
	return p.Judge(result)
}

// leaveOwnBranch is for a working tree that is the base itself, in which nothing would be new. It moves the base to the
// commit before or, if the clone has none, takes it away. It returns a note that says which.
func (b *baseline) leaveOwnBranch(ctx context.Context, plan *Plan) ([]finding.Note, error) {
	if b.name == "" || plan.AtBase == nil {
		return nil, nil
	}
	at, err := b.open(ctx, plan.Home)
	if err != nil || !at.IsWorkingTree() {
		return nil, err
	}
	message := fmt.Sprintf("nothing has changed since %s, so this is compared with the commit before", b.name)
	plan.Base = "HEAD~1"
	if !at.HasParent() {
		message = fmt.Sprintf("nothing has changed since %s, and the clone has no earlier commit, so all findings count", b.name)
		plan.Base = ""
		plan.Steps = slices.DeleteFunc(slices.Clone(plan.Steps), func(step Step) bool {
			_, compares := step.(Changes)
			return compares
		})
	}
	err = b.close()
	*b = baseline{name: plan.Base}
	return []finding.Note{{Kind: finding.Inconclusive, Message: message}}, err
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

func newChangedWork(head, base *tree) *changedWork {
	inputs := &comparer{head: head, base: base, files: sameFiles{}}
	shares := inputs.sameInputs(head.plan.Home, head.plan.SourcesFile) && inputs.sameInputs(head.plan.With...)
	return &changedWork{inputs: inputs, sharesInputs: shares, spared: map[string]bool{}}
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
		if shared.result.Units > 0 && shared.step.label() == s.label() {
			return &shared.result
		}
	}
	return nil
}
