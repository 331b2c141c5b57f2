package explore

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/render/helm/flow"
)

// word is in all made-up text, so that a complaint about that is known for one.
const word = "sample"

// form is the kind of a value.
type form int

const (
	anyForm form = iota
	switchForm
	scalarForm
	listForm
	mapForm
)

func formOf(value any) form {
	switch value.(type) {
	case nil:
		return anyForm
	case bool:
		return switchForm
	case []any:
		return listForm
	case map[string]any:
		return mapForm
	}
	return scalarForm
}

var schemaForms = map[string]form{
	"boolean": switchForm, "string": scalarForm, "integer": scalarForm, "number": scalarForm, "array": listForm, "object": mapForm,
}

// samplesFor returns what may fill an empty value, the likeliest first.
func (k *knowledge) samplesFor(path flow.Path, current any) (samples []sample) {
	const mostSamples = 5
	stated := cmp.Or(formOf(current), schemaForms[fmt.Sprint(k.schemas[path.Key()]["type"])])
	if stated == switchForm {
		return []sample{{true, offered}}
	}
	if strings.HasSuffix(strings.ToLower(path.Name()), "nameoverride") && stated != mapForm {
		return []sample{{"renamed", offered}} // Any name must do.
	}
	if index := slices.IndexFunc(k.enumOf(path), isTrue); index >= 0 {
		return []sample{{k.enumOf(path)[index], offered}}
	}
	add := func(origin origin, values ...any) {
		for _, value := range values {
			isNew := !slices.ContainsFunc(samples, func(known sample) bool { return reflect.DeepEqual(known.value, value) })
			if isTrue(value) && isNew && (stated == anyForm || formOf(value) == stated) {
				samples = append(samples, sample{value, origin})
			}
		}
	}
	made, known := k.build(path, stated), k.wellKnown(path, stated)
	isTakenWhole := k.isUsedAs(path, flow.Dumped) || k.isUsedAs(path.Child(flow.Item), flow.Dumped)
	switch example := k.exampleOf(path); {
	case k.hasParts(path) && (!isTakenWhole || known == nil):
		// What the templates read of it says more than its name does.
		add(built, made)
		add(guessed, k.presetOf(path), example)
		if reflect.DeepEqual(made, []any{word}) {
			add(guessed, []any{word + ": " + word})
		}
	case known != nil && stated == scalarForm:
		text, _ := yaml.Marshal(known) // It has been decoded from YAML.
		add(guessed, string(text), example, made)
	case known != nil && (stated == anyForm || stated == formOf(known)):
		add(typical, known)
		add(guessed, k.presetOf(path), example)
	case formOf(made) == scalarForm && made != word, made == true:
		add(guessed, made, k.presetOf(path), example, word)
	default:
		add(guessed, k.presetOf(path), example, made)
		add(guessed, k.shapeless(path, cmp.Or(stated, formOf(made)))...)
	}
	// Many a chart has {} where it wants a list, and the reverse.
	if stated == listForm || stated == mapForm {
		stated = anyForm
		add(guessed, k.exampleOf(path), known)
	}
	return samples[:min(len(samples), mostSamples)]
}

func (k *knowledge) presetOf(path flow.Path) any {
	for _, preset := range k.presets {
		if value, _ := valueAt(preset, path); isTrue(value) {
			return value
		}
	}
	return nil
}

func (k *knowledge) hasParts(path flow.Path) bool {
	return len(k.children[path.Key()]) > 0
}

func (k *knowledge) isUsedAs(path flow.Path, role flow.Role) bool {
	return slices.ContainsFunc(k.uses[path.Key()], func(use flow.Use) bool { return use.As == role })
}

// shapeless returns further things to try for a value that the templates take whole.
func (k *knowledge) shapeless(path flow.Path, likely form) []any {
	named, texts := map[string]any{"name": word}, []any{word}
	switch {
	case likely == listForm:
		return []any{texts, []any{named}}
	case likely == mapForm && k.isUsedAs(path, flow.Dumped):
		return []any{map[string]any{word: named}, texts}
	case likely == scalarForm:
		return []any{word, int64(1), word + ": " + word}
	}
	return nil
}

