package diff

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/manifest"
)

// shrink removes whatever the example shows the change without.
func shrink(e example, keep []manifest.Path, shows func(example) bool) example {
	tries := 0
	var work budget
	work.spend(e)
	// A list that has kept several items in turn is long for a reason, such as a maxItems that it must pass.
	const enoughRefusals = 4
	refusalsIn := map[string]int{}
	for progress := true; progress; {
		progress = false
		for _, path := range slices.Concat(removable(e.created, nil), removable(e.updated, nil)) {
			identity := slices.Contains([]string{"apiVersion", "kind", "metadata"}, path[0].Key)
			tries++
			if tries > maxDraws || work.exhausted() {
				return e
			}
			holdsKept := slices.ContainsFunc(keep, func(kept manifest.Path) bool { return kept.Within(path) })
			isItem := path[len(path)-1].IsIndex
			list := path.Parent().String()
			if identity || holdsKept || isItem && refusalsIn[list] >= enoughRefusals {
				continue
			}
			work.spend(e)
			smaller := example{removing(e.created, path), removing(e.updated, path)}
			if !reflect.DeepEqual(smaller, e) && shows(smaller) {
				e = smaller
				progress = true
				delete(refusalsIn, list)
			} else if isItem {
				refusalsIn[list]++
			}
		}
	}
	return e
}

// removable lists outer values first and later items first, so that a removal spoils few other paths.
func removable(value any, path manifest.Path) (paths []manifest.Path) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			paths = append(append(paths, path.Key(key)), removable(value[key], path.Key(key))...)
		}
	case []any:
		for i, item := range slices.Backward(value) {
			paths = append(append(paths, path.Index(i)), removable(item, path.Index(i))...)
		}
	}
	return paths
}

func removing(object map[string]any, path manifest.Path) map[string]any {
	if _, found := path.Get(object); !found {
		return object
	}
	smaller := runtime.DeepCopyJSON(object)
	parent, _ := path.Parent().Get(smaller)
	if list, isList := parent.([]any); isList {
		index := path[len(path)-1].Index
		path.Parent().Set(smaller, slices.Delete(list, index, index+1))
	} else {
		path.Delete(smaller)
	}
	return smaller
}
