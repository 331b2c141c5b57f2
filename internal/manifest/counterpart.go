package manifest

import (
	"maps"
	"reflect"
	"slices"
)

// Counterpart translates a path in one form of an object to another form, whose lists may hold other items, or the
// same in another order. It ends at a list that lacks the item.
func (p Path) Counterpart(from, to any) Path {
	translated := slices.Clone(p)
	for i, step := range p {
		from, _ = Path{step}.Get(from)
		if items, isList := to.([]any); isList && step.IsIndex && from != nil {
			translated[i].Index = indexOfItem(items, from, step.Index)
			if translated[i].Index < 0 {
				return translated[:i]
			}
		}
		to, _ = translated[i : i+1].Get(to)
	}
	return translated
}

// indexOfItem finds the item that is another form of wanted. Where several are, it prefers the given index.
func indexOfItem(items []any, wanted any, index int) int {
	isSame := func(item any) bool { return isSameItem(item, wanted) }
	if index < len(items) && isSame(items[index]) {
		return index
	}
	if found := slices.IndexFunc(items, isSame); found >= 0 {
		return found
	}
	// Defaulting may have given the item what it is known by.
	if index < len(items) && identityOf(items[index]) == "" {
		return index
	}
	return -1
}

func isSameItem(item, other any) bool {
	entries, isMap := item.(map[string]any)
	otherEntries, isOtherMap := other.(map[string]any)
	if !isMap || !isOtherMap {
		return reflect.DeepEqual(item, other)
	}
	if key := identityOf(item); key != "" {
		return reflect.DeepEqual(entries[key], otherEntries[key])
	}
	return identityOf(other) == ""
}

// identityOf returns the key that an item is known by, if it has one.
func identityOf(item any) string {
	entries, _ := item.(map[string]any)
	for _, key := range identifyingKeys {
		if value := entries[key]; value != nil && value != "" {
			return key
		}
	}
	return ""
}

// Wrap returns the smallest object that has the value at the path. Each list in it has one item.
func (p Path) Wrap(value any) map[string]any {
	for _, step := range slices.Backward(p) {
		if step.IsIndex {
			value = []any{value}
		} else {
			value = map[string]any{step.Key: value}
		}
	}
	object, _ := value.(map[string]any)
	return object
}

// Children returns the paths of the entries or items of the value at the path, in a fixed order.
func (p Path) Children(root any) (children []Path) {
	value, _ := p.Get(root)
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			children = append(children, p.Key(key))
		}
	case []any:
		for i := range value {
			children = append(children, p.Index(i))
		}
	}
	return children
}

// Descendants returns the paths of all values beneath the path, each before those beneath it.
func (p Path) Descendants(root any) (descendants []Path) {
	for _, child := range p.Children(root) {
		descendants = append(descendants, child)
		descendants = append(descendants, child.Descendants(root)...)
	}
	return descendants
}
