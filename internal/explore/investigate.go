package explore

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm/flow"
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
	if len(fewest) == 0 || s.hasBetterSample(ctx, fewest, cause) || s.needsMore(ctx, fewest, found) {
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
	for i, c := range own {
		if c.value == numericTag {
			// The number is to blame only if its digits do no harm.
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

func (s *search) isNewParseError(found finding.Finding) bool {
	return isUnreadable(found) && !s.usual[causeOf(found)]
}

// needsMore reports whether a finding goes away once values are filled in that the chart documents and leaves empty.
func (s *search) needsMore(ctx context.Context, own choices, found finding.Finding) bool {
	cause, template := causeOf(found), s.templateOf(found)
	isNear := func(use flow.Use) bool {
		return template == nil || use.Root == template.Name || use.Template == template.Syntax
	}
	// A chart that tests for a value takes it to be optional, and must then do without it.
	isOptionalEnough := !isAboutStructure(found) && !isDangling(found)
	return s.findFurther(own, isNear, isOptionalEnough, func(filled choices) bool {
		trial := s.try(ctx, filled)
		return !trial.has(cause) && trial.Err == nil && !slices.ContainsFunc(trial.Findings, s.isNewParseError)
	})
}

// pastRefusal returns the target once more if further values get it past a refusal that its templates did not foretell.
func (s *search) pastRefusal(ctx context.Context, own choices) []target {
	isNear := func(use flow.Use) bool {
		return slices.ContainsFunc(own, func(c choice) bool { return len(c.path) > 1 && use.Path.Within(c.path[:len(c.path)-1]) })
	}
	isSwitches := !slices.ContainsFunc(own, func(c choice) bool { return c.origin != offered })
	if isSwitches && s.findFurther(own, isNear, true, func(filled choices) bool { return !s.try(ctx, filled).isRefused() }) {
		return []target{{choices: own}}
	}
	if len(own) > 0 && isSwitches {
		s.dead = append(s.dead, own)
	}
	return nil
}

// findFurther notes the fewest further values with which a test holds, if there are such. It tries all that the templates
// take to be there, and then each of a few that they print whole or, if asked to, test for.
func (s *search) findFurther(own choices, isNear func(flow.Use) bool, triesTested bool, test func(choices) bool) bool {
	const mostDoubtful = 5
	now := s.start.with(own...)
	needed, doubtful := s.blanks(now, isNear, triesTested)
	holds := func(further choices) bool {
		filled := now.with(further...)
		return s.renders < Budget && s.keepsUses(now, filled) && test(s.pastRefusals(filled).choices)
	}
	attempts := []choices{needed}
	for _, c := range doubtful[:min(len(doubtful), mostDoubtful)] {
		attempts = append(attempts, needed.with(c))
	}
	for _, further := range attempts {
		if len(further) > 0 && holds(further) {
			s.needs = append(s.needs, need{of: own, further: fewestOf(nil, further, holds)})
			return true
		}
	}
	return false
}

// blanks returns a choice for each documented and empty value that some choices have brought into use, or that is beside them.
func (s *search) blanks(now state, isNear func(flow.Use) bool, withTested bool) (needed, doubtful choices) {
	isSeen := map[string]bool{}
	for _, use := range s.flow.Uses {
		value, _ := valueAt(now.values, use.Path)
		if isSeen[use.Path.Key()] || !isBlank(value) || !isNear(use) || !now.allows(use.Guards) {
			continue
		}
		isInSample := slices.ContainsFunc(now.choices, func(c choice) bool { return c.origin != offered && use.Path.Within(c.path) })
		if !isInSample && (!s.isDocumented(use.Path) || s.start.allows(use.Guards) && !sharesMap(use.Path, now.choices)) {
			continue
		}
		isSeen[use.Path.Key()] = true
		for _, way := range s.choose(now, use.Path, s.samplesFor(use.Path, value)...) {
			further := way.choices[len(now.choices):]
			switch {
			case s.isInUse(now, use.Path, flow.Text, flow.Number, flow.Listed, flow.Mapped):
				needed = needed.with(further...)
			case withTested || s.isInUse(now, use.Path, flow.Dumped):
				doubtful = doubtful.with(further...)
			}
		}
	}
	slices.SortStableFunc(doubtful, func(a, b choice) int { return s.rank(a, now) - s.rank(b, now) })
	return needed, doubtful
}

func (s *search) isInUse(now state, path flow.Path, roles ...flow.Role) bool {
	return slices.ContainsFunc(s.uses[path.Key()], func(use flow.Use) bool {
		return slices.Contains(roles, use.As) && now.allows(use.Guards)
	})
}

func sharesMap(path flow.Path, own choices) bool {
	return slices.ContainsFunc(own, func(c choice) bool { return len(c.path) > 1 && path.Within(c.path[:len(c.path)-1]) })
}

// rank is lowest for the value that is likeliest to be missing: one beside the choices, and none that every chart has.
func (s *search) rank(c choice, now state) (rank int) {
	if !sharesMap(c.path, now.choices) {
		rank++
	}
	if entries, _ := c.value.(map[string]any); entries[word] == word && c.origin == typical {
		rank += 2
	}
	return rank
}

// keepsUses reports whether the chosen values are still used once others are filled in. One that only takes the place of
// the first does not mend it.
func (s *search) keepsUses(before, after state) bool {
	for _, c := range before.choices {
		for _, use := range s.uses[c.path.Key()] {
			if before.allows(use.Guards) && !after.allows(use.Guards) {
				return false
			}
		}
	}
	return true
}
