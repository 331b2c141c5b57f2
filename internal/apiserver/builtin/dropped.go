package builtin

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// droppedFields returns the paths of the written fields that defaulting or the strategy removed.
func droppedFields(written, merged, stored map[string]any) []string {
	content := maps.Clone(written)
	// These are the server's to set, and Outcome.IgnoresStatus speaks for the status.
	delete(content, "metadata")
	delete(content, "status")
	// A Secret stores this as its data.
	delete(content, "stringData")
	return dropped(nil, content, merged, stored)
}

func dropped(path *field.Path, written, merged, stored any) []string {
	if written == nil || merged == nil && isBlank(written) {
		return nil
	}
	if stored == nil {
		return []string{path.String()}
	}
	var paths []string
	switch written := written.(type) {
	case map[string]any:
		mergedEntries, _ := merged.(map[string]any)
		storedEntries, _ := stored.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(written)) {
			paths = append(paths, dropped(childPath(path, key), written[key], mergedEntries[key], storedEntries[key])...)
		}
	case []any:
		mergedItems, _ := merged.([]any)
		storedItems, _ := stored.([]any)
		// Admission adds this to a new Pod.
		if isToken := func(item any) bool { return entry(item, "name") == tokenVolume }; !slices.ContainsFunc(mergedItems, isToken) {
			storedItems = slices.DeleteFunc(slices.Clone(storedItems), isToken)
		}
		if len(mergedItems) != len(storedItems) {
			return nil
		}
		for i, item := range written {
			at := i
			if len(mergedItems) != len(written) {
				at = slices.IndexFunc(mergedItems, func(candidate any) bool { return sameName(item, candidate) })
			}
			if at >= 0 {
				paths = append(paths, dropped(path.Index(i), item, mergedItems[at], storedItems[at])...)
			}
		}
	}
	return paths
}

// isBlank reports whether a value says no more than its absence. A typed object leaves such values out.
func isBlank(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case map[string]any:
		for _, entry := range value {
			if !isBlank(entry) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	default:
		return reflect.ValueOf(value).IsZero()
	}
}

// sameName finds a written item in a list to which other managers have added.
func sameName(a, b any) bool {
	name, isNamed := entry(a, "name").(string)
	return isNamed && entry(b, "name") == name
}
