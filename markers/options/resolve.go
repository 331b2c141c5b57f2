package options

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Resolve checks that a path ends at a string in a schema, as a path in an annotation must.
func Resolve(schema *apiextensionsv1.JSONSchemaProps, path Path) error {
	target, err := Target(schema, path)
	if err == nil && len(target) != len(path) {
		return fmt.Errorf("%s is a list or map, not a string; its elements are %s", path, target)
	}
	return err
}

// Target returns the string that a marker at path means: the field itself or, for a list or map
// of strings, its elements.
func Target(schema *apiextensionsv1.JSONSchemaProps, path Path) (Path, error) {
	if schema == nil {
		return nil, errors.New("there is no schema")
	}
	for i, step := range path {
		child := descend(schema, step)
		if child == nil {
			return nil, fmt.Errorf("%s does not resolve: %s", path, explainMiss(schema, path[:i], step))
		}
		schema = child
	}
	target := slices.Clone(path)
	for {
		step, isCollection := elementStep(schema)
		if !isCollection {
			break
		}
		schema = descend(schema, step)
		target = append(target, step)
	}
	if schema.Type != "string" {
		return nil, fmt.Errorf("%s is %s, not a string%s", describe(target), describeType(schema), listFields(schema))
	}
	return target, nil
}

func descend(schema *apiextensionsv1.JSONSchemaProps, step Step) *apiextensionsv1.JSONSchemaProps {
	switch step.Kind {
	case Items:
		return crdschema.Items(schema)
	case Values:
		return crdschema.Values(schema)
	default:
		return crdschema.Property(schema, step.Name)
	}
}

func elementStep(schema *apiextensionsv1.JSONSchemaProps) (step Step, isCollection bool) {
	if crdschema.Items(schema) != nil {
		return Step{Kind: Items}, true
	}
	return Step{Kind: Values}, crdschema.Values(schema) != nil
}

func explainMiss(parent *apiextensionsv1.JSONSchemaProps, at Path, step Step) string {
	if element, isCollection := elementStep(parent); isCollection {
		return fmt.Sprintf("%s is a list or map; step into it as %s", describe(at), append(slices.Clone(at), element))
	}
	if step.Kind != Property || len(parent.Properties) == 0 && parent.Type != "object" {
		return fmt.Sprintf("%s is %s%s", describe(at), describeType(parent), listFields(parent))
	}
	names := slices.Collect(maps.Keys(parent.Properties))
	return fmt.Sprintf("%s has no field %q; %s", describe(at), step.Name, suggest.Choices(step.Name, "fields", names))
}

func listFields(schema *apiextensionsv1.JSONSchemaProps) string {
	if len(schema.Properties) == 0 {
		return ""
	}
	return "; " + suggest.Choices("", "fields", slices.Collect(maps.Keys(schema.Properties)))
}

func describe(path Path) string {
	return cmp.Or(path.String(), "the root")
}

func describeType(schema *apiextensionsv1.JSONSchemaProps) string {
	return "of type " + crdschema.TypeName(schema)
}
