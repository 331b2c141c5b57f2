//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
)

// vocabulary holds plausible fields: by the key of a map, the keys that it takes and their values.
type vocabulary map[string]map[string][]any

// learn adds every field of an object.
func (v vocabulary) learn(object map[string]any) {
	for _, path := range editablePaths(object) {
		if !path[len(path)-1].IsIndex {
			value, _ := path.Get(object)
			v.add(path.Parent().LastKey(), path.LastKey(), value)
		}
	}
}

func (v vocabulary) add(parent, key string, values ...any) {
	if v[parent] == nil {
		v[parent] = map[string][]any{}
	}
	v[parent][key] = append(v[parent][key], values...)
}

// editablePaths leaves out the object's identity, which is in the request's URL.
func editablePaths(object map[string]any) []manifest.Path {
	return slices.DeleteFunc(pathsIn(object, nil), func(path manifest.Path) bool {
		return slices.Contains([]string{".apiVersion", ".kind", ".metadata.name"}, path.String())
	})
}

// editor changes one place of an object in the ways that people do, by mistake or on purpose.
type editor struct {
	random *testkit.Random
	// seen are the fields of the seeds, and additions those that no seed has.
	seen, additions vocabulary
}

// place is a value of an object.
type place struct {
	object map[string]any
	path   manifest.Path
	value  any
}

// entries returns the map that holds the value, or nil if it is in a list.
func (p place) entries() map[string]any {
	parent, _ := p.path.Parent().Get(p.object)
	entries, _ := parent.(map[string]any)
	return entries
}

func (p place) set(value any) {
	p.path.Set(p.object, runtime.DeepCopyJSONValue(value))
}

// An edit reports whether it applies to the place, and changes nothing if not.
type edit struct {
	name   string
	weight int
	apply  func(editor, place) bool
}

var edits = []edit{
	{"wrong type", 2, editor.changeType},
	{"misspelt key", 1, editor.misspellKey},
	{"misplaced key", 1, editor.misplaceKey},
	{"dropped key", 4, editor.dropKey},
	{"null", 2, editor.setNull},
	{"emptied", 2, editor.empty},
	{"repeated item", 2, editor.repeatItem},
	{"bad text", 4, editor.spoilText},
	{"bad map key", 1, editor.addBadKey},
	{"number out of range", 3, editor.changeNumber},
	{"bad quantity", 1, editor.changeQuantity},
	{"flipped flag", 1, editor.flip},
	{"other value", 4, editor.borrowValue},
	{"field of another seed", 2, func(e editor, at place) bool { return e.addField(at, e.seen) }},
	{"added field", 3, func(e editor, at place) bool { return e.addField(at, e.additions) }},
}

// change makes one edit, and describes it.
func (e editor) change(object map[string]any) string {
	var weighted []edit
	for _, each := range edits {
		weighted = append(weighted, slices.Repeat([]edit{each}, each.weight)...)
	}
	paths := editablePaths(object)
	for {
		chosen := testkit.Pick(e.random, weighted...)
		for _, i := range e.random.Perm(len(paths)) {
			value, _ := paths[i].Get(object)
			// Without its metadata, an object has no name to be sent to.
			if paths[i].String() == ".metadata" && chosen.name != "added field" {
				continue
			}
			applied := chosen.apply(e, place{object, paths[i], value})
			if applied {
				return fmt.Sprintf("%s at %s", chosen.name, paths[i])
			}
		}
	}
}

// rename gives an object a name that some kinds refuse.
func (e editor) rename(object map[string]any) string {
	name := testkit.Pick(e.random, "Upper", "under_score", "with.dot", "1-digit", "dash-", "with:colon", "system-own",
		strings.Repeat("n", testkit.Pick(e.random, 53, 62, 64, 254)))
	manifest.Keys("metadata", "name").Set(object, name)
	return "bad name"
}

func (e editor) changeType(at place) bool {
	switch value := at.value.(type) {
	case string:
		at.set(testkit.Pick[any](e.random, int64(8080), true, 1.5, []any{value}))
	case []any:
		at.set(testkit.Pick(e.random, append([]any{"a", map[string]any{}}, value...)...))
	case map[string]any:
		at.set(testkit.Pick[any](e.random, "a", []any{value}, []any{}))
	default:
		at.set(testkit.Pick[any](e.random, fmt.Sprint(value), 1.5))
	}
	return true
}

