// Package explore looks for values under which a chart stops installing.
//
// It reads from the templates which values lead to each arm (solve.go), and what may fill an empty one (samples.go). Each
// such variant is deployed. For a new finding, it looks for the fewest values that bring it out, and asks whether it is
// the chart's fault or that of the values (further.go, blame.go).
package explore

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
)

// Budget is the most renders of one chart. A fifth of it is kept for looking into what the others find.
const Budget = 500

// Subject is a release to explore.
type Subject struct {
	Chart *helm.Resolved
	// Try deploys a variant on a cluster of its own. It is called from several goroutines.
	Try func(context.Context, helm.Variant) Trial
	// MayRename is set if the user picks the release's name.
	MayRename bool
}

// Trial is how the deployment of a variant went.
type Trial struct {
	Findings  []finding.Finding
	Rendering *helm.Rendering
	// Err is that of the render.
	Err error
}

// isRefused reports whether the chart has turned the values down on purpose.
func (t Trial) isRefused() bool {
	return t.Err != nil && (helm.IsRefusal(t.Err) || t.Rendering.BreaksSchema || helm.IsFromUnknown(t.Err))
}

// search is one exploration.
type search struct {
	Subject
	solver
	start state

	mutex   sync.Mutex
	trials  map[string]Trial
	renders int

	reached map[gotemplate.Arm]bool
	// usual are the causes that the release has as it is.
	usual map[string]bool
	// known are the causes that have been looked into, and needs the further values that some choices have needed.
	known []knownCause
	needs []need
	// sound are the choices that have passed, and dead those under which nothing renders.
	sound, dead []choices
	// better has, by its key, what takes the place of a choice whose value had the wrong form.
	better map[string]choice
	// lookups are those that have been given a target.
	lookups map[helm.Lookup]bool
	result  finding.Result
	// reported has the cause and the choices of each finding.
	reported []reportedCause
}

type need struct {
	of, further choices
}

// Chart returns a warning for each cause, and counts the arms that it has reached.
func Chart(ctx context.Context, subject Subject) finding.Result {
	s := &search{
		Subject: subject, solver: solver{learn(ctx, subject.Chart)}, trials: map[string]Trial{},
		reached: map[gotemplate.Arm]bool{}, usual: map[string]bool{}, lookups: map[helm.Lookup]bool{},
		better: map[string]choice{},
	}
	s.start = state{values: s.values}
	// A chart that requires values is explored from those.
	for _, first := range []choices{nil, s.complete(nil)} {
		for _, found := range s.try(ctx, first).Findings {
			s.usual[causeOf(found)] = true
		}
	}
	queue := append([]target{{}}, s.targets(s.start, subject)...)
	// In waves of a fixed size, so that the result does not depend on the cores.
	const waveSize = 16
	for len(queue) > 0 && s.renders < Budget*4/5 && ctx.Err() == nil {
		var wave []choices
		for ; len(queue) > 0 && len(wave) < waveSize; queue = queue[1:] {
			if own, isWorthIt := s.prepare(queue[0]); isWorthIt {
				wave = append(wave, own)
			}
		}
		parallel.Each(len(wave), func(i int) { s.try(ctx, wave[i]) })
		for _, own := range wave {
			queue = append(s.take(ctx, own), queue...)
		}
	}
	s.tryTogether(ctx, s.sound, 0)
	s.count(slices.ContainsFunc(queue, func(t target) bool { return t.arm == nil || !s.reached[*t.arm] }))
	return s.result
}

func (s *search) prepare(t target) (_ choices, isWorthIt bool) {
	if t.arm != nil && s.reached[*t.arm] {
		return nil, false
	}
	own := s.complete(t.choices)
	return own, !slices.ContainsFunc(s.dead, own.hasAll)
}

// complete adds the further values that some choices are known to need.
func (s *search) complete(own choices) choices {
	own = slices.Clone(own)
	for i, c := range own {
		if better, exists := s.better[c.key()]; exists {
			own[i] = better
		}
	}
	for _, n := range s.needs {
		if own.hasAll(n.of) {
			own = own.with(slices.DeleteFunc(slices.Clone(n.further), func(c choice) bool { return own.sets(c.path) })...)
		}
	}
	return s.pastRefusals(s.start.with(own...)).choices
}

func (s *search) flagsOf(own choices) []flag {
	return flagsBetween("", s.values, own.appliedTo(s.values))
}

