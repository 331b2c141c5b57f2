package roundtrip

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/gotypes"
)

// decoderOf returns the embedded type from which a struct gets its UnmarshalJSON, if it has no MarshalJSON to make up for that.
func decoderOf(goType types.Type) types.Type {
	goType = gotypes.Pointee(goType)
	method := gotypes.Method(goType, "UnmarshalJSON")
	if method == nil || gotypes.Method(goType, "MarshalJSON") != nil || types.Identical(receiverOf(method), goType) {
		return nil
	}
	return receiverOf(method)
}

// isWithin reports whether a property comes to its struct through an embedded type.
func (n *node) isWithin(embedded types.Type) bool {
	return slices.ContainsFunc(n.Inlined, func(field *gotypes.Field) bool {
		return types.Identical(gotypes.Pointee(field.Type), embedded)
	})
}

// bodies holds the types of the expressions in each package's MarshalJSON methods, which controller-tools does not check.
type bodies map[*loader.Package]*types.Info

// mismatch returns what a type's own code writes, and a hint, if that can be told and is of another type than the schema's.
func (b bodies) mismatch(n *node) (sends any, hint string) {
	goType := gotypes.Pointee(n.Type)
	if n.schema.Type == "" || knownAs(goType) != nil {
		return nil, ""
	}
	method := cmp.Or(gotypes.Method(goType, "MarshalJSON"), gotypes.Method(goType, "MarshalText"))
	if method == nil {
		return nil, ""
	}
	written := []string{"string"}
	if method.Name() == "MarshalJSON" {
		written = b.written(method, n.Declarations)
	}
	fits := func(name string) bool {
		return name == "" || name == n.schema.Type || name == "integer" && n.schema.Type == "number"
	}
	if len(written) == 0 || slices.ContainsFunc(written, fits) {
		return nil, ""
	}
	name := types.TypeString(goType, unqualified)
	const format = "%s.%s writes JSON of type %s; mark %[1]s +kubebuilder:validation:Type=%[3]s"
	hint = fmt.Sprintf(format, name, method.Name(), written[0])
	if n.schema.Format != "" {
		hint += ` and +kubebuilder:validation:Format=""`
	}
	return zeroOf(&crdschema.Schema{Type: written[0]}), hint
}

// written lists the JSON type of what each return statement of a method gives, with "" where that cannot be told.
func (b bodies) written(method *types.Func, declarations []*gotypes.Declaration) (names []string) {
	isBeside := func(each *gotypes.Declaration) bool { return each.Package.Types == method.Pkg() }
	index := slices.IndexFunc(declarations, isBeside)
	if index < 0 {
		return nil
	}
	pkg := declarations[index].Package
	for _, file := range pkg.Syntax {
		for _, declaration := range file.Decls {
			function, isFunction := declaration.(*ast.FuncDecl)
			if !isFunction || function.Name.Pos() != method.Pos() || function.Body == nil {
				continue
			}
			ast.Inspect(function.Body, func(node ast.Node) bool {
				if statement, returns := node.(*ast.ReturnStmt); returns && !givesNothing(statement) {
					names = append(names, typeOfJSON(statement, b.of(pkg)))
				}
				_, isClosure := node.(*ast.FuncLit)
				return !isClosure
			})
		}
	}
	return names
}

// givesNothing is true of a return with an error, or with null.
func givesNothing(statement *ast.ReturnStmt) bool {
	if len(statement.Results) == 0 {
		return false
	}
	result := types.ExprString(statement.Results[0])
	return result == "nil" || result == `[]byte("null")` || result == "json.Marshal(nil)"
}

func (b bodies) of(pkg *loader.Package) *types.Info {
	if b[pkg] != nil {
		return b[pkg]
	}
	var files []*ast.File
	for _, file := range pkg.Syntax {
		files = append(files, withOnlyMarshallers(file))
	}
	b[pkg] = &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	config := types.Config{Importer: checkedImports{pkg}, Error: func(error) {}}
	// Most imports have not been read, so there are errors. What depends on those has no type, and the rest has.
	_, _ = config.Check(pkg.PkgPath, pkg.Fset, files, b[pkg])
	return b[pkg]
}

func withOnlyMarshallers(file *ast.File) *ast.File {
	copied := *file
	copied.Decls = slices.Clone(file.Decls)
	for i, declaration := range copied.Decls {
		if function, isFunction := declaration.(*ast.FuncDecl); isFunction && function.Name.Name != "MarshalJSON" {
			signature := *function
			signature.Body = nil
			copied.Decls[i] = &signature
		}
	}
	return &copied
}

// checkedImports gives the packages that controller-tools has checked.
type checkedImports struct {
	of *loader.Package
}

func (c checkedImports) Import(path string) (*types.Package, error) {
	if imported := c.of.Imports()[path]; imported != nil && imported.Types != nil && imported.Types.Complete() {
		return imported.Types, nil
	}
	return nil, errors.New("its source is not read")
}

// writesQuote matches the start of an expression that gives a JSON string.
var writesQuote = regexp.MustCompile(
	`^(\[\]byte\()?(strconv\.(Append)?Quote\(|(fmt\.Sprintf\(|fmt\.Appendf\(nil, )?("%q"|"\\"|` + "`\"))")

// typeOfJSON knows json.Marshal of a plain value, and the usual ways to quote a text.
func typeOfJSON(statement *ast.ReturnStmt, info *types.Info) string {
	if len(statement.Results) == 0 {
		return ""
	}
	result := statement.Results[0]
	if writesQuote.MatchString(types.ExprString(result)) {
		return "string"
	}
	call, isCall := result.(*ast.CallExpr)
	if !isCall || types.ExprString(call.Fun) != "json.Marshal" || len(call.Args) != 1 {
		return ""
	}
	written := types.ExprString(call.Args[0])
	if strings.HasSuffix(written, ".String()") || strings.HasPrefix(written, "fmt.Sprint") {
		return "string"
	}
	argument := info.TypeOf(call.Args[0])
	if argument == nil || marshaller(gotypes.Pointee(argument)) != nil {
		return ""
	}
	return typeOfShape(gotypes.Pointee(argument).Underlying())
}

func typeOfShape(shape types.Type) string {
	switch shape := shape.(type) {
	case *types.Basic:
		switch info := shape.Info(); {
		case info&types.IsString != 0:
			return "string"
		case info&types.IsBoolean != 0:
			return "boolean"
		case info&types.IsInteger != 0:
			return "integer"
		}
	case *types.Map:
		return "object"
	case *types.Slice:
		if types.Identical(shape.Elem().Underlying(), types.Typ[types.Byte]) {
			return "string"
		}
		return "array"
	}
	// A float may be whole, and a struct may embed a marshaller that was not read.
	return ""
}
