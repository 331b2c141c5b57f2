package explore

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/helm/flow"
)

// choice is one thing that a user may do otherwise: set a value, name the release, or have something in the cluster.
type choice struct {
	path flow.Path
	sample
	// others may take the sample's place, should that not be what the chart wants.
	others []sample
	// isPreset is set for a value of a file in ci/, which need not go with any others.
	isPreset bool
	// isDoubled is set for a list or a map that has been given a second item. Its only other is that with one.
	isDoubled bool

	// One of these is set in the place of a path.
	release, api string
	lookup       *helm.Lookup
}

// sample is a value to try.
type sample struct {
	value  any
	origin origin
}

// origin says how sure it is that a user may set a value.
type origin int

const (
	// offered values are those that the chart spells out: a switch, an enum, a constant of a condition.
	offered origin = iota
	// typical ones are what Kubernetes takes for a field of their name.
	typical
	// awkward ones are valid, and YAML takes them for something else unless they are quoted. The first of the others is not.
	awkward
	// built ones have the parts that the templates read, with made-up content.
	built
	// guessed ones may be anything but right. So may a commented example, which often has placeholders.
	guessed
)

func (c choice) key() string {
	value, _ := json.Marshal(c.value) // It is made of what JSON has.
	return fmt.Sprint(c.path.Key(), "=", string(value), c.release, c.api, c.lookup)
}

// choices are made in their order, since one may set a field of another's value.
type choices []choice

func (all choices) with(more ...choice) choices {
	all = slices.Clone(all)
	for _, c := range more {
		if !all.has(c) {
			all = append(all, c)
		}
	}
	return all
}

func (all choices) has(c choice) bool {
	key := c.key()
	return slices.ContainsFunc(all, func(own choice) bool { return slices.Equal(own.path, c.path) && own.key() == key })
}

func (all choices) hasAll(others choices) bool {
	return !slices.ContainsFunc(others, func(c choice) bool { return !all.has(c) })
}

// sets reports whether a choice has been made at a path.
func (all choices) sets(path flow.Path) bool {
	return slices.ContainsFunc(all, func(c choice) bool { return c.path != nil && slices.Equal(c.path, path) })
}

func (all choices) key() string {
	keys := make([]string, len(all))
	for i, c := range all {
		keys[i] = c.key()
	}
	slices.Sort(keys)
	return strings.Join(keys, "\n")
}

// appliedTo returns some values with the choices made. It shares what they leave alone.
func (all choices) appliedTo(values any) any {
	for _, c := range all {
		if c.path != nil {
			values = withValue(values, c.path, c.value)
		}
	}
	return values
}

// valueAt takes the first item for flow.Item.
func valueAt(value any, path flow.Path) (_ any, exists bool) {
	for _, step := range path {
		items, _ := value.([]any)
		entries, _ := value.(map[string]any)
		if step == flow.Item && len(items) > 0 {
			value = items[0]
		} else if value, exists = entries[keyOf(entries, step)]; !exists {
			return nil, false
		}
	}
	return value, true
}

func keyOf(entries map[string]any, step string) string {
	if step == flow.Item && len(entries) > 0 {
		return slices.Min(slices.Collect(maps.Keys(entries)))
	}
	return step
}

// withValue changes nothing where the path leads to an item that is not there.
func withValue(root any, path flow.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if items, _ := root.([]any); len(items) > 0 && path[0] == flow.Item {
		items = slices.Clone(items)
		items[0] = withValue(items[0], path[1:], value)
		return items
	}
	old, _ := root.(map[string]any)
	key := keyOf(old, path[0])
	if key == flow.Item {
		return root
	}
	entries := map[string]any{}
	maps.Copy(entries, old)
	entries[key] = withValue(old[key], path[1:], value)
	return entries
}

// isTrue is as in a template.
func isTrue(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) > 0
	case []any:
		return len(value) > 0
	}
	return value != nil && value != false && value != "" && value != 0.0 && value != int64(0)
}

// isBlank is true of a value that is left for the user to fill in.
func isBlank(value any) bool {
	_, isSwitch := value.(bool)
	_, isNumber := numberOf(value)
	return !isTrue(value) && !isSwitch && !isNumber
}

func numberOf(value any) (number float64, isNumber bool) {
	if whole, isWhole := value.(int64); isWhole {
		return float64(whole), true
	}
	number, isNumber = value.(float64)
	return number, isNumber
}