// try renders the same choices only once.
func (s *search) try(ctx context.Context, own choices) Trial {
	key := own.key()
	s.mutex.Lock()
	trial, isKnown := s.trials[key]
	s.mutex.Unlock()
	if isKnown {
		return trial
	}
	trial = s.deploy(ctx, own, false)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if _, isKnown := s.trials[key]; !isKnown {
		s.renders++
	}
	// Only an exact trial is read for its objects, and those of hundreds would fill the memory.
	trial.Rendering = &helm.Rendering{
		Reached: trial.Rendering.Reached, Missed: trial.Rendering.Missed, BreaksSchema: trial.Rendering.BreaksSchema,
	}
	s.trials[key] = trial
	return trial
}

func (s *search) deploy(ctx context.Context, own choices, isExact bool) (trial Trial) {
	variant, err := variantOf(own, s.flagsOf(own))
	variant.IsExact = isExact
	if err == nil {
		err = parallel.Guard(s.Chart.Name(), func() { trial = s.Try(ctx, variant) })
	}
	if err != nil {
		return Trial{Rendering: &helm.Rendering{BreaksSchema: true}, Err: err}
	}
	if trial.isRefused() {
		trial.Findings = nil
	}
	isBeside := func(found finding.Finding) bool { return !stopsRelease(found) }
	trial.Findings = slices.DeleteFunc(finding.Sorted(trial.Findings), isBeside)
	return trial
}

// take looks at the trial of some choices, and returns the targets that it suggests.
func (s *search) take(ctx context.Context, own choices) (next []target) {
	trial := s.try(ctx, own)
	for _, arm := range trial.Rendering.Reached {
		s.reached[arm] = true
	}
	for _, lookup := range trial.Rendering.Missed {
		if !s.lookups[lookup] {
			s.lookups[lookup] = true
			next = append(next, target{choices: own.with(choice{lookup: &lookup})})
		}
	}
	lessons := len(s.needs) + len(s.better)
	isSound := trial.Err == nil
	for _, found := range trial.Findings {
		if !s.usual[causeOf(found)] {
			isSound = false
			s.lookInto(ctx, own, found)
		}
	}
	switch {
	case len(s.needs)+len(s.better) > lessons:
		next = append(next, target{choices: own})
	case isSound:
		s.sound = append(s.sound, own)
	case trial.isRefused():
		next = append(next, s.pastRefusal(ctx, own)...)
	}
	return next
}

// tryTogether makes as many sound choices at once as agree, since two arms may each be right and yet clash.
func (s *search) tryTogether(ctx context.Context, sound []choices, depth int) {
	const deepest = 3
	var all choices
	for _, own := range sound {
		clashes := func(c choice) bool {
			isOff := c.path != nil && !isTrue(c.value)
			return isOff || c.isPreset || c.origin == awkward || c.lookup != nil || c.release != "" || all.sets(c.path) && !all.has(c)
		}
		if !slices.ContainsFunc(own, clashes) {
			all = all.with(own...)
		}
	}
	if len(sound) < 2 || s.renders >= Budget {
		return
	}
	trial := s.try(ctx, all)
	for _, found := range trial.Findings {
		isClash := isAboutStructure(found) || isDangling(found) || hasCause(found, field.ErrorTypeDuplicate)
		if !s.usual[causeOf(found)] && isClash {
			s.lookInto(ctx, all, found)
		}
	}
	if renamed := all.with(choice{release: longestName}); s.MayRename && trial.Err == nil && s.renders < Budget {
		for _, found := range s.try(ctx, renamed).Findings {
			if !trial.has(causeOf(found)) && !slices.ContainsFunc(s.reported, isRenamed) {
				s.lookInto(ctx, renamed, found)
			}
		}
	}
	if trial.Err != nil && depth < deepest {
		s.tryTogether(ctx, sound[:len(sound)/2], depth+1)
		s.tryTogether(ctx, sound[len(sound)/2:], depth+1)
	}
}

func (s *search) count(isCutShort bool) {
	arms := map[gotemplate.Arm]bool{}
	for _, arm := range s.flow.Arms {
		arms[arm.Arm] = s.reached[arm.Arm]
	}
	counts := &s.result.Counts
	counts.Branches, counts.Variants = len(arms), s.renders
	for _, isReached := range arms {
		if isReached {
			counts.BranchesReached++
		}
	}
	reached := fmt.Sprintf("%d of its %d branches were reached", counts.BranchesReached, counts.Branches)
	switch place := s.Chart.Place.Name; {
	case isCutShort || s.renders >= Budget:
		s.result.Note(finding.Unchecked, place, fmt.Sprintf("further values, past the budget of %d renders; %s", Budget, reached))
	case s.flow.IsCut:
		s.result.Note(finding.Unchecked, place, "further values, since its templates are too many to follow; "+reached)
	}
}
