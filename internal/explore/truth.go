package explore

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/render/helm/flow"
)

// state is some choices, with the values that they lead to.
type state struct {
	choices choices
	values  any
}

func (s state) with(more ...choice) state {
	return state{s.choices.with(more...), choices(more).appliedTo(s.values)}
}

// truth is that of a condition, as far as it is known without a render.
type truth int

const (
	unknown truth = iota
	holds
	fails
)

func truthOf(isTrue bool) truth {
	if isTrue {
		return holds
	}
	return fails
}

// outcomeOf returns the expression that a choice among some comes to, or nil if that is not known.
func (s state) outcomeOf(e *flow.Expr) *flow.Expr {
	conditions, values := e.Outcomes()
	if len(values) == 0 {
		return e
	}
	for i, condition := range conditions {
		switch s.test(condition) {
		case holds:
			return s.outcomeOf(values[i])
		case unknown:
			return nil
		case fails:
		}
	}
	return nil
}

func (s state) valueOf(e *flow.Expr) (value any, isKnown bool) {
	switch e = s.outcomeOf(e); {
	case e == nil:
		return nil, false
	case e.Op == flow.Constant:
		return e.Literal, true
	case e.Op == flow.Value:
		value, _ = valueAt(s.values, e.Path)
		return value, true
	case e.Op == flow.List:
		return make([]any, len(e.Args)), true
	}
	result := s.test(e)
	return result == holds, result != unknown
}

func (s state) test(e *flow.Expr) truth {
	if e == nil {
		return unknown
	}
	switch e.Op {
	case flow.Value, flow.Constant, flow.Choice, flow.List:
		if value, isKnown := s.valueOf(e); isKnown {
			return truthOf(isTrue(value))
		}
	case flow.Serves:
		if s.choices.has(choice{api: fmt.Sprint(e.Literal)}) {
			return holds
		}
	case flow.Not:
		return [...]truth{unknown: unknown, holds: fails, fails: holds}[s.test(e.Args[0])]
	case flow.And:
		return s.testAll(e.Args, fails, holds)
	case flow.Or:
		return s.testAll(e.Args, holds, fails)
	case flow.Equal, flow.Has, flow.Exceeds:
		a, isAKnown := s.valueOf(e.Args[0])
		if b, isBKnown := s.valueOf(e.Args[1]); isAKnown && isBKnown {
			return truthOf(compares(e.Op, a, b))
		}
	}
	return unknown
}

// testAll returns the decisive truth if a condition has that, and the usual one if all have that.
func (s state) testAll(conditions []*flow.Expr, decisive, usual truth) truth {
	result := usual
	for _, condition := range conditions {
		switch own := s.test(condition); own {
		case decisive:
			return own
		case unknown:
			result = unknown
		default:
		}
	}
	return result
}

// allows reports whether some guards may all hold.
func (s state) allows(guards flow.Guards) bool {
	return s.testAll(guards, fails, holds) != fails
}

func compares(op flow.Op, a, b any) bool {
	switch op {
	case flow.Has:
		items, _ := b.([]any)
		return slices.ContainsFunc(items, func(item any) bool { return compares(flow.Equal, a, item) })
	case flow.Exceeds:
		return sizeOf(a) > sizeOf(b)
	default:
		return fmt.Sprint(a) == fmt.Sprint(b) || a == nil && b == "" || a == "" && b == nil
	}
}

// sizeOf returns a number itself, and the length of anything else.
func sizeOf(value any) float64 {
	switch value := value.(type) {
	case []any:
		return float64(len(value))
	case map[string]any:
		return float64(len(value))
	case string:
		return float64(len(value))
	}
	number, _ := numberOf(value)
	return number
}
