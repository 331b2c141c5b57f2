package application_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/application"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

var settings = rules.Options{Version: kube.Newest, Sources: []string{"disk", "plan"}}

const head = `apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata: {name: queue}
spec:
  application:
    kind: Queue
    plural: queues
    openAPISchema: `

// withFields returns a definition whose schema has some properties, which stand on line 10.
func withFields(t *testing.T, properties string) *manifest.Object {
	t.Helper()
	return testkit.Object(t, head+"|-\n      {\"type\": \"object\", \"properties\": {\n      "+properties+"\n      }}\n")
}

func TestEachMistakeIsOneFindingInTheJSON(t *testing.T) {
	const text = `"a": {"type": "string", `
	for _, test := range []struct{ properties, rule, marked string }{
		{text + `,}`, "syntax", ","},
		{text + `"defaullt": "x"}`, "dropped-key", `"defaullt"`},
		{text + `"b": {"type": "string"}}`, "dropped-key", `"b"`},
		{text + `"x-kubernetes-int-or-strings": true}`, "dropped-key", `"x-kubernetes-int-or-strings"`},
		{text + `"default": 1}`, "invalid-default", `"default"`},
		{text + `"enum": ["x"], "default": "y"}`, "invalid-default", `"default"`},
		{text + `"maxLength": "1"}`, "wrong-type", `"maxLength"`},
		{text + `"type": "integer"}`, "duplicate-key", `"type"`},
		{text + `"$ref": "#/b"}`, "invalid-schema", `"$ref"`},
		{`"a": {"type": ["string", "null"]}`, "wrong-type", `"type"`},
		{`"a": {"description": "untyped"}`, "invalid-schema", `"a"`},
		{`"a": {"type": "array"}`, "invalid-schema", `"a"`},
		{`"b": {"type": "object", "default": {}, "properties": {` + text + `"default": 1}}}`, "invalid-default", `"default"`},
		{text + `"x-cozystack-option": {"source": "disk"}}`, "invalid-dropdown", `"x-cozystack-option"`},
		{text + `"x-cozystack-options": "disk"}`, "invalid-dropdown", `"x-cozystack-options"`},
		{text + `"x-cozystack-options": {"sorce": "disk"}}`, "invalid-dropdown", `"x-cozystack-options"`},
		{text + `"x-cozystack-options": {"source": "disks"}}`, "invalid-dropdown", `"source"`},
		{`"a": {"type": "integer", "x-cozystack-options": {"source": "disk"}}`, "invalid-dropdown", `"x-cozystack-options"`},
	} {
		findings := application.Read(withFields(t, test.properties)).Check(settings).Findings
		if assert.Len(t, findings, 1, test.properties) {
			found := findings[0]
			assert.Equal(t, []string{test.rule, test.marked}, []string{found.Rule, found.Excerpt.Marked}, test.properties)
			assert.Equal(t, 10, found.Line, test.properties)
			assert.Equal(t, "ApplicationDefinition/queue", found.Object)
			assert.False(t, found.StopsDeployment(), "the cluster stores the definition")
		}
	}
}

func TestWhatCozystackTakesIsNoFinding(t *testing.T) {
	for _, properties := range []string{
		`"a": {"type": "string", "const": "x", "examples": ["x"], "x-other": 1}`,
		`"a": {"type": "object", "default": {"free": 1}}`,
		`"a": {"type": "object", "default": {}, "required": ["b"], "properties": {"b": {"type": "string", "default": ""}}}`,
		`"a": {"type": "object", "additionalProperties": true, "default": {"free": {"deep": 1}}}`,
		`"defaullt": {"type": "string"}, "metadata": {"type": "string"}`,
	} {
		assert.Empty(t, application.Read(withFields(t, properties)).Check(settings).Findings, properties)
	}
	assert.Empty(t, application.Read(testkit.Object(t, head+`""`)).Check(settings).Findings)
}

func TestASchemaInQuotesIsReportedAtItsKey(t *testing.T) {
	for _, written := range []string{`"{\"type\": \"object\", \"defaullt\": 1}"`, `'{"type": '`, `'[]'`, `{type: object}`} {
		findings := application.Read(testkit.Object(t, head+written)).Check(settings).Findings
		if assert.Len(t, findings, 1, written) {
			assert.Equal(t, "openAPISchema", findings[0].Excerpt.Marked)
		}
	}
}

func TestCompare(t *testing.T) {
	const size, disk = `"size": {"type": "integer"}`, `"disk": {"type": "string", "x-cozystack-options": {"source": "disk"}}`
	old := withFields(t, size+", "+disk)
	for properties, wanted := range map[string][]string{
		size + ", " + disk + `, "more": {"type": "boolean"}`: nil,
		size:                                  {"field-removed"},
		size + `, "disk": {"type": "string"}`: {"dropdown-changed"},
		size + ", " + strings.Replace(disk, `": "disk"`, `": "plan"`, 1): {"dropdown-changed"},
		`"size": {"type": "integer", "maximum": 3}, ` + disk:             {"validation-tightened"},
		`"size": {"type": "integer", "maximun": 3}, ` + disk:             {"dropped-key"},
		size + ",": {"syntax"},
	} {
		var got []string
		for _, found := range application.Compare(old, withFields(t, properties), settings) {
			got = append(got, found.Rule)
			assert.Equal(t, "ApplicationDefinition/queue", found.Object)
			assert.True(t, strings.HasPrefix(found.Path, ".spec.application.openAPISchema"), found.Path)
		}
		assert.Equal(t, wanted, got, properties)
	}
}
