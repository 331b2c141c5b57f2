package kustomize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func substituted(t *testing.T, data string, values map[string]string, isOpen bool) Output {
	t.Helper()
	request := requestFor(t, testkit.Files{"app/a.yaml": configMap + "data:\n" + data}, "  postBuild: {substitute: {a-b: hunter2}}")
	request.Variables = Variables{Values: values, IsOpen: isOpen}
	request.Strict = true
	return Build(t.Context(), request)
}

func TestSubstitution(t *testing.T) {
	output := substituted(t, "  a: \"${a}\"\n  b: ${b:=c}\n  c: $${c}\n  d: ${d}", map[string]string{"a": "12"}, true)
	require.Empty(t, output.Findings)
	assert.Equal(t, map[string]any{"a": int64(12), "b": "c", "c": "${c}", "d": manifest.StandIn}, output.Objects[0].Value["data"])
}

func TestSubstitutionFindings(t *testing.T) {
	set := map[string]string{"a": "hunter2: ["}
	for _, test := range []struct {
		data   string
		values map[string]string
		want   []string
	}{
		{"  a: ${x}\n  b: |\n    text\n    ${y}", set, []string{"app/a.yaml:5 error x", "app/a.yaml:8 error y"}},
		{"  a: ${x:=y}", nil, []string{"app/a.yaml:5 warning x"}},
		{"  a: ${", set, []string{"app/a.yaml:5 error syntax"}},
		{"  a: ${b:=c}\n  b: ${a}", set, []string{"app/a.yaml:6 error yaml"}},
		{"  a: b", map[string]string{"a-b": "hunter2"}, []string{"test.yaml:5 error a-b"}},
	} {
		output := substituted(t, test.data, test.values, false)
		var got []string
		for _, found := range output.Findings {
			got = append(got, fmt.Sprint(placeOf(found), " ", found.Severity, " ", found.Cause))
			assert.Equal(t, "substitution", found.Rule)
			assert.NotContains(t, fmt.Sprint(found), "hunter2")
		}
		assert.Equal(t, test.want, got)
		// The object is still checked, but for what could not be filled in.
		isUnfilled := finding.HasError(output.Findings) && strings.Contains(test.data, "${")
		assert.Equal(t, isUnfilled, output.Objects[0].IsMarked(manifest.Unknown, manifest.Keys("data")), test.data)
	}
}

func TestSubstitutionCanBeDisabled(t *testing.T) {
	for _, key := range []string{"labels", "annotations"} {
		text := fmt.Sprintf("apiVersion: v1\nkind: A\nmetadata: {name: a, %s: {%s: disabled}}\nspec: ${x}", key, worker.SubstituteKey)
		request := requestFor(t, testkit.Files{"app/a.yaml": text}, "")
		request.Variables.Values = map[string]string{"a": "b"}
		output := Build(t.Context(), request)
		require.Empty(t, output.Findings)
		assert.Equal(t, "${x}", output.Objects[0].Text("spec"))
	}
}

func TestSubstitutionMarksWhatVariablesBring(t *testing.T) {
	files := testkit.Files{"app/a.yaml": configMap + "data:\n  a: ${pin}\n  b: ${public}\n  c: x-${unset:0:3}\n  ${pin}: d"}
	request := requestFor(t, files, "  postBuild: {}")
	request.Variables = Variables{
		Values: map[string]string{"pin": "1234", "public": "1234"},
		Twins:  map[manifest.MarkKind]map[string]string{manifest.Secret: {"pin": "2345"}},
		IsOpen: true,
	}
	object := Build(t.Context(), request).Objects[0]
	data := manifest.Keys("data")
	for key, want := range map[string][2]bool{"a": {true, false}, "b": {false, false}, "c": {false, true}, "1234": {true, false}} {
		got := [2]bool{object.IsMarked(manifest.Secret, data.Key(key)), object.IsMarked(manifest.Unknown, data.Key(key))}
		assert.Equal(t, want, got, key)
	}

	_, isUnquoted := object.Unquoted(data.Key("a"))
	assert.False(t, isUnquoted)
	wrongType, _ := rules.Named("wrong-type")
	found := object.Finding(wrongType, data.Key("a"), "1234 is no string, and nor is 12345", "quote it")
	assert.Equal(t, "[secret] is no string, and nor is 12345", found.Message)
	assert.Contains(t, found.Hint, "Flux drops the quotes")
	assert.Equal(t, "1234 is no string", object.Finding(wrongType, data.Key("b"), "1234 is no string", "").Message)
}
