package explore

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/cozystack/crdgate/internal/render/helm/flow"
)

// mostWays bounds those that are followed to make one condition hold.
const mostWays = 6

// solver finds the choices under which conditions hold.
type solver struct {
	*knowledge
}

// reach returns a state for each way to make the innermost guard hold, with the others holding too.
func (v solver) reach(s state, guards flow.Guards) (ways []state) {
	if len(guards) == 0 {
		return []state{s}
	}
	// From the inside, since what an inner guard needs often meets an outer one.
	outer := slices.Clone(guards[:len(guards)-1])
	slices.Reverse(outer)
	for _, way := range v.ways(s, guards[len(guards)-1], true) {
		for _, solved := range v.all(way, outer, true) {
			// An item that an outer guard has brought may undo an inner one.
			if again := v.all(solved, guards, true); len(again) > 0 && again[0].allows(guards) {
				ways = append(ways, again[0])
				break
			}
		}
	}
	return ways
}

// all returns the ways to give each of some conditions a truth.
func (v solver) all(s state, conditions []*flow.Expr, wanted bool) []state {
	states := []state{s}
	for _, condition := range conditions {
		var next []state
		for _, each := range states {
			if each.test(condition) == truthOf(wanted) {
				next = append(next, each)
			} else {
				next = append(next, v.ways(each, condition, wanted)...)
			}
		}
		states = next[:min(len(next), mostWays)]
	}
	return states
}

// ways returns the states in which a condition has a truth, or may have.
func (v solver) ways(s state, e *flow.Expr, wanted bool) (ways []state) {
	if e == nil {
		return []state{s}
	}
	switch e.Op {
	case flow.Not:
		return v.ways(s, e.Args[0], !wanted)
	case flow.And, flow.Or:
		if wanted == (e.Op == flow.And) {
			return v.all(s, e.Args, wanted)
		}
		for _, arg := range e.Args {
			ways = append(ways, v.ways(s, arg, wanted)...)
		}
		return ways[:min(len(ways), mostWays)]
	case flow.Choice:
		return v.byOutcome(s, e, func(s state, outcome *flow.Expr) []state { return v.ways(s, outcome, wanted) })
	}
	switch known := s.test(e); {
	case known == truthOf(wanted):
		return []state{s}
	case e.Op == flow.Value:
		return v.giveTruth(s, e.Path, wanted)
	case e.Op == flow.Serves && wanted && isOptionalAPI(fmt.Sprint(e.Literal)):
		return []state{s, s.with(choice{api: fmt.Sprint(e.Literal)})}
	case e.Op == flow.Equal || e.Op == flow.Has || e.Op == flow.Exceeds:
		return v.giveComparison(s, e, wanted)
	case known == unknown:
		return []state{s}
	}
	return nil
}

// byOutcome leads to each outcome of an expression in turn, and goes on from there.
func (v solver) byOutcome(s state, e *flow.Expr, goOn func(state, *flow.Expr) []state) (ways []state) {
	conditions, values := e.Outcomes()
	if len(values) == 0 {
		return goOn(s, e)
	}
	for i, value := range values {
		for _, way := range v.byOutcome(s, value, goOn) {
			for _, chosen := range v.all(way, conditions[i:i+1], true) {
				ways = append(ways, v.all(chosen, conditions[:i], false)...)
			}
		}
		if len(ways) >= mostWays {
			break
		}
	}
	slices.SortStableFunc(ways, func(a, b state) int { return len(a.choices) - len(b.choices) })
	return ways[:min(len(ways), mostWays)]
}

func (v solver) giveTruth(s state, path flow.Path, wanted bool) []state {
	current, _ := valueAt(s.values, path)
	if wanted {
		return v.choose(s, path, v.samplesFor(path, current)...)
	}
	// Nobody takes a whole map away, and a number is seldom meant to be 0.
	switch current.(type) {
	case bool:
		return v.choose(s, path, sample{false, offered})
	case string:
		return v.choose(s, path, sample{"", guessed})
	case []any:
		return v.choose(s, path, sample{[]any{}, guessed})
	}
	return nil
}

