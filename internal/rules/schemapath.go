package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
)

// keywordSteps returns the indexes of the steps of a path that are schema keywords, up to the first whose value is data.
func keywordSteps(path manifest.Path) (steps []int) {
	if len(path) < len(manifest.SchemaPath(0)) || path[3].Key != "schema" {
		return nil
	}
	for i := len(manifest.SchemaPath(0)); i < len(path); i++ {
		steps = append(steps, i)
		switch path[i].Key {
		case "properties", "allOf", "anyOf", "oneOf":
			i++
		case "items", "additionalProperties", "not":
		default:
			return steps
		}
	}
	return steps
}

func schemaKeyword(path manifest.Path) string {
	if steps := keywordSteps(path); len(steps) > 0 {
		return path[steps[len(steps)-1]].Key
	}
	return ""
}

func inDefault(path manifest.Path) bool {
	steps := keywordSteps(path)
	return schemaKeyword(path) == "default" && steps[len(steps)-1] < len(path)-1
}

func branchOwner(path manifest.Path) (manifest.Path, bool) {
	for _, i := range keywordSteps(path) {
		if slices.Contains([]string{"allOf", "anyOf", "oneOf", "not"}, path[i].Key) {
			return slices.Clip(path[:i]), true
		}
	}
	return nil, false
}

// subjectOf shortens a path in a schema to its last keyword, so that an anchor's uses read alike.
func subjectOf(path manifest.Path) string {
	if steps := keywordSteps(path); len(steps) > 0 {
		path = path[steps[len(steps)-1]:]
	}
	return dotted(path)
}

// fieldOf names the field of a custom resource that a path in a schema is about, as in .spec.ports[*].name.
func fieldOf(path manifest.Path) string {
	var field strings.Builder
	for _, i := range keywordSteps(path) {
		switch keyword := path[i].Key; {
		case keyword == "properties" && i+1 < len(path):
			field.WriteString(path[i+1 : i+2].String())
		case keyword == "items":
			field.WriteString("[*]")
		case keyword == "additionalProperties":
			field.WriteString(".*")
		}
	}
	return cmp.Or(field.String(), "the whole object")
}

func dotted(path manifest.Path) string {
	return cmp.Or(strings.TrimPrefix(path.String(), "."), "the object")
}
