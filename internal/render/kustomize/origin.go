package kustomize

import (
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/manifest"
)

// origin implements manifest.Origin for a built object.
type origin struct {
	// built is the value before substitution.
	built map[string]any
	// index is that of the input among all, or -1.
	input *input
	index int
	edits []edit
	// isSubstituted is set if variables were filled into it.
	isSubstituted bool
}

// object returns what was built, with the place of its input.
func (o *origin) object(taints []manifest.Taint) *manifest.Object {
	from := o.input.Object
	root := slices.Concat(from.Root, o.input.Path)
	return &manifest.Object{Value: o.built, Document: from.Document, Root: root, Origin: o, Marks: o.marks(taints)}
}

// claim says how much of a path one document has.
type claim struct {
	at manifest.Spot
	// depth counts the steps of the path that it has.
	depth int
	// replaces is set if what came before is gone, and confirms if it is as good a place as any before that is as deep.
	replaces, confirms bool
}

// Trace returns the last edit that set the value, or else the input. For a path that is not there, it is who made its parent.
func (o *origin) Trace(path manifest.Path) manifest.Spot {
	best := claim{at: o.input.Spot, depth: min(len(path), 1)}
	if !o.input.isGenerator {
		best = follow(path, o.built, o.input.Spot, true)
	}
	for _, each := range o.edits {
		if o.index < each.first || o.index >= each.end {
			continue
		}
		for _, next := range each.claims(o, path) {
			if next.replaces || next.depth > best.depth || next.depth == best.depth && next.confirms {
				best = next
			}
		}
	}
	return best.at
}

// follow goes along a path in a built value, and as far as it can along the same in a written one.
// isWhole says that the written one has all the items of its lists, unless a patch has added or removed some.
func follow(path manifest.Path, built any, from manifest.Spot, isWhole bool) claim {
	found := claim{at: manifest.Spot{Object: from.Object, Path: slices.Clone(from.Path)}}
	written := from.Value()
	for _, step := range path {
		writtenStep := step
		if step.IsIndex {
			writtenStep.Index = matchingItem(built, step.Index, written, isWhole)
			if writtenStep.Index < 0 {
				// A step that is not there makes Find stop here, and say so.
				found.at.Path = found.at.Path.Key("")
				break
			}
		}
		found.at.Path = append(found.at.Path, writtenStep)
		next, isWritten := manifest.Path{writtenStep}.Get(written)
		if !isWritten {
			break
		}
		written = next
		built, _ = manifest.Path{step}.Get(built)
		found.depth++
	}
	_, isMap := written.(map[string]any)
	found.confirms = found.depth > 0 && (found.depth == len(path) && !isMap || reflect.DeepEqual(written, built))
	return found
}

// matchingItem returns the index in a written list of an item of a built one, or -1.
func matchingItem(built any, index int, written any, isWhole bool) int {
	builtItems, _ := built.([]any)
	items, _ := written.([]any)
	if index >= len(builtItems) {
		return -1
	}
	isEqual := func(item any) bool { return reflect.DeepEqual(item, builtItems[index]) }
	isSame := func(item any) bool { return isSameItem(item, builtItems[index]) }
	for _, matches := range []func(any) bool{isEqual, isSame} {
		if index < len(items) && matches(items[index]) {
			return index
		}
		if found := slices.IndexFunc(items, matches); found >= 0 {
			return found
		}
	}
	// A patch replaces a list whose items have no keys.
	if len(items) == len(builtItems) && (isWhole || !hasMergeKey(items[index])) {
		return index
	}
	return -1
}

// mergeKeys are those by which Kubernetes' lists tell their items apart, the most telling first.
var mergeKeys = []string{"mountPath", "devicePath", "name", "containerPort", "port", "ip", "topologyKey", "key", "host", "path"}

// isSameItem goes by the first merge key that both items have.
func isSameItem(item, other any) bool {
	entries, _ := item.(map[string]any)
	otherEntries, _ := other.(map[string]any)
	for _, key := range mergeKeys {
		if entries[key] != nil && otherEntries[key] != nil {
			return reflect.DeepEqual(entries[key], otherEntries[key])
		}
	}
	return reflect.DeepEqual(item, other)
}

func hasMergeKey(item any) bool {
	entries, _ := item.(map[string]any)
	return slices.ContainsFunc(mergeKeys, func(key string) bool { return entries[key] != nil })
}
