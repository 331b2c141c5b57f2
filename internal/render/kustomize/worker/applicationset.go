package worker

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"
)

// Filling is some strings of an ApplicationSet, each a template of its own, with one set of parameters as JSON.
type Filling struct {
	Texts      []string
	Parameters []byte
	Options    []string
}

// Filled has what each gave, or else why the one at the index Culprit failed.
type Filled struct {
	Texts   []string
	Error   string
	Culprit int
	// IsSyntax is set if it fails whatever the parameters are.
	IsSyntax bool
}

var templateOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

func fillTemplates(request Filling) (Filled, error) {
	var parameters map[string]any
	if err := json.Unmarshal(request.Parameters, &parameters); err != nil {
		return Filled{}, err
	}
	typeClusterMetadata(parameters)
	base := template.New("").Funcs(setFunctions())
	for _, option := range request.Options {
		if !slices.Contains(templateOptions, option) {
			return Filled{Error: "goTemplateOptions takes only " + strings.Join(templateOptions, ", "), IsSyntax: true}, nil
		}
		base.Option(option)
	}
	var result Filled
	for i, text := range request.Texts {
		var out strings.Builder
		parsed, err := template.Must(base.Clone()).Option(request.Options...).Parse(text)
		isSyntax := err != nil
		if !isSyntax {
			err = parsed.Execute(&out, parameters)
		}
		if err != nil {
			return Filled{Error: templateProblem(err), Culprit: i, IsSyntax: isSyntax}, nil
		}
		result.Texts = append(result.Texts, out.String())
	}
	return result, nil
}

// typeClusterMetadata gives a cluster's labels and annotations their Go type, in which index finds "" for a missing key.
func typeClusterMetadata(parameters map[string]any) {
	metadata, _ := parameters["metadata"].(map[string]any)
	for field, written := range metadata {
		if entries, isMap := written.(map[string]any); isMap && parameters["nameNormalized"] != nil {
			typed := map[string]string{}
			for key, value := range entries {
				typed[key], _ = value.(string)
			}
			metadata[field] = typed
		}
	}
}

// setFunctions are those of applicationset/utils in Argo CD 3.5.
func setFunctions() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	functions["normalize"] = Normalize
	functions["slugify"] = slugifyName
	functions["toYaml"] = toYAML
	functions["fromYaml"] = fromYAML[map[string]any]
	functions["fromYamlArray"] = fromYAML[[]any]
	return functions
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// Normalize gives a text that can be an object's name.
func Normalize(text string) string {
	const longest = 253
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugifyName takes the text last. Before it may stand the longest result, and whether to cut only between words.
func slugifyName(arguments ...any) string {
	defer func() { slug.EnableSmartTruncate = true }()
	slug.MaxLength = 50
	var text string
	for _, argument := range arguments {
		switch typed := argument.(type) {
		case int:
			slug.MaxLength = typed
		case bool:
			slug.EnableSmartTruncate = typed
		case string:
			text = typed
		}
	}
	return slug.Make(Normalize(text))
}

func fromYAML[T any](text string) (value T, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}
