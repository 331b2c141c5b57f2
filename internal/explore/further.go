package explore

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm/flow"
	"github.com/cozystack/crdgate/internal/secret"
)

// needsMore reports whether a finding goes away once values are filled in that the chart documents and leaves empty.
func (s *search) needsMore(ctx context.Context, own choices, found finding.Finding) bool {
	cause, template := causeOf(found), s.templateOf(found)
	isNear := func(use flow.Use) bool {
		isInTemplate := template == nil || use.Root == template.Name || use.Template == template.Syntax
		return isInTemplate && (!s.start.allows(use.Guards) || sharesMap(use.Path, own) || secret.Has(found.Path, use.Path.Name()))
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
	isNear := func(use flow.Use) bool { return sharesMap(use.Path, own) }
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

// blanks returns a choice for each documented and empty value that is in use, and near to what has failed.
func (s *search) blanks(now state, isNear func(flow.Use) bool, withTested bool) (needed, doubtful choices) {
	isSeen := map[string]bool{}
	for _, use := range s.flow.Uses {
		value, _ := valueAt(now.values, use.Path)
		if isSeen[use.Path.Key()] || !isBlank(value) || !isNear(use) || !now.allows(use.Guards) {
			continue
		}
		isInSample := slices.ContainsFunc(now.choices, func(c choice) bool { return c.origin != offered && use.Path.Within(c.path) })
		if !isInSample && !s.isDocumented(use.Path) {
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
