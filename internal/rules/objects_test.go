package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

var objectOptions = rules.Options{Version: 34, Sender: rules.Sender{Release: "shop"}}

func applyBuiltIn(t *testing.T, object *manifest.Object, stored map[string]any, manager string) rules.Verdict {
	t.Helper()
	kind := builtin.Kind(object.GVK().GroupKind(), objectOptions.Version)
	require.NotNil(t, kind, object.ID())
	return rules.Resource(object, kind, apiserver.Request{Namespace: "default", Stored: stored, Manager: manager}, objectOptions)
}

func checkObjects(t *testing.T, path string) (findings []finding.Finding) {
	t.Helper()
	file, err := manifest.NewFile(path, []byte(testkit.Read(t, path)))
	require.NoError(t, err)
	objects, unreadable := file.Objects()
	require.Empty(t, unreadable)
	revisions := 1
	if filepath.Base(path) == "updates.yaml" {
		revisions = 2
	}
	for history := range slices.Chunk(objects, revisions) {
		var stored map[string]any
		for _, object := range history {
			verdict := applyBuiltIn(t, object, stored, "helm")
			assert.NotNil(t, verdict.Stored, "a refused object has a best reading too")
			stored = verdict.Stored
			findings = append(findings, verdict.Findings...)
		}
	}
	return finding.Sorted(findings)
}

// To test the wording for a built-in kind, add an object to testdata/objects with "# want SEVERITY RULE" on the offending line.
func TestBuiltInObjects(t *testing.T) {
	var got strings.Builder
	for _, path := range testkit.Glob(t, "testdata/objects/*.yaml") {
		findings := checkObjects(t, path)
		testkit.AssertWanted(t, path, findings)
		for _, f := range findings {
			fmt.Fprintf(&got, "%s:%d:%d: %s: %s [%s]\n", filepath.Base(path), f.Line, f.Column, f.Severity, f.Message, f.Rule)
			fmt.Fprintf(&got, "  hint: %s\n", f.Hint)
			assert.NotRegexp(t, `hunter2|aHVudGVy|424242`, fmt.Sprintf("%+v", f), "a Secret's value shows")
			assert.Equal(t, f.Rule == "immutable-field", f.About == finding.AboutStored)
		}
	}
	assert.NotRegexp(t, `\b[a-z]\w*\.[A-Z]\w+|map\[|&\w*\{|int32`, got.String(), "a Go type shows")
	golden := testkit.Path("testdata", "objects.golden")
	if *update {
		require.NoError(t, os.WriteFile(golden, []byte(got.String()), 0o644))
	}
	assert.Equal(t, testkit.Read(t, golden), got.String(), "if the change is meant, run: go test ./internal/rules -update")
}

func serviceWith(t *testing.T, ports string) *manifest.Object {
	t.Helper()
	return testkit.Object(t, "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: "+ports+"}}")
}

func TestAConflictNamesTheOtherManager(t *testing.T) {
	stored := applyBuiltIn(t, serviceWith(t, "[{name: a, port: 80, targetPort: 1}]"), nil, "operator").Stored
	verdict := applyBuiltIn(t, serviceWith(t, "[{name: b, port: 81}, {name: a, port: 80, targetPort: 2}]"), stored, "helm")
	require.Len(t, verdict.Findings, 1)
	found := verdict.Findings[0]
	assert.True(t, verdict.Refused)
	assert.Equal(t, "field-conflict", found.Rule)
	assert.Equal(t, ".spec.ports[1].targetPort", found.Path)
	assert.Contains(t, found.Message, `"operator"`)
	assert.Contains(t, found.Hint, "--force-conflicts")
}

func TestAnErrorInAMergedListIsAtTheWrittenItem(t *testing.T) {
	stored := applyBuiltIn(t, serviceWith(t, "[{name: a, port: 80}, {name: b, port: 81}]"), nil, "operator").Stored
	findings := applyBuiltIn(t, serviceWith(t, "[{name: c, port: 82, protocol: HTTP}]"), stored, "helm").Findings
	require.Len(t, findings, 1)
	assert.Equal(t, "invalid-resource", findings[0].Rule)
	assert.Equal(t, ".spec.ports[0].protocol", findings[0].Path)
}

func TestATransitionRuleIsAnImmutableChange(t *testing.T) {
	definition, findings := rules.CRD(testkit.Object(t, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations: [{rule: self.engine == oldSelf.engine, message: the engine is fixed}]
              properties: {engine: {type: string}, disks: {type: integer}}
`), objectOptions)
	require.Empty(t, findings)
	kind := apiserver.KindOf(definition.CRD, objectOptions.Version)
	var verdict rules.Verdict
	for _, spec := range []string{"{engine: a, disks: 1}", "{engine: b, disks: 2}"} {
		widget := testkit.Object(t, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: "+spec+"}")
		request := apiserver.Request{Namespace: "a", Stored: verdict.Stored, Manager: "helm"}
		verdict = rules.Resource(widget, kind, request, objectOptions)
	}
	require.Len(t, verdict.Findings, 1)
	assert.True(t, verdict.Findings[0].About == finding.AboutStored)
	const want = `the API server refuses to update this Widget: spec.engine cannot change from "a" to "b" (the engine is fixed)`
	assert.Equal(t, want, verdict.Findings[0].Message)
}
