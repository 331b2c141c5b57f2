package gotemplate_test

import (
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
)

func TestATracedTemplateWritesTheSame(t *testing.T) {
	for text, branches := range map[string]int{
		"a {{- if .yes -}} b {{- else }} c {{- end }}":                                        1,
		`{{if eq .text "}}"}}a{{else if eq .text ` + "`\" -}}`" + `}}b{{end}}`:                2,
		"{{ with $v := .text\n}}{{ $v }}{{ end }}":                                            1,
		"{{ range $i, $v := .list }}{{ if $i }},{{ end }}{{ $v }}{{ end }}":                   2,
		`{{ define "d" }}{{ range .none }}a{{ else }}b{{ end }}{{ end }}{{ template "d" . }}`: 1,
		`{{ if eq '}' (len "\"") }}a{{ end }}`:                                                1,
	} {
		seen := map[int]bool{}
		trace := template.FuncMap{"trace": func(branch int, condition any) any {
			seen[branch] = true
			return condition
		}}
		render := func(text string) string {
			var out strings.Builder
			values := map[string]any{"yes": true, "text": "t", "list": []any{1, 2}}
			require.NoError(t, template.Must(template.New("t").Funcs(trace).Parse(text)).Execute(&out, values), text)
			return out.String()
		}
		assert.Equal(t, render(text), render(gotemplate.New("t", text).Traced("trace")))
		assert.Len(t, seen, branches, text)
	}
}
