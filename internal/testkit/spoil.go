package testkit

import (
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// Fuzz runs a property on a fixed range of seeds, and on endless others under "go test -fuzz".
func Fuzz(f *testing.F, count uint64, property func(t *testing.T, random *Random)) {
	f.Helper()
	for seed := range count {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) { property(t, NewRandom(seed)) })
}

// Spoil damages a text, or gives one of its values another shape. The latter still parses, and so gets past the reader.
func (r *Random) Spoil(text string) string {
	documents := strings.Split(text, "\n---\n")
	chosen := r.IntN(len(documents))
	var root yaml.Node
	if r.OneIn(4) || yaml.Unmarshal([]byte(documents[chosen]), &root) != nil || len(root.Content) == 0 {
		return r.Damage(text)
	}
	values := valuesOf(root.Content[0])
	replacement := Pick(r, "null", "''", "[]", "{}", "[null]", "[[]]", "[{}]", "{a: null}", "-1", "1.5", "1e30", "true",
		"text", ".", "..", "/", "../..", "a/b/c", "'${a'", "'${a}'", "'{{ .a'", "'*'", "'['")
	var other yaml.Node
	if yaml.Unmarshal([]byte(replacement), &other) != nil {
		panic("not YAML: " + replacement)
	}
	*Pick(r, values...) = *other.Content[0]
	spoilt, err := yaml.Marshal(&root)
	if err != nil {
		return r.Damage(text)
	}
	documents[chosen] = string(spoilt)
	return strings.Join(documents, "\n---\n")
}

// valuesOf returns a node and all beneath it, except the keys of maps.
func valuesOf(node *yaml.Node) []*yaml.Node {
	values := []*yaml.Node{node}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			values = slices.Concat(values, valuesOf(child))
		}
	}
	return values
}
