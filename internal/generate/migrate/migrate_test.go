package migrate_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/generate/migrate"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/testkit"
	"github.com/cozystack/crdgate/markers/options"
)

func TestGraftAfterMigrateGivesTheOriginalSchema(t *testing.T) {
	testkit.Seeds(t, 300, func(t *testing.T, r *testkit.Random) {
		spec := r.Schema(4)
		keys := 0
		testkit.EachSchema(spec, func(node map[string]any) {
			if node["type"] == "string" && !r.OneIn(3) {
				node[options.SchemaKey] = map[string]any{"source": testkit.Pick(r, "plan", "a.b", "123", "no")}
				keys++
			}
		})
		original := testkit.CRD(spec)
		indented := func(value any) ([]byte, error) { return json.MarshalIndent(value, "", "\t") }
		text, err := testkit.Pick(r, yaml.Marshal, json.Marshal, indented)(original)
		require.NoError(t, err)

		edited, moves, err := migrate.File("f", text, options.FormatFields)
		require.NoError(t, err, "%s", text)
		assert.Len(t, moves, keys)
		assert.NotContains(t, string(edited), options.SchemaKey)
		crd, err := decode.Defaulted(testkit.Object(t, string(edited)))
		require.NoError(t, err)
		grafted, err := options.Graft(crd)
		require.NoError(t, err)
		schema, _ := manifest.SchemaPath(0).Get(original)
		want, _ := json.Marshal(schema)
		got, _ := json.Marshal(grafted)
		assert.JSONEq(t, string(want), string(got))
	})
}

func withSpec(properties string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: w
spec:
  versions:
  - name: v1
    storage: true
    schema: {openAPIV3Schema: {properties: {spec: {properties: {` +
		strings.ReplaceAll(properties, "KEY", options.SchemaKey) + "}}}}}\n"
}

func TestRefusesWhatAnAnnotationCannotHold(t *testing.T) {
	otherVersion := "  - name: v2\n    schema: {openAPIV3Schema: {properties: {spec: {properties: " +
		"{b: {type: string, x-cozystack-options: {source: x}}}}}}}\n"
	for text, want := range map[string]string{
		withSpec("a: {type: string, KEY: {source: x, filter: y}}"):                      "only {source: NAME}",
		withSpec("a: {type: string, KEY: {source: X}}"):                                 "not a DNS subdomain",
		withSpec("a: {type: integer, KEY: {source: x}}"):                                "names only strings",
		withSpec("a: {type: array, items: {type: string}, KEY: {source: x}}"):           "names only strings",
		withSpec("a: {type: array, items: {type: string, KEY: {source: x}}}"):           "source format cannot hold",
		withSpec("a: {type: string, anyOf: [{KEY: {source: x}}]}"):                      `through "anyOf"`,
		withSpec("a: {type: string, KEY: {source: x}}") + otherVersion:                  "only outside the storage version",
		withSpec("a: {type: string, KEY: {source: x}, KEY: {source: z}}"):               "cannot be edited safely",
		withSpec("a: {type: object, propertes: {b: {type: string, KEY: {source: x}}}}"): `through "propertes"`,
	} {
		_, _, err := migrate.File("f", []byte(text), options.FormatSource)
		assert.ErrorContains(t, err, want)
	}
}

func TestLeavesDataAlone(t *testing.T) {
	text := withSpec("KEY: {type: object, default: {KEY: {source: x}}}")
	edited, moves, err := migrate.File("f", []byte(text), options.FormatFields)
	require.NoError(t, err)
	assert.Empty(t, moves)
	assert.Equal(t, text, string(edited))
}

func TestAnchoredKeyMovesForEachUse(t *testing.T) {
	edited, _, err := migrate.File("f", []byte(withSpec("a: &s {type: string, KEY: {source: x}}, b: *s")), options.FormatFields)
	require.NoError(t, err)
	assert.Contains(t, string(edited), "options.cozystack.io/fields: spec.a:x,spec.b:x\n")
	assert.Contains(t, string(edited), "a: &s {type: string}, b: *s")
}
