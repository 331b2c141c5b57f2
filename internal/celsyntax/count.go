package celsyntax

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
)

// counted returns the conditions of an expression that counts how many of them hold. That is written as
// (a ? 1 : 0) + (b ? 1 : 0), or as [a, b].filter(x, x).size().
func counted(e ast.Expr) (conditions []ast.Expr, isCount bool) {
	call := e.AsCall()
	switch name, arguments := call.FunctionName(), call.Args(); {
	case name == operators.Add:
		left, leftCounts := counted(arguments[0])
		right, rightCounts := counted(arguments[1])
		return slices.Concat(left, right), leftCounts && rightCounts
	case name == operators.Conditional:
		return arguments[:1], arguments[1].AsLiteral() == types.IntOne && arguments[2].AsLiteral() == types.IntZero
	case name == overloads.Size && call.IsMemberFunction():
		return testedItems(call.Target(), operators.Filter)
	case name == overloads.Size && len(arguments) == 1:
		return testedItems(arguments[0], operators.Filter)
	}
	return nil, false
}

// testedItems returns the items of a list that is written out, if a macro asks only whether each is true.
func testedItems(e ast.Expr, macro string) (items []ast.Expr, isSo bool) {
	call := e.AsCall()
	if call.FunctionName() != macro || !call.IsMemberFunction() || len(call.Args()) != 2 {
		return nil, false
	}
	list := call.Target().AsList()
	variable, test := call.Args()[0].AsIdent(), call.Args()[1]
	if equals := test.AsCall(); equals.FunctionName() == operators.Equals && equals.Args()[1].AsLiteral() == types.True {
		test = equals.Args()[0]
	}
	return list.Elements(), list.Size() > 0 && len(list.OptionalIndices()) == 0 && variable != "" && test.AsIdent() == variable
}

// withOneSpelling rewrites each count as a sum in a fixed order, and "at least one" as a chain of ||.
// Only tests with has() count here, for which no spelling fails where another does not.
func withOneSpelling(root ast.Expr) ast.Expr {
	factory := ast.NewExprFactory()
	one, zero := factory.NewLiteral(0, types.IntOne), factory.NewLiteral(0, types.IntZero)
	join := func(operator string, operands []ast.Expr) ast.Expr {
		joined := factory.CopyExpr(operands[0])
		for _, operand := range operands[1:] {
			joined = factory.NewCall(0, operator, joined, operand)
		}
		return joined
	}
	sum := func(conditions []ast.Expr) ast.Expr {
		var terms []ast.Expr
		for _, condition := range conditions {
			terms = append(terms, factory.NewCall(0, operators.Conditional, condition, one, zero))
		}
		slices.SortFunc(terms, func(a, b ast.Expr) int { return strings.Compare(canonical(a, nil), canonical(b, nil)) })
		return join(operators.Add, terms)
	}
	ast.PostOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		if conditions, isCount := counted(e); isCount && allTestPresence(conditions) {
			e.SetKindCase(sum(conditions))
		}
		if conditions, isSo := testedItems(e, operators.ExistsOne); isSo && allTestPresence(conditions) {
			e.SetKindCase(factory.NewCall(0, operators.Equals, sum(conditions), one))
		}
		if conditions, isSo := testedItems(e, operators.Exists); isSo && allTestPresence(conditions) {
			e.SetKindCase(join(operators.LogicalOr, conditions))
		}
		if conditions, isSo := atLeastOne(e); isSo && allTestPresence(conditions) {
			e.SetKindCase(join(operators.LogicalOr, conditions))
		}
	}))
	return root
}

func atLeastOne(e ast.Expr) (conditions []ast.Expr, isSo bool) {
	call := e.AsCall()
	limit, compares := map[string]types.Int{operators.GreaterEquals: 1, operators.Greater: 0}[call.FunctionName()]
	if !compares || call.Args()[1].AsLiteral() != limit {
		return nil, false
	}
	return counted(call.Args()[0])
}

// allTestPresence reports whether each condition is has(self.name), which cannot fail.
func allTestPresence(conditions []ast.Expr) bool {
	return !slices.ContainsFunc(conditions, func(e ast.Expr) bool {
		call := e.AsCall()
		if call.FunctionName() != operators.Has || len(call.Args()) != 1 {
			return true
		}
		fields, isField := fieldsOf(call.Args()[0])
		return !isField || len(fields) != 1
	})
}

// parseForProof parses a rule into a form that means the same.
func parseForProof(rule string) (ast.Expr, bool) {
	root, parses := parse(rule)
	if !parses {
		return nil, false
	}
	return withOneSpelling(root), true
}