func (v solver) giveComparison(s state, e *flow.Expr, wanted bool) []state {
	subject, other := e.Args[0], e.Args[1]
	isFirst := e.Op != flow.Has && len(subject.Paths()) > 0
	if !isFirst {
		subject, other = other, subject
	}
	bound, isKnown := s.valueOf(other)
	if !isKnown || len(other.Paths()) > 0 {
		return slices.DeleteFunc([]state{s}, func(s state) bool { return s.test(e) != unknown })
	}
	return v.byOutcome(s, subject, func(s state, outcome *flow.Expr) (ways []state) {
		own := &flow.Expr{Op: e.Op, Args: []*flow.Expr{other, outcome}}
		if isFirst {
			slices.Reverse(own.Args)
		}
		switch known := s.test(own); {
		case known == unknown || known == truthOf(wanted):
			return []state{s}
		case outcome.Op != flow.Value:
			return v.ways(s, outcome, (fmt.Sprint(bound) == "true") == wanted) // A condition that has been printed.
		}
		for _, candidate := range v.comparands(s, outcome.Path, e.Op, bound) {
			if chosen := v.choose(s, outcome.Path, candidate...); len(chosen) > 0 && chosen[0].test(own) == truthOf(wanted) {
				return chosen
			}
		}
		return nil
	})
}

// comparands returns the samples that may decide a comparison of a value with a constant, each with its others.
func (v solver) comparands(s state, path flow.Path, op flow.Op, bound any) (candidates [][]sample) {
	current, _ := valueAt(s.values, path)
	_, isSwitch := current.(bool)
	_, isNumber := numberOf(current)
	offer := func(values ...any) {
		for _, value := range values {
			candidates = append(candidates, []sample{{value, offered}})
		}
	}
	switch items, _ := current.([]any); {
	case op == flow.Has:
		offer(append(slices.Clip(items), bound))
		offer(slices.DeleteFunc(slices.Clone(items), func(item any) bool { return item == bound }))
	case isSwitch:
		offer(true, false)
	case op == flow.Exceeds && isNumber:
		offer(int64(sizeOf(bound))+1, int64(sizeOf(bound)))
	case op == flow.Equal && bound != "" && bound != nil:
		offer(bound)
		offer(v.enumOf(path)...)
	case isBlank(current):
		candidates = append(candidates, v.samplesFor(path, current))
	}
	return candidates
}

// aboutCluster matches the values by which a user tells a chart what the cluster is.
var aboutCluster = regexp.MustCompile(`(?i)(?:kube|k8s|api).*version`)

// choose returns no state if the value is taken, or cannot be set. It gives an empty list or map on the way an item.
func (v solver) choose(s state, path flow.Path, samples ...sample) []state {
	isFree := len(path) > 0 && !s.choices.sets(path) && !v.isInGivenList(path) && !aboutCluster.MatchString(path.Name())
	if len(samples) == 0 || !isFree {
		return nil
	}
	for depth := 1; depth < len(path); depth++ {
		holder, _ := valueAt(s.values, path[:depth])
		_, isMap := holder.(map[string]any)
		if path[depth] == flow.Item && !isTrue(holder) {
			filled := v.choose(s, path[:depth], v.samplesFor(path[:depth], holder)...)
			if len(filled) == 0 {
				return nil
			}
			s = filled[0]
		} else if path[depth] != flow.Item && isTrue(holder) && !isMap {
			return nil // The template takes it in several forms, and it has another.
		}
	}
	return []state{s.with(choice{path: path, sample: samples[0], others: samples[1:]})}
}

// pastRefusals adds the values that a required or a fail asks for.
func (v solver) pastRefusals(s state) state {
	const mostRounds = 12
	for range mostRounds {
		before := len(s.choices)
		for _, guards := range v.flow.Refusals {
			if len(guards) == 0 || s.testAll(guards, fails, holds) != holds {
				continue
			}
			if ways := v.ways(s, guards[len(guards)-1], false); len(ways) > 0 {
				s = ways[0]
			}
		}
		if len(s.choices) == before {
			break
		}
	}
	return s
}
