package standin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
)

var secret = schema.GroupVersionKind{Version: "v1", Kind: "Secret"}

func learn(text string) *standin.Vocabulary {
	return standin.Learn([]*gotemplate.Template{gotemplate.New("chart/templates/a.yaml", "{{ $x := lookup }}"+text)})
}

func TestShapes(t *testing.T) {
	nested := map[string]any{"b": standin.Text}
	list := []any{map[string]any{"a": standin.Text}}
	for text, want := range map[string]any{
		`{{ $x.a.b }}`:                           nested,
		`{{ index $x "a" "b" }}`:                 nested,
		`{{ (get $x "a").b }}`:                   nested,
		`{{ $x | dig "a" "b" "fallback" }}`:      nested,
		`{{ hasKey ($x.a | default dict) "b" }}`: nested,
		`{{ (fromYaml $x.a).b }}`:                standin.Text,
		`{{ range $x.a }}{{ end }}`:              list,
		`{{ index $x.a 0 }}`:                     list,
		`{{ $x.a | first }}`:                     list,
		`{{ eq $x.a "Ready" }}`:                  "Ready",
		`{{ eq "on" ($x.a | b64dec) }}`:          "on",
		`{{ eq (int (index $x "a")) 3 }}`:        int64(3),
		`{{ $a := $x.a }}{{ eq $a true }}`:       true,
		`{{ .Values.a }}{{/* $x.a */}} $x.a`:     nil,
	} {
		object := learn(text).Object(secret, "", "", standin.Shaped)
		assert.Equal(t, want, object["a"], text)
		assert.Equal(t, want, object["status"].(map[string]any)["a"], text)
	}
}

func TestStyles(t *testing.T) {
	vocabulary := learn(`{{ eq $x.a.b "on" }}`)
	flat := vocabulary.Object(secret, "", "login", standin.Flat)
	assert.Equal(t, map[string]any{"a": standin.Text, "b": "on", "on": standin.Text, standin.Text: standin.Text}, flat["spec"])
	assert.Subset(t, flat["data"], map[string]any{"b": "b24="})
	assert.Subset(t, flat["metadata"], map[string]any{"name": "login", "namespace": standin.Text})
	assert.Equal(t, map[string]any{standin.Text: standin.Text}, vocabulary.Object(secret, "", "", standin.Bare)["spec"])
}

func TestOnlyRelevantTemplatesAreRead(t *testing.T) {
	object := standin.Learn([]*gotemplate.Template{
		gotemplate.New("chart/templates/_find.tpl", `{{ define "find" }}{{ lookup }}{{ end }}`),
		gotemplate.New("chart/templates/_other.tpl", `{{ define "other" }}{{ .inHelper }}{{ end }}`),
		gotemplate.New("chart/templates/user.yaml", `{{ (include "find" . | fromYaml).inUser }}`),
		gotemplate.New("chart/templates/plain.yaml", `{{ .unrelated }}`),
	}).Object(secret, "", "", standin.Shaped)
	assert.Contains(t, object, "inHelper")
	assert.Contains(t, object, "inUser")
	assert.NotContains(t, object, "unrelated")
}
