package diff_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func compareSpecs(t *testing.T, old, updated map[string]any) []finding.Finding {
	t.Helper()
	object := func(spec map[string]any) *manifest.Object {
		text, err := json.Marshal(testkit.CRD(spec))
		require.NoError(t, err)
		return testkit.Object(t, string(text))
	}
	return diff.CRD(object(old), object(updated), rules.Options{Version: kube.Newest})
}

// union has 30 optional fields, and a rule that counts some of them in the spelling of an old or a new controller-gen.
func union(isOld bool, counted int, comparison string) map[string]any {
	properties := map[string]any{}
	var tests []string
	for i := range 30 {
		properties[fmt.Sprint("f", i)] = map[string]any{"type": "string"}
		tests = append(tests, fmt.Sprintf("has(self.f%d)", i))
	}
	tests = tests[:counted]
	rule := "(" + strings.Join(tests, "?1:0)+(") + "?1:0) " + comparison
	switch {
	case isOld:
		rule = "[" + strings.Join(tests, ",") + "].filter(x,x==true).size() " + comparison
	case comparison == ">= 1":
		rule = strings.Join(tests, "||")
	}
	validations := []any{map[string]any{"rule": rule}}
	return map[string]any{"type": "object", "properties": properties, "x-kubernetes-validations": validations}
}

func TestBothSpellingsOfAOneOfRuleAreEqual(t *testing.T) {
	for _, comparison := range []string{"== 1", "<= 1", ">= 1"} {
		assert.Empty(t, compareSpecs(t, union(true, 30, comparison), union(false, 30, comparison)), comparison)
		assert.Empty(t, compareSpecs(t, union(false, 30, comparison), union(true, 30, comparison)), comparison)
	}
}

func TestAChangedOneOfRuleIsDecided(t *testing.T) {
	assert.Empty(t, compareSpecs(t, union(true, 30, "== 1"), union(false, 30, "<= 1")))
	assert.Empty(t, compareSpecs(t, union(true, 30, "== 1"), union(false, 29, "<= 1")))
	withoutLast := union(true, 29, "== 1")
	delete(withoutLast["properties"].(map[string]any), "f29")
	assert.Empty(t, compareSpecs(t, withoutLast, union(false, 30, "== 1")), "a new field joins")

	for name, pair := range map[string][2]map[string]any{
		"an old field joins": {union(true, 29, "== 1"), union(false, 30, "== 1")},
		"a field leaves":     {union(true, 30, "== 1"), union(false, 29, "== 1")},
		"one is now needed":  {union(true, 30, "<= 1"), union(false, 30, "== 1")},
		"only one is taken":  {union(false, 30, ">= 1"), union(true, 30, "== 1")},
	} {
		if findings := compareSpecs(t, pair[0], pair[1]); assert.Len(t, findings, 1, name) {
			assert.Equal(t, rules.ValidationTightened.Name, findings[0].Rule, name)
			assert.NotEmpty(t, findings[0].Example, name)
		}
	}
}

func TestARenamedFieldIsOneFinding(t *testing.T) {
	with := func(name, typeName string) map[string]any {
		properties := map[string]any{name: map[string]any{"type": typeName}}
		return map[string]any{"type": "object", "required": []any{name}, "properties": properties}
	}
	if findings := compareSpecs(t, with("size", "integer"), with("capacity", "integer")); assert.Len(t, findings, 1) {
		assert.Contains(t, findings[0].Message, "spec.size is removed and capacity is added (renamed?)")
	}
	for _, found := range compareSpecs(t, with("size", "integer"), with("name", "string")) {
		assert.NotContains(t, found.Message, "renamed")
	}
}
