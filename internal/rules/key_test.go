package rules_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

// keysOf returns the keys of a CRD's findings, and fails if two are the same.
func keysOf(t *testing.T, name, text string) []finding.Key {
	t.Helper()
	file, err := manifest.NewFile(name, []byte(text))
	require.NoError(t, err)
	objects, _ := file.Objects()
	require.Len(t, objects, 1)
	_, findings := rules.CRD(objects[0], rules.Options{Version: 34})
	var keys []finding.Key
	for _, found := range finding.Sorted(findings) {
		assert.NotContains(t, keys, found.Key(), name)
		keys = append(keys, found.Key())
	}
	return keys
}

var firstVersion = regexp.MustCompile(`(?m)^  versions:.*\n( *)- `)

func TestKeysOutliveEdits(t *testing.T) {
	const version = "{name: v0, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}"
	for _, path := range testkit.Glob(t, "testdata/crds/*.yaml") {
		text := testkit.Read(t, path)
		keys := keysOf(t, path, text)
		assert.ElementsMatch(t, keys, keysOf(t, "renamed.yaml", text), "%s, renamed", path)
		assert.ElementsMatch(t, keys, keysOf(t, path, "# one\n# two\n"+text), "%s, with comments", path)
		// A version without selectable fields mends the mistake of versions that all have the same ones.
		if !strings.Contains(text, "\n  versions:") || strings.HasSuffix(path, "selectable-two-schemas.yaml") {
			continue
		}
		inserted := firstVersion.ReplaceAllString(text, "${0}"+version+"\n${1}- ")
		require.NotEqual(t, text, inserted, path)
		assert.ElementsMatch(t, keys, keysOf(t, path, inserted), "%s, with another version", path)
	}
}

func TestMistakesAtOneFieldHaveTheirOwnKeys(t *testing.T) {
	annotated := func(fields string) string {
		return "metadata:\n  annotations: {options.cozystack.io/fields: '" + fields + "'}\n"
	}
	for name, metadata := range map[string]string{
		"malformed entries": annotated("a,b"),
		"unresolved paths":  annotated("spec.a:x,spec.b:x"),
		"a key three times": "metadata:\n  labels: {a: b, a: c, a: d}\n",
	} {
		text := strings.Replace(sample(t, "ok-oneof-required"), "metadata:\n", metadata, 1)
		assert.Len(t, keysOf(t, name, text), 2, name)
	}
}
