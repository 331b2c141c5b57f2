package dropdowns

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/crd"
)

// reportUnreached accounts for each marker that no schema led to.
func (t *Tracer) reportUnreached(roots []crd.TypeIdent) {
	used := usedTypes{}
	for _, root := range roots {
		if object := root.Package.Types.Scope().Lookup(root.Name); object != nil {
			used.add(object.Type())
		}
	}
	for _, m := range t.markers {
		switch {
		case m.reached:
		case m.typeName == "":
			t.Problems.Add(m.at, "controller-tools ignores a marker here; "+
				"put it directly above a struct field or a type declaration")
		case used[m.pkg.Types.Path()+"."+m.typeName]:
			t.Problems.Add(m.at, fmt.Sprintf("controller-tools ignores this marker in %s: it is on an alias or a skipped field, "+
				"or inside a schemaless or self-marshalling type; mark the field that uses it instead", m.typeName))
		case slices.Contains(t.Context.Roots, m.pkg):
			t.Warnings.Add(m.at, fmt.Sprintf("warning: no CRD uses %s, so this marker has no effect", m.typeName))
		}
	}
}

// usedTypes holds the qualified names of the types that a kind is made of in Go, with or without a schema.
type usedTypes map[string]bool

func (u usedTypes) add(goType types.Type) {
	switch goType := goType.(type) {
	case *types.Alias:
		if u.addName(goType.Obj()) {
			u.add(goType.Rhs())
		}
	case *types.Named:
		if u.addName(goType.Obj()) {
			u.add(goType.Underlying())
		}
	case *types.Map:
		u.add(goType.Key())
		u.add(goType.Elem())
	case interface{ Elem() types.Type }:
		u.add(goType.Elem())
	case *types.Struct:
		for i := range goType.NumFields() {
			if reflect.StructTag(goType.Tag(i)).Get("json") != "-" {
				u.add(goType.Field(i).Type())
			}
		}
	}
}

func (u usedTypes) addName(name *types.TypeName) (isNew bool) {
	if name.Pkg() == nil {
		return false
	}
	key := name.Pkg().Path() + "." + name.Name()
	isNew = !u[key]
	u[key] = true
	return isNew
}
