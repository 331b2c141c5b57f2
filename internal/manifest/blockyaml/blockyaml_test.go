package blockyaml_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	yamlv3 "go.yaml.in/yaml/v3"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/manifest/blockyaml"
	"github.com/cozystack/crdgate/internal/testkit"
)

// agrees checks the package's one promise, and reports whether the text was accepted.
func agrees(t *testing.T, text string) bool {
	t.Helper()
	fast, accepted := blockyaml.Decode(text)
	if accepted {
		var library map[string]any
		require.NoError(t, utilyaml.Unmarshal([]byte(text), &library), "%q", text)
		require.Equal(t, library, fast, "%q", text)
	}
	return accepted
}

var samples = []string{
	"a: 1\nb: -2.50\nc: yes\nd: ~\ne:\nf: 010\ng: 2020-01-01\nh: 1_000\n",
	"a:\n- x\n- b: 1\n  c:\n  - 2\n-\n  d: {}\ne: []\nf: [x, 'y', 3] # c\n",
	"a: one\n  two\n\n  three # c\nb:\n  below\n  more\n",
	"a: 'it''s\n  on\n\n  lines'\n\"b c\": \"x\\ny\\\n  \\ z \\\"q\\\"\"\n",
	"a: |\n  one\n    two\n\n  # three\n\nb: >-\n  one\n  two\n\n   deep\n  four\n# c\nc: |-\n  x\n",
	"# head\n\na:   # c\n    b:  x:y\n    $ref: http://x/#y\n  # c\nz: é",
}

func TestAcceptsWhatGeneratorsWrite(t *testing.T) {
	for _, text := range samples {
		assert.True(t, agrees(t, text), text)
	}
	for _, path := range testkit.Glob(t, "testdata/example/crds/*") {
		assert.True(t, agrees(t, strings.TrimPrefix(testkit.Read(t, path), "---\n")), path)
	}
}

func TestDeclinesWhatNeedsAFinding(t *testing.T) {
	texts := []string{
		"a: 1\na: 1\n", "y: 1\n", "1.0: a\n", "a: &x 1\n", "<<: {}\n", "a: 1\n...\nb: 2\n", "a: \ufffd\n", "a: {b: 1, b: 2}\n",
	}
	for _, text := range texts {
		_, accepted := blockyaml.Decode(text)
		assert.False(t, accepted, text)
	}
}

func randomValue(r *testkit.Random, depth int) any {
	switch choice := r.IntN(6); {
	case choice == 0 && depth > 0:
		return []any{randomValue(r, depth-1), randomValue(r, depth-1)}
	case choice == 1 && depth > 0:
		return map[string]any{"a": randomValue(r, depth-1), testkit.Pick(r, "b", "c-d", "e.f"): randomValue(r, depth-1)}
	case choice == 2:
		return testkit.Pick[any](r, nil, true, 0, -7, 1.5, 1e30, uint64(1<<63), []any{}, map[string]any{})
	}
	var text strings.Builder
	for range r.IntN(30) {
		piece := testkit.Pick(r, "word ", "word ", "longer words ", " ", "\n", "\n\n", "'", `"`, ": ", "#", "- ", `\`, "é", "1", "no")
		text.WriteString(piece)
	}
	return text.String()
}

// randomTexts returns what two libraries write for one value, and a sample, each whole and damaged.
func randomTexts(t *testing.T, r *testkit.Random) (texts []string) {
	value := map[string]any{"k": randomValue(r, 3), "l": randomValue(r, 2)}
	byKubernetes, err := yaml.Marshal(value)
	require.NoError(t, err)
	var byV3 bytes.Buffer
	encoder := yamlv3.NewEncoder(&byV3)
	encoder.SetIndent(testkit.Pick(r, 2, 4))
	require.NoError(t, encoder.Encode(value))
	for _, text := range []string{string(byKubernetes), byV3.String(), testkit.Pick(r, samples...)} {
		texts = append(texts, text, r.Damage(text), r.Damage(text))
	}
	return texts
}

func TestSameValuesAsTheLibrary(t *testing.T) {
	accepted := 0
	testkit.Seeds(t, 4000, func(t *testing.T, r *testkit.Random) {
		for _, text := range randomTexts(t, r) {
			if agrees(t, text) {
				accepted++
			}
		}
	})
	assert.Greater(t, accepted, 10000, "the property says little if nearly everything is declined")
}

func FuzzDecode(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agrees(t, text) })
}