// build returns a value with the parts that the templates read, and that the schema requires.
func (k *knowledge) build(path flow.Path, stated form) any {
	switch cmp.Or(stated, k.usedForm(path)) {
	case switchForm:
		return true
	case listForm:
		return []any{k.part(path.Child(flow.Item))}
	case mapForm:
		return k.builtMap(path)
	default:
		return k.scalarFor(path)
	}
}

func (k *knowledge) usedForm(path flow.Path) form {
	switch {
	case k.isUsedAs(path, flow.Listed):
		return listForm
	case k.isUsedAs(path, flow.Mapped) || k.hasParts(path):
		return mapForm
	case k.isUsedAs(path, flow.Text) || k.isUsedAs(path, flow.Number):
		return scalarForm
	case k.isUsedAs(path, flow.Dumped) || len(k.uses[path.Key()]) == 0 && formOf(k.exampleOf(path)) == anyForm:
		return cmp.Or(formOf(k.exampleOf(path)), mapForm)
	}
	return cmp.Or(formOf(k.exampleOf(path)), switchForm)
}

func (k *knowledge) builtMap(path flow.Path) map[string]any {
	entries := map[string]any{}
	required, _ := k.schemas[path.Key()]["required"].([]any)
	for _, name := range required {
		entries[fmt.Sprint(name)] = k.part(path.Child(fmt.Sprint(name)))
	}
	children := k.children[path.Key()]
	for _, name := range children {
		if name == flow.Item {
			entries[word] = k.part(path.Child(name))
		} else if k.isNeeded(path.Child(name)) {
			entries[name] = k.part(path.Child(name))
		}
	}
	switch {
	case len(entries) > 0:
		return entries
	case len(children) > 0:
		return map[string]any{children[0]: k.part(path.Child(children[0]))}
	}
	return map[string]any{word: word}
}

// isNeeded reports whether the templates take a part to be there.
func (k *knowledge) isNeeded(path flow.Path) bool {
	return !k.isUsedAs(path, flow.Tested) && (len(k.uses[path.Key()]) > 0 || k.hasParts(path))
}

func (k *knowledge) part(path flow.Path) any {
	if len(k.uses[path.Key()]) == 0 && !k.hasParts(path) && k.schemas[path.Key()] == nil {
		return word
	}
	if samples := k.samplesFor(path, nil); len(samples) > 0 {
		return samples[0].value
	}
	return word
}

// namesOf returns the names that say what a value is: its own, and the keys that the templates write it under.
func (k *knowledge) namesOf(path flow.Path, roles ...flow.Role) (names []string) {
	for _, use := range k.uses[path.Key()] {
		if slices.Contains(roles, use.As) && use.Key != "" {
			names = append(names, use.Key)
		}
	}
	return append([]string{path.Name()}, names...)
}

func (k *knowledge) wellKnown(path flow.Path, stated form) any {
	roles := []flow.Role{flow.Dumped}
	if stated == listForm || stated == mapForm {
		roles = append(roles, flow.Text)
	}
	isItem := path[len(path)-1] == flow.Item
	if isItem && k.isUsedAs(path[:len(path)-1], flow.Mapped) {
		return nil // What is known under its name is a list.
	}
	for _, name := range k.namesOf(path, roles...) {
		value := lookUp(wellKnownStructures(), name)
		if items, isList := value.([]any); isList && isItem {
			return items[0]
		} else if value != nil && !isItem {
			return value
		}
	}
	return nil
}

func (k *knowledge) scalarFor(path flow.Path) any {
	kind := k.schemas[path.Key()]["type"]
	for _, name := range k.namesOf(path, flow.Text) {
		value := lookUp(wellKnownScalars(), name)
		if _, isText := value.(string); value != nil && (kind == nil || isText == (kind == "string")) {
			return value
		}
	}
	if kind == "integer" || kind == "number" || k.isUsedAs(path, flow.Number) {
		return int64(1)
	}
	return word
}
