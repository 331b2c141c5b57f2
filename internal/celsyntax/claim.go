package celsyntax

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// claim is one alternative of a rule.
type claim struct {
	// text is the whole expression or, if limit is set, the side that is compared with it.
	text  string
	limit ref.Val
	// isUpper is set when the limit is the most that text may be, and isStrict when the limit itself fails.
	isUpper, isStrict bool
}

func claimOf(e ast.Expr) claim {
	call := e.AsCall()
	operator := call.FunctionName()
	leftIsSmaller := operator == operators.Less || operator == operators.LessEquals
	if leftIsSmaller || mirrored[operator] != "" {
		for i, argument := range call.Args() {
			if argument.Kind() == ast.LiteralKind {
				return claim{
					text: canonical(call.Args()[1-i], nil), limit: argument.AsLiteral(),
					isUpper: leftIsSmaller == (i == 1), isStrict: operator == operators.Less || operator == operators.Greater,
				}
			}
		}
	}
	return claim{text: canonical(e, nil)}
}

func (c claim) implies(other claim) bool {
	if c.text != other.text || c.isUpper != other.isUpper || (c.limit == nil) != (other.limit == nil) {
		return false
	}
	if c.limit == nil {
		return true
	}
	limit, isOrdered := c.limit.(traits.Comparer)
	if !isOrdered {
		return false
	}
	switch limit.Compare(other.limit) {
	case types.IntZero:
		return c.isStrict || !other.isStrict
	case types.IntNegOne:
		return c.isUpper
	case types.IntOne:
		return !c.isUpper
	}
	return false
}