func (e editor) misspellKey(at place) bool {
	key := at.path.LastKey()
	if at.entries() == nil || key == "" {
		return false
	}
	misspelt := testkit.Pick(e.random, key+"s", key[:len(key)-1], strings.ToUpper(key[:1])+key[1:])
	delete(at.entries(), key)
	at.entries()[misspelt] = at.value
	return true
}

// misplaceKey moves a key out to the nearest map around its own, as a slip of indentation does.
func (editor) misplaceKey(at place) bool {
	if at.entries() == nil || len(at.path) < 2 {
		return false
	}
	outer := place{object: at.object, path: at.path.Parent()}
	for outer.entries() == nil {
		outer.path = outer.path.Parent()
	}
	key := at.path.LastKey()
	if _, taken := outer.entries()[key]; taken {
		return false
	}
	delete(at.entries(), key)
	outer.entries()[key] = at.value
	return true
}

func (editor) dropKey(at place) bool {
	if at.entries() == nil {
		return false
	}
	at.path.Delete(at.object)
	return true
}

func (editor) setNull(at place) bool {
	at.set(nil)
	return true
}

func (editor) empty(at place) bool {
	switch at.value.(type) {
	case string:
		at.set("")
	case []any:
		at.set([]any{})
	case map[string]any:
		at.set(map[string]any{})
	default:
		return false
	}
	return true
}

// repeatItem sometimes renames the copy, so that what else must be unique is tried too.
func (e editor) repeatItem(at place) bool {
	items, _ := at.value.([]any)
	if len(items) == 0 {
		return false
	}
	repeated := runtime.DeepCopyJSONValue(testkit.Pick(e.random, items...))
	if entries, _ := repeated.(map[string]any); entries["name"] != nil && e.random.OneIn(2) {
		entries["name"] = "second"
	}
	at.set(append(items, repeated))
	return true
}

func (e editor) spoilText(at place) bool {
	value, isText := at.value.(string)
	if isText {
		at.set(testkit.Pick(e.random, strings.ToLower(value), strings.ToUpper(value), value+"s", value+"-2", value+" ", value+"\n",
			value+"_a", value+".a", "-"+value, "/"+value, "../"+value, "0"+value, "*", "7", strings.Repeat("a", 64)))
	}
	return isText
}

// addBadKey takes the maps that hold only text, as those with free keys do.
func (e editor) addBadKey(at place) bool {
	entries, _ := at.value.(map[string]any)
	for _, value := range entries {
		if _, isText := value.(string); !isText {
			return false
		}
	}
	if len(entries) > 0 {
		entries[testkit.Pick(e.random, "with space", "a/b/c", "Example.com/a", "extra", strings.Repeat("k", 64))] = "1"
	}
	return len(entries) > 0
}

func (e editor) changeNumber(at place) bool {
	value, isNumber := at.value.(int64)
	if isNumber {
		at.set(testkit.Pick(e.random, -1, 0, 1, value+1, value-1, 101, 30010, 65536, 1<<31-1, 1<<31, 1<<40))
	}
	return isNumber
}

func (e editor) changeQuantity(at place) bool {
	value, _ := at.value.(string)
	if _, err := resource.ParseQuantity(strings.TrimSuffix(value, "%")); err != nil {
		return false
	}
	at.set(testkit.Pick[any](e.random, "1GB", "1 Gi", "1gi", "-1", "0", "0.5", "1m", "1024Mi", "900Gi", "150%", "0%", 0.5, int64(2)))
	return true
}

func (editor) flip(at place) bool {
	value, isFlag := at.value.(bool)
	if isFlag {
		at.set(!value)
	}
	return isFlag
}

// borrowValue takes what another seed has in such a field, which is how most immutable fields get changed.
func (e editor) borrowValue(at place) bool {
	others := slices.DeleteFunc(slices.Clone(e.seen[at.path.Parent().LastKey()][at.path.LastKey()]), func(other any) bool {
		return fmt.Sprint(other) == fmt.Sprint(at.value)
	})
	if at.entries() == nil || len(others) == 0 {
		return false
	}
	at.set(testkit.Pick(e.random, others...))
	return true
}

func (e editor) addField(at place, known vocabulary) bool {
	entries, isMap := at.value.(map[string]any)
	fields := known[at.path.LastKey()]
	if !isMap || len(fields) == 0 {
		return false
	}
	key := testkit.Pick(e.random, slices.Sorted(maps.Keys(fields))...)
	entries[key] = runtime.DeepCopyJSONValue(testkit.Pick(e.random, fields[key]...))
	return true
}
