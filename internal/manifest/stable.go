package manifest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
)

// identifyingKeys are those by which Kubernetes' lists tell their items apart, the most telling first.
var identifyingKeys = []string{"mountPath", "name", "rule", "jsonPath", "containerPort", "port", "key", "host", "path"}

// Stable writes the path with each list item named by what it is, as in .spec.versions[name=v1].served,
// so that it stays the same when items are added or reordered. root is the value that the path starts from.
func (p Path) Stable(root any) string {
	var out strings.Builder
	value := root
	for _, step := range p {
		value, _ = Path{step}.Get(value)
		if step.IsIndex {
			out.WriteString("[" + itemName(value) + "]")
		} else {
			out.WriteString(Path{step}.String())
		}
	}
	return out.String()
}

func itemName(item any) string {
	entries, _ := item.(map[string]any)
	for _, key := range identifyingKeys {
		switch value := entries[key].(type) {
		case string, int64:
			return fmt.Sprintf("%s=%v", key, value)
		}
	}
	text, _ := json.Marshal(item) // A decoded value always encodes.
	digest := sha256.Sum256(text)
	return fmt.Sprintf("%x", digest[:8])
}
