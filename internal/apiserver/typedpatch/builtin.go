package typedpatch

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	yaml "go.yaml.in/yaml/v2"
	"k8s.io/kube-openapi/pkg/common"
	"sigs.k8s.io/structured-merge-diff/v4/schema"
	"sigs.k8s.io/structured-merge-diff/v4/typed"
	mergeschema "sigs.k8s.io/structured-merge-diff/v6/schema"
	mergetyped "sigs.k8s.io/structured-merge-diff/v6/typed"
	sigsyaml "sigs.k8s.io/yaml"
)

// builtInSchema is the output of GenerateBuiltInSchema, which is too slow to run at every start.
// It has one type a line, so that a kind parses only its own.
//
//go:embed builtin-schema.yaml
var builtInSchema string

// builtInType is one line of builtInSchema. Kinds share most of their types, such as those of a pod, so each is parsed once.
type builtInType struct {
	line   string
	parsed func() (mergeschema.TypeDef, error)
}

var builtInTypes = sync.OnceValue(func() map[string]builtInType {
	types := map[string]builtInType{}
	for entry := range strings.Lines(strings.TrimPrefix(builtInSchema, generatedHeader)) {
		name, line, _ := strings.Cut(entry, ": ")
		types[name] = builtInType{line, sync.OnceValues(func() (mergeschema.TypeDef, error) { return readEmbedded(line) })}
	}
	return types
})

// ForBuiltIn returns the type of a built-in kind by its OpenAPI name, such as io.k8s.api.apps.v1.Deployment.
func ForBuiltIn(model string) (Type, error) {
	types, err := reachableFrom(model)
	if err != nil {
		return Type{}, err
	}
	return Type{typed.ParseableType{Schema: fromConverter(types), TypeRef: schema.TypeRef{NamedType: &model}}}, nil
}

// ForBuiltInMerge returns the same type in the form that the server's field manager takes.
func ForBuiltInMerge(model string) (mergetyped.ParseableType, error) {
	types, err := reachableFrom(model)
	return mergetyped.ParseableType{Schema: types, TypeRef: mergeschema.TypeRef{NamedType: &model}}, err
}

// Without returns a copy of the type that does not declare some fields. A model is the OpenAPI name of a struct.
func (t Type) Without(hidden func(model, field string) bool) Type {
	types := slices.Clone(t.parseable.Schema.Types)
	for i, definition := range types {
		if definition.Map == nil {
			continue
		}
		isHidden := func(field schema.StructField) bool { return hidden(definition.Name, field.Name) }
		types[i].Map = &schema.Map{
			Fields:              slices.DeleteFunc(slices.Clone(definition.Fields), isHidden),
			Unions:              definition.Unions,
			ElementType:         definition.Map.ElementType,
			ElementRelationship: definition.Map.ElementRelationship,
		}
	}
	return Type{typed.ParseableType{Schema: &schema.Schema{Types: types}, TypeRef: t.parseable.TypeRef}}
}

func reachableFrom(root string) (*mergeschema.Schema, error) {
	reached := &mergeschema.Schema{}
	seen := map[string]bool{}
	for pending := []string{root}; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		embedded, found := builtInTypes()[name]
		if !found {
			return nil, fmt.Errorf("no built-in type is named %s", name)
		}
		definition, err := embedded.parsed()
		if err != nil {
			return nil, fmt.Errorf("loading the patch schema of %s: %w", name, err)
		}
		reached.Types = append(reached.Types, definition)
		for _, reference := range strings.Split(embedded.line, `"namedType":"`)[1:] {
			referred, _, _ := strings.Cut(reference, `"`)
			pending = append(pending, referred)
		}
	}
	return reached, nil
}

// GenerateBuiltInSchema derives the embedded schema of some kinds from Kubernetes' own OpenAPI definitions.
func GenerateBuiltInSchema(definitions map[string]common.OpenAPIDefinition, kinds []string) ([]byte, error) {
	converted, err := convert(kinds, modelsOf(definitions))
	if err != nil {
		return nil, err
	}
	text := []byte(generatedHeader)
	for _, definition := range converted.Types {
		block, err := yaml.Marshal(definition)
		if err != nil {
			return nil, err
		}
		line, err := sigsyaml.YAMLToJSON(block)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "%s: %s\n", definition.Name, line)
	}
	return text, nil
}
