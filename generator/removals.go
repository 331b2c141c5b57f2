package generator

import (
	"bytes"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/markers/options"
)

// warnOfRemovals names the annotations, and the entries of them, that a file has and is about to lose.
func (r *run) warnOfRemovals(name string, old, updated []byte) {
	kept := annotationsIn(name, updated)
	before := annotationsIn(name, old)
	for _, crdName := range slices.Sorted(maps.Keys(before)) {
		for _, key := range slices.Sorted(maps.Keys(before[crdName])) {
			if lost := lostFrom(key, before[crdName], kept[crdName]); lost != "" {
				r.Warnings.Add(token.Position{}, fmt.Sprintf("%s: warning: %s loses %s", name, crdName, lost))
			}
		}
	}
}

// annotationsIn returns those of each CRD of a file, unless it has none of ours.
func annotationsIn(name string, data []byte) map[string]map[string]string {
	if !bytes.Contains(data, []byte("options.cozystack.io/")) {
		return nil
	}
	file, err := manifest.NewFile(name, data)
	if err != nil {
		return nil
	}
	objects, _ := file.Objects() // What does not parse gave a form no dropdowns.
	byName := map[string]map[string]string{}
	for _, object := range objects {
		if object.IsCRD() {
			byName[object.Name()] = object.Annotations()
		}
	}
	return byName
}

// lostFrom says what of one annotation is gone and why, or is "".
func lostFrom(key string, before, after map[string]string) string {
	had, _ := options.Parse(map[string]string{key: before[key]}) // What is malformed gave no dropdown.
	has, _ := options.Parse(after)
	var unmarked []string
	for _, field := range had {
		if !slices.ContainsFunc(has, func(other options.Field) bool { return slices.Equal(other.Path, field.Path) }) {
			unmarked = append(unmarked, field.Path.String())
		}
	}
	switch _, isKept := after[key]; {
	case len(unmarked) > 0:
		return fmt.Sprintf("the dropdown of %s from the annotation %s, because no marker gives it", strings.Join(unmarked, ", "), key)
	case len(had) > 0 && !isKept:
		return fmt.Sprintf("the annotation %s, because options:format does not name its form", key)
	}
	return ""
}
