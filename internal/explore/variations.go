package explore

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/flow"
)

// numericTag is a short commit, which may well have only digits.
const numericTag int64 = 4071952

// variations returns the states in which a value that is used has each other form that it may have.
func (v solver) variations(s state, use flow.Use) (ways []state) {
	path := use.Path
	current, _ := valueAt(s.values, path)
	for _, value := range v.enumOf(path) {
		if !compares(flow.Equal, value, current) {
			ways = append(ways, v.choose(s, path, sample{value, offered})...)
		}
	}
	if isOn, isSwitch := current.(bool); isSwitch {
		return v.choose(s, path, sample{!isOn, offered})
	}
	if use.As == flow.Tested {
		return ways
	}
	ways = append(ways, v.choose(s, path, v.awkwardFor(use, current)...)...)
	if !isBlank(current) {
		return ways
	}
	filled := v.choose(s, path, v.samplesFor(path, current)...)
	return slices.Concat(ways, filled, doubled(s, filled))
}

// awkwardFor returns a value that users give and templates forget to quote, and a plain one of its kind. It may return none.
func (v solver) awkwardFor(use flow.Use, current any) []sample {
	path := use.Path
	name := strings.ToLower(path.Name())
	isItem := path[len(path)-1] == flow.Item
	if _, isText := current.(string); !isText && current != nil || use.As != flow.Text {
		return nil
	}
	switch {
	case strings.HasSuffix(name, "tag") && v.isDocumented(path):
		return []sample{{numericTag, awkward}, {fmt.Sprint("v", numericTag), guessed}}
	case isItem && v.isUsedAs(path[:len(path)-1], flow.Mapped) && len(v.children[path.Key()]) == 0,
		name == "value" && slices.Contains(path, flow.Item):
		return []sample{{"8080", awkward}, {word, guessed}}
	}
	return nil
}

// doubled returns a state with a second item in the list or map that the first of some ways fills. Some templates are
// right only for one.
func doubled(s state, ways []state) []state {
	if len(ways) == 0 {
		return nil
	}
	own := slices.Clone(ways[0].choices[len(s.choices):])
	last := &own[len(own)-1]
	first := last.value
	switch second := varied(first).(type) {
	case []any:
		last.value = slices.Concat(first.([]any), second)
	case map[string]any:
		maps.Copy(second, first.(map[string]any))
		last.value = second
	}
	isUnsure := last.origin == guessed && formOf(first) == listForm
	if !strings.Contains(fmt.Sprint(first), word) || reflect.DeepEqual(first, last.value) || isUnsure {
		return nil
	}
	last.isDoubled = true
	last.others = []sample{{first, last.origin}}
	return []state{s.with(own...)}
}

var plainName = regexp.MustCompile(`^[a-z/][\w./-]*$`)

// varied returns a made-up value with other words and numbers.
func varied(value any) any {
	value = manifest.WithTexts(value, strings.NewReplacer(word, word+"2").Replace)
	for _, path := range (manifest.Path{}).Descendants(value) {
		part, _ := path.Get(value)
		if number, isNumber := part.(int64); isNumber {
			path.Set(value, number+1)
		}
		// A name may come from an example.
		if text, _ := part.(string); plainName.MatchString(text) && !strings.Contains(text, word) && path.LastKey() != "apiVersion" {
			path.Set(value, text+"2")
		}
	}
	return value
}
