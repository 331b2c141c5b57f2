package ignored

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/suggest"
)

var targets = []ctmarkers.TargetType{ctmarkers.DescribesField, ctmarkers.DescribesType, ctmarkers.DescribesPackage}

// markerNames leaves out those of Kubernetes' own generators, which have many more that look alike.
var markerNames = sync.OnceValue(func() (names []string) {
	for _, definition := range gotypes.AllMarkers().AllDefinitions() {
		if !strings.HasPrefix(definition.Name, "k8s:") {
			names = append(names, definition.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
})

func isMarker(text string) bool {
	return slices.ContainsFunc(targets, func(target ctmarkers.TargetType) bool {
		_, parses := parse(gotypes.AllMarkers(), text, target)
		return parses
	})
}

// spellings returns the well-formed markers that a text may be meant as, the likeliest first.
func spellings(text string) []string {
	if strings.HasPrefix(text, "+k8s:") {
		return nil
	}
	if isMarker(text) {
		return []string{text}
	}
	type spelling struct {
		text     string
		distance int
	}
	var found []spelling
	for _, end := range nameEnds(text) {
		written := strings.TrimSpace(text[1:end])
		arguments := strings.TrimLeft(text[end:], ":= ")
		for _, name := range markerNames() {
			distance, isNear := distanceTo(written, name)
			if !isNear {
				continue
			}
			forms := formsOf(name, arguments)
			if index := slices.IndexFunc(forms, func(form string) bool { return isMarkerNamed(form, name) }); index >= 0 {
				found = append(found, spelling{forms[index], distance})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b spelling) int { return cmp.Compare(a.distance, b.distance) })
	var texts []string
	for _, each := range found {
		texts = append(texts, each.text)
	}
	return texts
}

// isMarkerNamed is needed because the registry takes the last part of a name for an argument, if it knows no such name.
func isMarkerNamed(text, name string) bool {
	return slices.ContainsFunc(targets, func(target ctmarkers.TargetType) bool {
		marker, parses := parse(gotypes.AllMarkers(), text, target)
		return parses && marker.definition.Name == name
	})
}

// nameEnds lists where a marker's name may end: at any colon, space or equals sign up to the first of those two.
func nameEnds(text string) (ends []int) {
	for i, r := range text {
		if r == ':' || r == ' ' || r == '=' {
			ends = append(ends, i)
		}
		if r == ' ' || r == '=' {
			return ends
		}
	}
	return append(ends, len(strings.TrimRight(text, ".,;")))
}

// formsOf lists the ways to give a marker some arguments.
func formsOf(name, arguments string) []string {
	switch arguments {
	case "":
		return []string{"+" + name}
	case "true":
		return []string{"+" + name + "=true", "+" + name}
	}
	return []string{
		"+" + name + ":" + arguments,
		"+" + name + "=" + arguments,
		"+" + name + ":" + strings.Replace(arguments, ":", "=", 1),
	}
}

// How far a name is from the one that is meant. Smaller slips count by their edits.
const (
	otherPrefix = 4
	abbreviated = 8
)

// distanceTo compares a name as it is written with a known one.
func distanceTo(written, name string) (distance int, isNear bool) {
	have := strings.Split(strings.ToLower(written), ":")
	want := strings.Split(strings.ToLower(name), ":")
	if len(have) == len(want) {
		if distance, isNear := sumOfSlips(have, want); isNear {
			return distance, true
		}
	}
	// Without this sign, a name may well be another tool's.
	_, isKubebuilder := slip(have[0], "kubebuilder")
	if len(have) == 1 || !isKubebuilder && have[0] != "validation" {
		return 0, false
	}
	have, want = withoutPrefixes(have), withoutPrefixes(want)
	if len(have) != len(want) || len(have) == 0 {
		return 0, false
	}
	// +default takes JSON, where +kubebuilder:default takes what people write.
	if !strings.Contains(name, ":") {
		distance++
	}
	if slips, isNear := sumOfSlips(have, want); isNear {
		return otherPrefix + distance + slips, true
	}
	last := len(have) - 1
	isShortened := len(have[last]) >= len("min") && strings.HasPrefix(want[last], have[last])
	return abbreviated + len(want[last]), isShortened && slices.Equal(have[:last], want[:last])
}

// withoutPrefixes drops the parts of a name that only say what sort of marker it is.
func withoutPrefixes(parts []string) []string {
	return slices.DeleteFunc(slices.Clone(parts), func(part string) bool {
		return slices.ContainsFunc([]string{"kubebuilder", "validation", "pruning"}, func(prefix string) bool {
			_, isNear := slip(part, prefix)
			return isNear
		})
	})
}

func sumOfSlips(have, want []string) (sum int, isNear bool) {
	for i := range have {
		edits, isNear := slip(have[i], want[i])
		if !isNear {
			return 0, false
		}
		sum += edits
	}
	return sum, true
}

// slip allows one edit in a word, and two in a long one. It never takes "min" for "max".
func slip(written, meant string) (edits int, isNear bool) {
	const longWord = 9
	allowed := 1
	if len(meant) >= longWord {
		allowed = 2
	}
	if max(len(written)-len(meant), len(meant)-len(written)) > allowed {
		return 0, false
	}
	edits = suggest.Distance(written, meant)
	isOpposite := strings.Contains(written, "min") && strings.Contains(meant, "max") ||
		strings.Contains(written, "max") && strings.Contains(meant, "min")
	return edits, edits <= allowed && !isOpposite
}
