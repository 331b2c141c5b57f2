package gotemplate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
)

func parse(text string) *gotemplate.Template {
	return gotemplate.New("chart/templates/a.yaml", text)
}

func TestUses(t *testing.T) {
	for text, want := range map[string]bool{
		`{{ .Release.IsUpgrade }}`:                                         true,
		`{{ if 1 }}{{ else if ($.Release).IsUpgrade }}{{ end }}`:           true,
		`{{ index .Release "IsUpgrade" }}`:                                 true,
		`{{ tpl "{{ .Release.IsUpgrade }}" . }}`:                           true,
		`{{ define "a" }}{{ template "b" $.IsUpgrade }}{{ end }}`:          true,
		`{{ range . }}{{ break }}{{ continue }}{{ lookup }}{{ end }}`:      true,
		`IsUpgrade {{/* .IsUpgrade */}}{{ template "a" }}`:                 false,
		`{{ $IsUpgrade := .IsUpgraded }}{{ $IsUpgrade }}{{ "no lookup" }}`: false,
		`{{ if .IsUpgrade }}`:                                              false,
	} {
		assert.Equal(t, want, parse(text).Uses("IsUpgrade", "lookup"), text)
	}
}

func TestIsUnrepeatable(t *testing.T) {
	for text, want := range map[string]bool{
		`{{ randAlpha 4 }}`:              true,
		`{{ now.Unix }}`:                 true,
		`{{ lower uuidv4 }}`:             true,
		`now {{ .Values.random "now" }}`: false,
	} {
		assert.Equal(t, want, parse(text).IsUnrepeatable(), text)
	}
}

func TestWrittenKinds(t *testing.T) {
	for text, want := range map[string][]string{
		"kind: A\n  kind: B\n---\nkind: 'C'":                {"A", "C"},
		"{{ if . -}}\nkind: A\n{{- else }}\nkind: B{{end}}": {"A", "B"},
		"kind: {{ .a }}\nkind: Cluster{{ .b }}":             {"", ""},
		"{{/*\nkind: A\n*/}}{{ `\nkind: B` }}":              nil,
		"{{ define `a` }}\nkind: A\n{{ end }}\nkind: B":     {"A", "B"},
	} {
		assert.Equal(t, want, parse(text).WrittenKinds(), text)
	}
}

func TestFileReads(t *testing.T) {
	template := parse(`{{ $.Files.Get "a" }}{{/* .Files.Get "comment" */}}
		{{ with .Files }}{{ (.Glob "b/*").AsConfig }}{{ end }}
		{{ $files := .Files }}{{ "c" | $files.Get }}{{ $files.Get .name }}{{ .Values.Get }}`)
	want := []gotemplate.FileRead{{Pattern: "a", Line: 1}, {Pattern: "b/*", Line: 2}, {Pattern: "c", Line: 3}}
	assert.Equal(t, want, template.FileReads())
}

func TestLookupLine(t *testing.T) {
	template := parse(`# lookup "v1" "Secret" {{ lookup "v1" "Pod" "" "Node" }}{{ lookup }}
		{{ define "a" }}{{ (lookup "v1" "Secret" "" "").items }}{{ end }}
		{{ lookup "v1" "Secret" "" "" }}`)
	line, found := template.LookupLine("Secret")
	assert.True(t, found)
	assert.Equal(t, 2, line)
	_, found = template.LookupLine("Node")
	assert.False(t, found)
}

func TestTestedAPIs(t *testing.T) {
	template := parse(`{{ has "a.io/v1" .Capabilities.APIVersions }}{{ print "b.io/v1" }}
		{{ .Capabilities.APIVersions | mustHas "c.io/v1beta1/C" }}{{ .Capabilities.APIVersions.Has "d.io/v2" }}`)
	assert.Equal(t, []string{"a.io/v1", "c.io/v1beta1/C", "d.io/v2"}, template.TestedAPIs())
	assert.Empty(t, parse(`{{ has "a.io/v1" .Values.apis }}`).TestedAPIs())
}

func TestDefines(t *testing.T) {
	assert.Equal(t, []string{"b", "a"}, parse(`{{ define "b" }}{{ end }}{{ block "a" . }}x{{ end }}`).Defines())
}
