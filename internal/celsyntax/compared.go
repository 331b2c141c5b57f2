package celsyntax

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// Compared returns, by the name of a field, the literals that an expression tests it against with ==, != or in.
func Compared(expression string) map[string][]any {
	literals := map[string][]any{}
	note := func(field, literal ast.Expr) {
		if field.Kind() != ast.SelectKind || literal.Kind() != ast.LiteralKind {
			return
		}
		name := field.AsSelect().FieldName()
		switch value := literal.AsLiteral().Value().(type) {
		case string, int64, float64, bool:
			literals[name] = append(literals[name], value)
		}
	}
	each(expression, func(e ast.Expr) {
		switch call := e.AsCall(); {
		case slices.Contains([]string{operators.Equals, operators.NotEquals}, call.FunctionName()):
			note(call.Args()[0], call.Args()[1])
			note(call.Args()[1], call.Args()[0])
		case isInListLiteral(call):
			for _, element := range call.Args()[1].AsList().Elements() {
				note(call.Args()[0], element)
			}
		}
	})
	return literals
}
