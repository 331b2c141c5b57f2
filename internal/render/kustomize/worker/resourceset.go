package worker

import (
	"fmt"
	"regexp"
	"strings"
	"text/template"

	sprig "github.com/go-task/slim-sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"
)

// Expansion is the templates of a ResourceSet, each to be run with each of the inputs.
type Expansion struct {
	Templates []string
	Inputs    []map[string]any
}

// Expanded has what each template gave for each input, or else why the one at the index Culprit failed.
type Expanded struct {
	Texts   [][]string
	Error   string
	Culprit int
}

func expand(request Expansion) (Expanded, error) {
	var current map[string]any
	functions := sprig.HermeticTxtFuncMap()
	functions["inputs"] = func() map[string]any { return current }
	functions["slugify"] = slugify
	functions["toYaml"] = toYAML
	var result Expanded
	for i, text := range request.Templates {
		parsed, err := template.New("").Delims("<<", ">>").Option("missingkey=error").Funcs(functions).Parse(text)
		var texts []string
		for _, current = range request.Inputs {
			var out strings.Builder
			if err == nil {
				err = parsed.Execute(&out, nil)
			}
			texts = append(texts, out.String())
		}
		if err != nil {
			return Expanded{Error: templateProblem(err), Culprit: i}, nil
		}
		result.Texts = append(result.Texts, texts)
	}
	return result, nil
}

// slugify gives a text that can be a label's value.
func slugify(text string) string {
	slug.MaxLength = 63
	return slug.Make(text)
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	if err != nil {
		return "", fmt.Errorf("toYaml: %w", err)
	}
	return strings.TrimSuffix(string(text), "\n"), nil
}

var templatePosition = regexp.MustCompile(`^template: [:\d]*:? (?:executing "" )?`)

// templateProblem leaves out the position of an error, which counts in a text that no file has.
func templateProblem(err error) string {
	return templatePosition.ReplaceAllString(err.Error(), "")
}
