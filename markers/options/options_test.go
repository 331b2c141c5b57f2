package options_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/markers/options"
)

func path(t *testing.T, text string) options.Path {
	t.Helper()
	parsed, err := options.ParsePath(text)
	require.NoError(t, err)
	return parsed
}

func TestPathsRoundTrip(t *testing.T) {
	items, values := options.Step{Kind: options.Items}, options.Step{Kind: options.Values}
	for text, want := range map[string]options.Path{
		"spec.groups.*.gpus[].name": {{Name: "spec"}, {Name: "groups"}, values, {Name: "gpus"}, items, {Name: "name"}},
		"[][].*[]":                  {items, items, values, items},
		`a\.b.\*.\,\:\[\]\\`:        {{Name: "a.b"}, {Name: "*"}, {Name: `,:[]\`}},
	} {
		assert.Equal(t, want, path(t, text))
		assert.Equal(t, text, want.String())
	}
}

func TestMalformedPaths(t *testing.T) {
	for _, text := range []string{"", ".a", "a.", "a..b", "a[0]", "a[", "a.[]", "a*", "*a", "a[]b", `a\b`, `a\`, "a:b"} {
		_, err := options.ParsePath(text)
		assert.Error(t, err, text)
	}
}

func TestMalformedAnnotations(t *testing.T) {
	for value, want := range map[string]string{
		"":             "is not path:source",
		"a:x,":         "is not path:source",
		"a:x:y":        "is not path:source",
		"a:":           "source is empty",
		"a:Upper":      "not a DNS subdomain",
		"a:x,a:x":      "listed twice",
		`"a:x,b:y"`:    "quotes are part of the value",
		"spec.b:other": `but "other" in`,
	} {
		_, err := options.Parse(map[string]string{options.FieldsKey: value, options.SourceKeyPrefix + "b": "plan"})
		assert.ErrorContains(t, err, want, value)
	}
}

func TestSourceFormatRefusesWhatItCannotHold(t *testing.T) {
	for text, want := range map[string]string{
		"status.a":                        "not beneath spec",
		"spec.a[].b":                      "list or map",
		"spec.a.*":                        "list or map",
		`spec.a\.b`:                       "dot in its name",
		"spec.$a":                         "no valid annotation key",
		"spec." + strings.Repeat("a", 57): "63",
	} {
		for _, format := range []options.Format{options.FormatSource, options.FormatBoth} {
			_, err := options.Annotations([]options.Field{{Path: path(t, text), Source: "x"}}, format)
			assert.ErrorContains(t, err, want, text)
		}
	}
}

func TestTarget(t *testing.T) {
	var schema apiextensionsv1.JSONSchemaProps
	require.NoError(t, yaml.Unmarshal([]byte(`{type: object, properties: {
		name: {type: string}, port: {x-kubernetes-int-or-string: true},
		grid: {type: array, items: {type: object, additionalProperties: {type: string}}}}}`), &schema))
	target, err := options.Target(&schema, path(t, "grid"))
	require.NoError(t, err)
	assert.Equal(t, "grid[].*", target.String())
	require.NoError(t, options.Resolve(&schema, target))
	for text, want := range map[string]string{
		"grid":   "its elements are grid[].*",
		"grid.a": "step into it as grid[]",
		"port":   "int-or-string, not a string",
		"anme":   `did you mean "name"? (the fields are: grid, name, port)`,
		"name[]": "name is of type string",
	} {
		assert.ErrorContains(t, options.Resolve(&schema, path(t, text)), want)
	}
}

func TestParseInvertsAnnotations(t *testing.T) {
	anyStep := rapid.OneOf(
		rapid.Just(options.Step{Kind: options.Items}), rapid.Just(options.Step{Kind: options.Values}),
		rapid.Map(rapid.StringMatching(`[a-c.,:\[\]*\\ "é]{1,4}`), func(name string) options.Step { return options.Step{Name: name} }))
	plainStep := rapid.Map(rapid.StringMatching(`[a-cX]{1,6}`), func(name string) options.Step { return options.Step{Name: name} })
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom([]options.Format{options.FormatFields, options.FormatSource, options.FormatBoth}).Draw(t, "format")
		fields := rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) options.Field {
			path := options.Path(rapid.SliceOfN(anyStep, 1, 5).Draw(t, "path"))
			if format != options.FormatFields {
				path = append(options.Path{{Name: "spec"}}, rapid.SliceOfN(plainStep, 1, 5).Draw(t, "path")...)
			}
			return options.Field{Path: path, Source: rapid.StringMatching(`[a-z0-9]{1,3}([.-][a-z])?`).Draw(t, "source")}
		}), func(field options.Field) string { return field.Path.String() }).Draw(t, "fields")
		annotations, err := options.Annotations(fields, format)
		require.NoError(t, err)
		parsed, err := options.Parse(annotations)
		require.NoError(t, err)
		require.ElementsMatch(t, fields, parsed)
	})
}

func FuzzParse(f *testing.F) {
	f.Add(`spec.a\.b[].*:x,spec.c:y`, "c")
	f.Fuzz(func(t *testing.T, fieldsValue, sourcePath string) {
		fields, _ := options.Parse(map[string]string{options.FieldsKey: fieldsValue, options.SourceKeyPrefix + sourcePath: "y"})
		annotations, err := options.Annotations(fields, options.FormatFields)
		require.NoError(t, err)
		again, err := options.Parse(annotations)
		require.NoError(t, err)
		require.Equal(t, fields, again)
	})
}
