package e2e

import (
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/cozystack/crdgate/internal/testkit"
)

const modulePrefix = "github.com/cozystack/crdgate/"

func TestReleasedGoAPI(t *testing.T) {
	dependOnSource(t)
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: testkit.Path()}
	public, err := packages.Load(config, "./generator/...", "./markers/...", "./validate/...")
	require.NoError(t, err)
	current := surface{}
	for _, pkg := range public {
		require.Empty(t, pkg.Errors)
		if strings.Contains(pkg.PkgPath+"/", "/internal/") {
			continue
		}
		scope := pkg.Types.Scope()
		for _, name := range scope.Names() {
			if object := scope.Lookup(name); object.Exported() {
				current.addObject(object)
			}
		}
	}
	current.assertKeeps(t, "go-api.txt")
}

func (s surface) addObject(object types.Object) {
	name := qualifier(object.Pkg()) + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		s.add("%s const %s = %s", name, typeText(object.Type()), object.Val().ExactString())
	case *types.Var:
		s.add("%s var %s", name, typeText(object.Type()))
	case *types.Func:
		s.add("%s %s", name, typeText(object.Type()))
	case *types.TypeName:
		s.addType(name, object.Type())
		s.addMethods(name, "value", object.Type())
		s.addMethods(name, "pointer", types.NewPointer(object.Type()))
	}
}

func (s surface) addType(name string, declared types.Type) {
	if types.Comparable(declared) {
		s.add("%s is comparable", name)
	}
	structure, isStruct := declared.Underlying().(*types.Struct)
	if !isStruct {
		// An interface is one line, since a method more breaks those who implement it.
		s.add("%s type %s", name, typeText(declared.Underlying()))
		return
	}
	s.add("%s type struct", name)
	for i := range structure.NumFields() {
		field := structure.Field(i)
		if !field.Exported() {
			continue
		}
		s.add("%s.%s field %s", name, field.Name(), typeText(field.Type()))
		if tag := structure.Tag(i); tag != "" {
			s.add("%s.%s tag %s", name, field.Name(), tag)
		}
	}
}

func (s surface) addMethods(name, receiverKind string, receiver types.Type) {
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			s.add("%s.%s on a %s %s", name, method.Obj().Name(), receiverKind, typeText(method.Type()))
		}
	}
}

// typeText leaves out the names of a function's parameters and results, which no caller depends on.
func typeText(t types.Type) string {
	if signature, isFunction := t.(*types.Signature); isFunction {
		t = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, qualifier)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for variable := range tuple.Variables() {
		variables = append(variables, types.NewParam(variable.Pos(), variable.Pkg(), "", variable.Type()))
	}
	return types.NewTuple(variables...)
}

func qualifier(pkg *types.Package) string {
	return strings.TrimPrefix(pkg.Path(), modulePrefix)
}
