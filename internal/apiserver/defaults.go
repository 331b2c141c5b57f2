package apiserver

import (
	"context"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/crdschema"
)

// CheckAppliedDefault validates a structural schema's own default as an object would get it: with
// the defaults beneath it filled in. The errors' fields start with "default".
func CheckAppliedDefault(schema *crdschema.Schema, version kube.Version) (errs field.ErrorList) {
	internalError := func(err error) field.ErrorList {
		return field.ErrorList{field.InternalError(field.NewPath("default"), err)}
	}
	structural, err := structuralOf(schema)
	if err != nil {
		return internalError(err)
	}
	defaulting.Default(structural.Default.Object, structural)
	(&structuralschema.Visitor{Structural: func(node *structuralschema.Structural) bool {
		if node != structural {
			node.Default.Object = nil
		}
		return true
	}}).Visit(structural)
	version.Emulate(func() { errs, err = defaulting.ValidateDefaults(context.Background(), nil, structural, false, true) })
	if err != nil {
		return internalError(err)
	}
	return errs
}

// WithDefaults returns a copy of a value with the defaults beneath its node filled in.
func WithDefaults(value any, node *crdschema.Schema) (any, error) {
	structural, err := structuralOf(node)
	if err != nil {
		return nil, err
	}
	value = runtime.DeepCopyJSONValue(value)
	defaulting.Default(value, structural)
	return value, nil
}

// StructuralErrors returns what keeps a schema from being structural. Their fields start with "schema".
func StructuralErrors(root *crdschema.Schema) field.ErrorList {
	structural, err := structuralOf(root)
	if err != nil {
		return field.ErrorList{field.InternalError(field.NewPath("schema"), err)}
	}
	return structuralschema.ValidateStructural(field.NewPath("schema"), structural)
}

func structuralOf(node *crdschema.Schema) (*structuralschema.Structural, error) {
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(node, &internal, nil); err != nil {
		return nil, err
	}
	return structuralschema.NewStructural(&internal)
}
