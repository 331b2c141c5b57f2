package manifest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// identifyingKeys are those by which Kubernetes' lists tell their items apart, the most telling first.
var identifyingKeys = []string{"mountPath", "name", "rule", "jsonPath", "containerPort", "port", "key", "host", "path"}

// Stable writes the path with each list item named by what it is, as in .spec.versions[name=v1].served,
// so that it stays the same when items are added or reordered. root is the value that the path starts from.
func (p Path) Stable(root any) string {
	var out strings.Builder
	value := root
	secret := p.InSecretData(root)
	for i, step := range p {
		value, _ = Path{step}.Get(value)
		switch {
		case !step.IsIndex:
			out.WriteString(Path{step}.String())
		case secret:
			out.WriteString("[]")
		default:
			out.WriteString("[" + itemName(value, p[i+1:]) + "]")
		}
	}
	return out.String()
}

// IdentifyingKey returns the key that tells apart the items of each of some lists, or "" if there is none.
func IdentifyingKey(lists ...[]any) string {
	for _, key := range identifyingKeys {
		if !slices.ContainsFunc(lists, func(items []any) bool { return !areDistinctBy(items, key) }) {
			return key
		}
	}
	return ""
}

func areDistinctBy(items []any, key string) bool {
	names := map[string]bool{}
	for _, item := range items {
		entries, _ := item.(map[string]any)
		if isScalar(entries[key]) {
			names[fmt.Sprint(entries[key])] = true
		}
	}
	return len(names) == len(items)
}

// itemName names an item by its identifying key or, if it has none, by a digest of its content.
// rest is how the path goes on from the item.
func itemName(item any, rest Path) string {
	entries, _ := item.(map[string]any)
	for _, key := range identifyingKeys {
		switch value := entries[key].(type) {
		case string, int64:
			return fmt.Sprintf("%s=%v", key, value)
		}
	}
	text, _ := json.Marshal(withoutNextList(item, rest)) // A decoded value always encodes.
	digest := sha256.Sum256(text)
	return fmt.Sprintf("%x", digest[:8])
}

// withoutNextList leaves out the first list that a path enters, so that adding to that list does not rename what holds it.
func withoutNextList(value any, path Path) any {
	if !slices.ContainsFunc(path, func(step Step) bool { return step.IsIndex }) {
		return value
	}
	entries, isMap := value.(map[string]any)
	if !isMap {
		return nil
	}
	entries = maps.Clone(entries)
	entries[path[0].Key] = withoutNextList(entries[path[0].Key], path[1:])
	return entries
}
