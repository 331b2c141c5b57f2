package gotypes

import (
	"go/ast"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// target is the Go side of one node of a schema.
type target struct {
	// position is that of the field's name, or the kind's.
	position token.Pos
	scope    scope
	goType   ast.Expr
	// markers are those that apply to the node, with a field's before its type's, which they override.
	markers []marker
}

// through moves on to the definition of the target's named type.
func (t target) through(named *namedType) target {
	markers := slices.Concat(t.markers, named.markers)
	return target{position: t.position, scope: named.scope, goType: named.spec.Type, markers: markers}
}

// follow passes pointers and names, up to a struct, a list, a map or a type with no source.
func (p *program) follow(t target) target {
	seen := map[*namedType]bool{}
	for {
		switch goType := t.goType.(type) {
		case *ast.StarExpr:
			t.goType = goType.X
		case *ast.ParenExpr:
			t.goType = goType.X
		case *ast.IndexExpr:
			t.goType = goType.X
		case *ast.IndexListExpr:
			t.goType = goType.X
		default:
			named := p.lookUp(t.scope, goType)
			if named == nil || seen[named] {
				return t
			}
			seen[named] = true
			t = t.through(named)
		}
	}
}

func (p *program) step(from target, step finding.SchemaStep) (target, bool) {
	if !step.IsElement {
		return p.field(from, step.Property, map[*ast.StructType]bool{})
	}
	element := target{position: from.position, scope: from.scope, markers: itemMarkers(from.markers)}
	switch container := from.goType.(type) {
	case *ast.ArrayType:
		element.goType = container.Elt
	case *ast.MapType:
		element.goType = container.Value
	}
	return element, element.goType != nil
}

// field finds a property among a struct's own fields, and then among those of the structs that it inlines.
func (p *program) field(owner target, property string, seen map[*ast.StructType]bool) (target, bool) {
	structure, isStruct := owner.goType.(*ast.StructType)
	if !isStruct || seen[structure] {
		return target{}, false
	}
	seen[structure] = true
	var inlined []target
	previousEnd := structure.Fields.Opening
	for _, field := range structure.Fields.List {
		candidate := target{position: field.Pos(), scope: owner.scope, goType: field.Type}
		switch name, isInline := jsonName(field); {
		case isInline:
			inlined = append(inlined, candidate)
		case name == property:
			candidate.markers = p.markersBetween(owner.scope.file, previousEnd, field.Pos())
			return candidate, true
		}
		previousEnd = field.End()
	}
	for _, inner := range inlined {
		if found, isThere := p.field(p.follow(inner), property, seen); isThere {
			return found, true
		}
	}
	return target{}, false
}

// jsonName reads a field's tag. As in controller-gen, a tag with no name inlines the field.
func jsonName(field *ast.Field) (name string, isInline bool) {
	tags := ""
	if field.Tag != nil {
		tags, _ = strconv.Unquote(field.Tag.Value) // The parser has accepted the literal.
	}
	tag, isTagged := reflect.StructTag(tags).Lookup("json")
	if !isTagged {
		return "", len(field.Names) == 0
	}
	name, options, _ := strings.Cut(tag, ",")
	return name, name == "" || slices.Contains(strings.Split(options, ","), "inline")
}
