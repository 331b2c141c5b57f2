package celsyntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// Implied reports whether the form of the known rules shows that a rule holds wherever they do.
// Spacing, parentheses, quotes, variable names and the order of && and || make no difference,
// and a bound follows from a tighter one.
// absent says which fields beneath self no object has.
func Implied(rule string, known []string, absent func(fields []string) bool) bool {
	if slices.Contains(known, rule) {
		return true
	}
	root, parses := parseForProof(rule)
	if !parses {
		return false
	}
	var facts [][]claim
	for _, other := range known {
		if otherRoot, parses := parseForProof(other); parses {
			for _, clause := range operands(otherRoot, operators.LogicalAnd) {
				facts = append(facts, alternatives(clause))
			}
		}
	}
	for _, clause := range operands(root, operators.LogicalAnd) {
		options := alternatives(clause)
		follows := slices.ContainsFunc(facts, func(fact []claim) bool {
			return !slices.ContainsFunc(fact, func(option claim) bool { return !slices.ContainsFunc(options, option.implies) })
		})
		if !follows && evaluate(clause, absent) != yes {
			return false
		}
	}
	return true
}

// Equivalent reports whether the form of two rules shows that they hold for the same objects.
func Equivalent(a, b string) bool {
	noneAbsent := func([]string) bool { return false }
	return Implied(a, []string{b}, noneAbsent) && Implied(b, []string{a}, noneAbsent)
}

func operands(e ast.Expr, operator string) (all []ast.Expr) {
	if e.AsCall().FunctionName() != operator {
		return []ast.Expr{e}
	}
	for _, argument := range e.AsCall().Args() {
		all = append(all, operands(argument, operator)...)
	}
	return all
}

// isInListLiteral reports whether a call is "x in [a, b]", with at least one element and none that is optional.
func isInListLiteral(call ast.CallExpr) bool {
	if call.FunctionName() != operators.In {
		return false
	}
	list := call.Args()[1].AsList()
	return len(list.Elements()) > 0 && len(list.OptionalIndices()) == 0
}

func alternatives(clause ast.Expr) (options []claim) {
	for _, option := range operands(clause, operators.LogicalOr) {
		call := option.AsCall()
		if !isInListLiteral(call) {
			options = append(options, claimOf(option))
			continue
		}
		for _, element := range call.Args()[1].AsList().Elements() {
			options = append(options, claimOf(ast.NewExprFactory().NewCall(0, operators.Equals, call.Args()[0], element)))
		}
	}
	return options
}

var (
	mirrored = map[string]string{operators.Greater: operators.Less, operators.GreaterEquals: operators.LessEquals}
	// binders are the macros whose first argument names a variable.
	binders = []string{
		"all", "exists", "exists_one", "existsOne", "filter", "map", "optMap", "optFlatMap", "transformList", "transformMap",
	}
)

// canonical writes an expression in a form that is the same for all its spellings. bound lists the variables in scope.
func canonical(e ast.Expr, bound []string) string {
	all := func(expressions []ast.Expr) (texts []string) {
		for _, each := range expressions {
			texts = append(texts, canonical(each, bound))
		}
		return texts
	}
	switch e.Kind() {
	case ast.IdentKind:
		for depth, name := range slices.Backward(bound) {
			if name == e.AsIdent() {
				return fmt.Sprint("$", depth)
			}
		}
	case ast.SelectKind:
		return canonical(e.AsSelect().Operand(), bound) + "." + e.AsSelect().FieldName()
	case ast.ListKind:
		return fmt.Sprint(all(e.AsList().Elements()), e.AsList().OptionalIndices())
	case ast.CallKind:
		call := e.AsCall()
		name := call.FunctionName()
		var arguments []string
		if call.IsMemberFunction() {
			arguments = all([]ast.Expr{call.Target()})
			if slices.Contains(binders, name) && len(call.Args()) > 1 {
				bound = append(slices.Clip(bound), call.Args()[0].AsIdent())
			}
		}
		if name == operators.LogicalAnd || name == operators.LogicalOr {
			arguments = all(operands(e, name))
		} else {
			arguments = append(arguments, all(call.Args())...)
		}
		if name == operators.In && call.Args()[1].Kind() == ast.ListKind && len(call.Args()[1].AsList().OptionalIndices()) == 0 {
			arguments[1] = fmt.Sprint(slices.Sorted(slices.Values(all(call.Args()[1].AsList().Elements()))))
		}
		if slices.Contains([]string{operators.LogicalAnd, operators.LogicalOr, operators.Equals, operators.NotEquals}, name) {
			slices.Sort(arguments)
		} else if mirrored[name] != "" {
			slices.Reverse(arguments)
		}
		return cmp.Or(mirrored[name], name) + "(" + strings.Join(arguments, ", ") + ")"
	}
	// What cannot be written back must equal nothing else.
	return cmp.Or(unparse(e), fmt.Sprintf("%p", e))
}

type truth int

const (
	no truth = iota
	maybe
	yes
)

// evaluate works out what it can from has() tests of absent fields.
func evaluate(e ast.Expr, absent func([]string) bool) truth {
	if constant, isBool := e.AsLiteral().(types.Bool); isBool {
		return truthOf(bool(constant))
	}
	argument := func(i int) truth { return evaluate(e.AsCall().Args()[i], absent) }
	switch name := e.AsCall().FunctionName(); {
	case name == operators.Has && len(e.AsCall().Args()) == 1:
		if fields, isField := fieldsOf(e.AsCall().Args()[0]); isField && absent(fields) {
			return no
		}
	case name == operators.LogicalNot:
		return yes - argument(0)
	case name == operators.LogicalAnd:
		return min(argument(0), argument(1))
	case name == operators.LogicalOr:
		return max(argument(0), argument(1))
	case name == operators.Conditional && argument(0) == yes:
		return argument(1)
	case name == operators.Conditional && argument(0) == no:
		return argument(2)
	case (name == operators.Equals || name == operators.NotEquals) && argument(0) != maybe && argument(1) != maybe:
		return truthOf((argument(0) == argument(1)) == (name == operators.Equals))
	}
	return maybe
}

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

func fieldsOf(e ast.Expr) (fields []string, isField bool) {
	for ; e.Kind() == ast.SelectKind; e = e.AsSelect().Operand() {
		fields = slices.Insert(fields, 0, e.AsSelect().FieldName())
	}
	return fields, e.AsIdent() == "self" || e.AsIdent() == "oldSelf"
}

// Vocabulary returns the names and the constants that an expression holds.
func Vocabulary(expression string) (names []string, constants []any) {
	each(expression, func(e ast.Expr) {
		switch e.Kind() {
		case ast.SelectKind:
			names = append(names, e.AsSelect().FieldName())
		case ast.IdentKind:
			names = append(names, e.AsIdent())
		case ast.LiteralKind:
			switch constant := e.AsLiteral().Value().(type) {
			case string:
				names = append(names, constant)
				constants = append(constants, constant)
			case int64, float64:
				constants = append(constants, constant)
			}
		}
	})
	return names, constants
}
