// Package celsyntax answers questions about CEL expressions from their parse, without types.
package celsyntax

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// With no macros, all() and has() stay the calls that they are written as.
var sharedParser = sync.OnceValue(func() *parser.Parser {
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
	utilruntime.Must(err)
	return p
})

func parse(expression string) (ast.Expr, bool) {
	parsed, errs := sharedParser().Parse(common.NewTextSource(expression))
	if len(errs.GetErrors()) > 0 {
		return nil, false
	}
	return parsed.Expr(), true
}

func each(expression string, visit func(ast.Expr)) {
	if root, parses := parse(expression); parses {
		ast.PreOrderVisit(root, ast.NewExprVisitor(visit))
	}
}

// Calls reports whether an expression calls a function or method of this name.
func Calls(expression, function string) (calls bool) {
	each(expression, func(e ast.Expr) { calls = calls || e.Kind() == ast.CallKind && e.AsCall().FunctionName() == function })
	return calls
}

// ForEstimate rewrites an expression so that today's cost estimator knows as little as an older one:
// the result of an unsized call has no known size, and a free global function gets empty strings.
func ForEstimate(expression string, unsized, free []string) string {
	if !slices.ContainsFunc(slices.Concat(unsized, free), func(name string) bool { return strings.Contains(expression, name) }) {
		return expression
	}
	root, parses := parse(expression)
	if !parses {
		return expression
	}
	factory := ast.NewExprFactory()
	rewritten := false
	ast.PostOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		switch call := e.AsCall(); {
		case slices.Contains(unsized, call.FunctionName()):
			none := factory.NewMemberCall(0, "none", factory.NewIdent(0, "optional"))
			e.SetKindCase(factory.NewMemberCall(0, "orValue", none, factory.CopyExpr(e)))
			rewritten = true
		case slices.Contains(free, call.FunctionName()) && !call.IsMemberFunction():
			for _, argument := range call.Args() {
				argument.SetKindCase(factory.NewLiteral(0, types.String("")))
			}
			rewritten = true
		}
	}))
	if !rewritten {
		return expression
	}
	return cmp.Or(unparse(root), expression)
}

// unparse returns "" for the few expressions that cel-go cannot write back.
func unparse(e ast.Expr) string {
	text, _ := parser.Unparse(e, ast.NewSourceInfo(nil), parser.WrapOnColumn(math.MaxInt))
	return text
}
