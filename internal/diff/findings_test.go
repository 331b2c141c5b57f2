package diff_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden file")

const goldenFile = "testdata/findings.golden"

func (e edit) findings() []finding.Finding {
	return finding.Sorted(diff.CRD(e.old, e.updated, options))
}

func TestOutcomesAndWording(t *testing.T) {
	var got strings.Builder
	describe := func(e edit, findings []finding.Finding) {
		for i, f := range findings {
			if i == 0 {
				fmt.Fprintf(&got, "# %s\n", e.name)
			}
			fmt.Fprintf(&got, "%s: %s\n  hint: %s\n", f.Rule, f.Message, f.Hint)
		}
	}
	for _, e := range slices.Concat(fieldEdits(t), crdEdits(t), storageEdits(t), dropdownEdits(t)) {
		findings := e.findings()
		assert.Equal(t, e.want, outcome(findings), e.name)
		describe(e, findings)
	}
	for _, e := range sampleEdits(t) {
		describe(e, e.findings())
	}
	if *update {
		require.NoError(t, os.WriteFile(goldenFile, []byte(got.String()), 0o644))
	}
	assert.Equal(t, testkit.Read(t, goldenFile), got.String())
}

// rearranged returns a CRD in another file, on other lines, with its sets reversed and another version first.
func rearranged(t *testing.T, crd *manifest.Object) *manifest.Object {
	value := runtime.DeepCopyJSON(crd.Value)
	spec := value["spec"].(map[string]any)
	versions := spec["versions"].([]any)
	for _, version := range versions {
		schema, _ := manifest.Keys("schema", "openAPIV3Schema").Get(version)
		testkit.EachSchema(schema.(map[string]any), func(node map[string]any) {
			for _, keyword := range []string{"required", "enum", "allOf", "oneOf", "x-kubernetes-validations"} {
				list, _ := node[keyword].([]any)
				slices.Reverse(list)
			}
		})
	}
	inserted := testkit.Object(t, "{name: v9, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}")
	spec["versions"] = slices.Insert(versions, 0, any(inserted.Value))
	file, err := manifest.NewFile("renamed.yaml", []byte("# Moved.\n"+object(t, value).Document.Text))
	require.NoError(t, err)
	objects, _ := file.Objects()
	require.Len(t, objects, 1)
	return objects[0]
}

func keysOf(findings []finding.Finding) (keys []finding.Key) {
	for _, f := range findings {
		keys = append(keys, f.Key())
	}
	return keys
}

// The messages stand as the judge of what is the same change.
func TestKeysAreStableAndTellChangesApart(t *testing.T) {
	messages := map[finding.Key]string{}
	for _, e := range slices.Concat(fieldEdits(t), crdEdits(t), storageEdits(t), dropdownEdits(t), sampleEdits(t)) {
		findings := e.findings()
		if len(findings) == 0 {
			continue
		}
		moved := edit{old: rearranged(t, e.old), updated: rearranged(t, e.updated)}
		assert.ElementsMatch(t, keysOf(findings), keysOf(moved.findings()), e.name)
		for _, f := range findings {
			if rule, _ := rules.Named(f.Rule); rule.Command != "diff" {
				continue // Package rules answers for its own keys.
			}
			if earlier, seen := messages[f.Key()]; seen {
				assert.Equal(t, earlier, f.Message, "two changes share the key %+v", f.Key())
			}
			messages[f.Key()] = f.Message
		}
	}
	assert.Greater(t, len(messages), 60)
}

func TestOnlyNewMistakesAreReported(t *testing.T) {
	crd := func(properties string) *manifest.Object {
		return object(t, testkit.CRD(testkit.Object(t, "{type: object, properties: {"+properties+"}}").Value))
	}
	old := crd("port1: {type: integer, default: a}")
	assert.Empty(t, diff.CRD(old, rearranged(t, old), options))

	// The two paths differ only in a digit.
	findings := diff.CRD(old, crd("port0: {type: integer, default: a}, port1: {type: integer, default: a}"), options)
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Path, "port0")
}
