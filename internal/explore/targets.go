package explore

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/render/helm/flow"
	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
)

// target is some choices that are worth a render.
type target struct {
	choices choices
	// arm, if set, is all that it is for, so that it is dropped once another has reached that.
	arm *gotemplate.Arm
}

// longestName is as long as Helm allows.
const longestName = "a-release-with-the-longest-name-that-helm-takes-is-53"

// targets returns each once, those with the fewest and surest choices first.
func (v solver) targets(start state, subject Subject) (all []target) {
	known := map[string]int{start.choices.key(): -1}
	add := func(arm *gotemplate.Arm, ways ...state) {
		for _, way := range ways {
			key := way.choices.key()
			if index, isKnown := known[key]; !isKnown {
				known[key] = len(all)
				all = append(all, target{way.choices, arm})
			} else if index >= 0 && arm == nil {
				all[index].arm = nil
			}
		}
	}
	if subject.MayRename {
		add(nil, start.with(choice{release: longestName}))
	}
	for _, each := range subject.Chart.Switches() {
		current, _ := valueAt(start.values, each.Path)
		add(nil, v.choose(start, each.Path, sample{current == false, offered})...)
	}
	for _, arm := range v.flow.Arms {
		add(&arm.Arm, v.reach(start, arm.Guards)...)
	}
	for _, use := range v.flow.Uses {
		for _, way := range v.variations(start, use) {
			ways := v.reach(way, use.Guards)
			add(nil, ways[:min(len(ways), 1)]...)
		}
	}
	for _, preset := range v.presets {
		all = append(all, target{choices: v.choicesIn(nil, preset)})
	}
	slices.SortStableFunc(all, func(a, b target) int { return cmp.Compare(a.choices.cost(), b.choices.cost()) })
	return all
}

// cost puts a switch before all that it leads to, and all switches before the values that are made up.
func (all choices) cost() (cost int) {
	for _, c := range all {
		cost += [...]int{offered: 1, typical: 3, awkward: 3, built: 3, guessed: 4}[c.origin]
		if c.isDoubled {
			cost += 5
		}
	}
	return cost
}

// choicesIn returns one for each value of a preset that differs from the chart's.
func (v solver) choicesIn(path flow.Path, value any) (all choices) {
	current, _ := valueAt(v.values, path)
	entries, isMap := value.(map[string]any)
	if !isMap || len(path) > 0 && !isTrue(current) {
		if compares(flow.Equal, value, current) || v.isInGivenList(path) || value == nil {
			return nil
		}
		return choices{{path: path, sample: sample{value, offered}, isPreset: true}}
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		all = append(all, v.choicesIn(path.Child(key), entries[key])...)
	}
	return all
}
