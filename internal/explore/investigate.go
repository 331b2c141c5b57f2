package explore

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
)

// knownCause is one that has been looked into, with the fewest choices that bring it out.
type knownCause struct {
	cause   string
	choices choices
}

// lookInto reports a finding that some choices bring out, if it is the chart's fault and has not been reported.
func (s *search) lookInto(ctx context.Context, own choices, found finding.Finding) {
	cause := causeOf(found)
	isKnown := func(known knownCause) bool { return known.cause == cause && own.hasAll(known.choices) }
	if slices.ContainsFunc(s.known, isKnown) || s.renders >= Budget || quotesSample(found, own) {
		return
	}
	fails := func(some choices) bool { return s.renders < Budget && s.try(ctx, some).has(cause) }
	fewest := fewestOf(nil, own, fails)
	s.known = append(s.known, knownCause{cause, fewest})
	if len(fewest) == 0 || s.failsWithOneItem(ctx, fewest, cause) {
		return
	}
	if !hasLostTop(found) && (s.hasBetterSample(ctx, fewest, cause) || s.needsMore(ctx, fewest, found)) {
		return
	}
	if s.try(ctx, fewest).Err != nil {
		s.dead = append(s.dead, fewest)
	}
	s.renders++
	exact := s.deploy(ctx, fewest, true)
	for _, found := range exact.Findings {
		if causeOf(found) == cause && s.isChartsFault(found, fewest, exact) {
			s.report(found, fewest, exact)
			return
		}
	}
}

func (t Trial) has(cause string) bool {
	return slices.ContainsFunc(t.Findings, func(found finding.Finding) bool { return causeOf(found) == cause })
}

// fewestOf returns those of some choices that are needed besides the kept ones for a test to hold, as it does with all.
// It halves them, so that a few among a hundred take a few dozen tests.
func fewestOf(kept, candidates choices, test func(choices) bool) choices {
	if len(candidates) <= 1 {
		return candidates
	}
	first, second := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	for _, half := range []choices{first, second} {
		if test(inOrder(kept, half)) {
			return fewestOf(kept, half, test)
		}
	}
	ofSecond := fewestOf(inOrder(kept, first), second, test)
	return inOrder(fewestOf(inOrder(kept, ofSecond), first, test), ofSecond)
}

// inOrder joins choices so that a value is set before its parts.
func inOrder(a, b choices) choices {
	return slices.SortedStableFunc(slices.Values(slices.Concat(a, b)), func(a, b choice) int { return len(a.path) - len(b.path) })
}

// hasBetterSample reports whether a cause goes away once a made-up value has another form. Later choices then take that.
func (s *search) hasBetterSample(ctx context.Context, own choices, cause string) bool {
	for i, c := range slices.Backward(own) {
		if c.isDoubled {
			continue
		}
		if c.origin == awkward {
			// Its form is to blame only if a plain value does no harm.
			return s.try(ctx, slices.Replace(slices.Clone(own), i, i+1, choice{path: c.path, sample: c.others[0]})).has(cause)
		}
		for _, other := range c.others {
			trial := s.try(ctx, slices.Replace(slices.Clone(own), i, i+1, choice{path: c.path, sample: other}))
			if !trial.has(cause) && trial.Err == nil && !slices.ContainsFunc(trial.Findings, s.isNewParseError) {
				s.better[c.key()] = choice{path: c.path, sample: other}
				return true
			}
		}
	}
	return false
}

// failsWithOneItem reports whether a second item is not what brings a cause out. Then the first has had its own turn.
func (s *search) failsWithOneItem(ctx context.Context, own choices, cause string) bool {
	index := slices.IndexFunc(own, func(c choice) bool { return c.isDoubled })
	if index < 0 {
		return false
	}
	single := slices.Clone(own)
	single[index].sample = own[index].others[0]
	single[index].isDoubled = false
	return s.try(ctx, single).has(cause)
}

func (s *search) isNewParseError(found finding.Finding) bool {
	return isUnreadable(found) && !s.usual[causeOf(found)]
}
