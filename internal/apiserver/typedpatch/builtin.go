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

// builtInSchema is the output of GenerateBuiltInSchema. It has one type a line, so that a kind parses only its own.
//
//go:embed builtin-schema.yaml
var builtInSchema string

var builtInLines = sync.OnceValue(func() map[string]string {
	lines := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(builtInSchema, generatedHeader)) {
		name, definition, _ := strings.Cut(line, ": ")
		lines[name] = definition
	}
	return lines
})

// Kinds share most of their types, such as those of a pod, so each is parsed once for each version of the library.
var (
	patchTypes typeCache[schema.TypeDef]
	mergeTypes typeCache[mergeschema.TypeDef]
)

// ForBuiltIn returns the type of a built-in kind by its OpenAPI name, such as io.k8s.api.apps.v1.Deployment.
func ForBuiltIn(model string) (Type, error) {
	types, err := patchTypes.reachableFrom(model)
	if err != nil {
		return Type{}, err
	}
	return Type{typed.ParseableType{Schema: &schema.Schema{Types: types}, TypeRef: schema.TypeRef{NamedType: &model}}}, nil
}

// ForBuiltInMerge returns the same type in the form that the server's field manager takes.
func ForBuiltInMerge(model string) (mergetyped.ParseableType, error) {
	types, err := mergeTypes.reachableFrom(model)
	return mergetyped.ParseableType{Schema: &mergeschema.Schema{Types: types}, TypeRef: mergeschema.TypeRef{NamedType: &model}}, err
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

type typeCache[T any] struct {
	mutex  sync.Mutex
	parsed map[string]T
}

func (c *typeCache[T]) reachableFrom(root string) ([]T, error) {
	var types []T
	seen := map[string]bool{}
	for pending := []string{root}; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		definition, err := c.parse(name)
		if err != nil {
			return nil, err
		}
		types = append(types, definition)
		for _, reference := range strings.Split(builtInLines()[name], `"namedType":"`)[1:] {
			referred, _, _ := strings.Cut(reference, `"`)
			pending = append(pending, referred)
		}
	}
	return types, nil
}

func (c *typeCache[T]) parse(name string) (T, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	definition, found := c.parsed[name]
	if found {
		return definition, nil
	}
	line, found := builtInLines()[name]
	if !found {
		return definition, fmt.Errorf("no built-in type is named %s", name)
	}
	if err := yaml.Unmarshal([]byte(line), &definition); err != nil {
		return definition, fmt.Errorf("loading the patch schema of %s: %w", name, err)
	}
	if c.parsed == nil {
		c.parsed = map[string]T{}
	}
	c.parsed[name] = definition
	return definition, nil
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
