package gotypes

import (
	"go/types"
	"slices"

	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"

	"github.com/cozystack/crdgate/internal/finding"
)

// Value is the Go side of one node of a schema.
type Value struct {
	Type types.Type
	// Declarations are the named types that Type is defined by, the outermost first.
	Declarations []*Declaration
	// Parent is nil for a whole object. Step leads here from it.
	Parent *Value
	Step   finding.SchemaStep
	// Field is the nearest that holds the value, and Inlined are the fields through which its parent has that one.
	Field   *Field
	Inlined []*Field

	reading *Reading
	// shape is the struct, list, map or basic type in the end. It is nil if the schema says nothing of that.
	shape types.Type
}

// ValueOf returns the value of a type on its own.
func (r *Reading) ValueOf(goType types.Type) *Value {
	value := &Value{Type: goType, reading: r}
	for goType != nil {
		goType = withoutStars(goType)
		named, isNamed := goType.(interface{ Obj() *types.TypeName })
		if !isNamed {
			value.shape = goType
			break
		}
		declaration := r.declarationOf(named.Obj())
		if declaration == nil || slices.Contains(value.Declarations, declaration) {
			break
		}
		value.Declarations = append(value.Declarations, declaration)
		if declaration.isLeaf(r.Release) && !declaration.Object.IsAlias() {
			break
		}
		goType = declaration.Package.TypesInfo.TypeOf(declaration.RawSpec.Type)
	}
	return value
}

// withoutStars stops at an alias, which may have markers of its own.
func withoutStars(goType types.Type) types.Type {
	if pointer, isPointer := goType.(*types.Pointer); isPointer {
		return withoutStars(pointer.Elem())
	}
	return goType
}

// Struct returns the declaration that has the value's fields, or nil.
func (v *Value) Struct() *Declaration {
	if _, isStruct := v.shape.(*types.Struct); !isStruct || len(v.Declarations) == 0 {
		return nil
	}
	return v.Declarations[len(v.Declarations)-1]
}

// Fields returns a struct's own fields.
func (v *Value) Fields() []*Field {
	if declaration := v.Struct(); declaration != nil {
		return declaration.Fields
	}
	return nil
}

func (v *Value) child(field *Field) *Value {
	child := &Value{Type: field.Type, reading: v.reading}
	if field.Markers.Get(crdmarkers.SchemalessName) == nil {
		child = v.reading.ValueOf(field.Type)
	}
	child.Parent = v
	child.Step = finding.SchemaStep{Property: field.Property}
	child.Field = field
	return child
}

// Properties returns the values of a struct's own fields, and then of those that it inlines. A name may repeat.
func (v *Value) Properties() []*Value {
	return v.propertiesOf(v, nil)
}

func (v *Value) propertiesOf(owner *Value, inlined []*Field) []*Value {
	var own, inner []*Value
	for _, field := range owner.Fields() {
		child := v.child(field)
		child.Inlined = inlined
		switch {
		case !field.IsInline:
			own = append(own, child)
		case !slices.Contains(inlined, field):
			inner = append(inner, v.propertiesOf(child, append(slices.Clip(inlined), field))...)
		}
	}
	return append(own, inner...)
}

// Element returns the value of a list's items or a map's values, or nil.
func (v *Value) Element() *Value {
	container, isContainer := v.shape.(interface{ Elem() types.Type })
	if !isContainer {
		return nil
	}
	element := v.reading.ValueOf(container.Elem())
	element.Parent = v
	element.Step = finding.SchemaStep{IsElement: true}
	element.Field = v.Field
	return element
}

// Innermost passes all lists and maps.
func (v *Value) Innermost() *Value {
	// A list can be its own item.
	const maxDepth = 16
	for range maxDepth {
		element := v.Element()
		if element == nil {
			break
		}
		v = element
	}
	return v
}

// Follow returns the value one step beneath, or nil if Go has none.
func (v *Value) Follow(step finding.SchemaStep) *Value {
	if step.IsElement {
		return v.Element()
	}
	for _, property := range v.Properties() {
		if property.Step == step {
			return property
		}
	}
	return nil
}

// Steps returns the way to the value from its whole object.
func (v *Value) Steps() (steps []finding.SchemaStep) {
	for ; v.Parent != nil; v = v.Parent {
		steps = append(steps, v.Step)
	}
	slices.Reverse(steps)
	return steps
}

// IsObjectMeta reports whether the value is Kubernetes' metadata, whose schema depends on an option of controller-gen.
func (v *Value) IsObjectMeta() bool {
	return slices.ContainsFunc(v.Declarations, func(declaration *Declaration) bool {
		return NameOf(declaration.Object.Type()) == "k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta"
	})
}
