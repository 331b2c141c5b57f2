package celsyntax

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// State is one way that a field can be.
type State struct {
	Present bool
	// Value is a string or a bool, or nil for any value.
	Value any
}

// States lists every way that a field beneath self can be when its parent is there, or nothing if that is not known.
// With no fields, it is asked about self.
type States func(fields []string) []State

// maxCases bounds the work of one proof.
const maxCases = 20000

// Case gives the states of some fields beneath self, by their names with dots between.
type Case map[string]State

// HoldsInEveryCase reports whether a rule is true in each combination of states that the known rules allow.
// It understands has(), logic, counting, and comparisons with literals. Anything else may have any result.
// If not, it also returns a case in which the rule may fail, or nil.
func HoldsInEveryCase(rule string, known []string, states States) (holds bool, doubtful Case) {
	goal, parses := parseForProof(rule)
	if !parses {
		return false, nil
	}
	p := &proof{goal: goal, states: states, assumed: Case{}}
	for _, other := range known {
		if premise, parses := parseForProof(other); parses {
			p.premises = append(p.premises, premise)
		}
	}
	holds = p.holds()
	return holds, p.doubtful
}

// proof splits on one field at a time. Its evaluation gives nil for a result that is not known.
type proof struct {
	goal     ast.Expr
	premises []ast.Expr
	states   States
	assumed  Case
	doubtful Case
	// undecided lists the fields that the latest evaluation read, and that have no assumed state yet.
	undecided [][]string
	cases     int
}

func (p *proof) holds() bool {
	p.cases++
	p.undecided = nil
	if p.evaluate(p.goal) == types.True {
		return true
	}
	for _, premise := range p.premises {
		if result := p.evaluate(premise); result != nil && result != types.True {
			return true
		}
	}
	if len(p.undecided) == 0 || p.cases > maxCases {
		p.doubtful = maps.Clone(p.assumed)
		return false
	}
	fields := p.undecided[0]
	key := strings.Join(fields, ".")
	defer delete(p.assumed, key)
	for _, state := range p.states(fields) {
		p.assumed[key] = state
		if !p.holds() {
			return false
		}
	}
	return true
}

var errNoSuchKey = types.NewErr("no such key")

// read gives the value of a field or, for has(), whether it is there.
func (p *proof) read(e ast.Expr, onlyPresence bool) ref.Val {
	var fields []string
	for ; e.Kind() == ast.SelectKind; e = e.AsSelect().Operand() {
		fields = slices.Insert(fields, 0, e.AsSelect().FieldName())
	}
	if e.AsIdent() != "self" {
		return nil
	}
	var state State
	for depth := range len(fields) + 1 {
		if depth > 0 && !state.Present {
			return errNoSuchKey
		}
		var isAssumed bool
		state, isAssumed = p.assumed[strings.Join(fields[:depth], ".")]
		if !isAssumed {
			if len(p.states(fields[:depth])) > 0 {
				p.undecided = append(p.undecided, fields[:depth])
			}
			return nil
		}
	}
	switch {
	case onlyPresence:
		return types.Bool(state.Present)
	case !state.Present:
		return errNoSuchKey
	case state.Value == nil:
		return nil
	}
	return types.DefaultTypeAdapter.NativeToValue(state.Value)
}

func (p *proof) evaluate(e ast.Expr) ref.Val {
	switch e.Kind() {
	case ast.LiteralKind:
		return e.AsLiteral()
	case ast.IdentKind, ast.SelectKind:
		return p.read(e, false)
	case ast.CallKind:
		return p.call(e.AsCall())
	}
	return nil
}

func (p *proof) evaluateAll(expressions []ast.Expr) (results []ref.Val) {
	for _, e := range expressions {
		results = append(results, p.evaluate(e))
	}
	return results
}

func (p *proof) call(call ast.CallExpr) ref.Val {
	name, arguments := call.FunctionName(), call.Args()
	if result, isCount := p.compareCount(name, arguments); isCount {
		return result
	}
	switch {
	case call.IsMemberFunction():
		return nil
	case name == operators.Has && len(arguments) == 1:
		return p.read(arguments[0], true)
	case name == operators.LogicalAnd:
		return combine(p.evaluateAll(arguments), types.False)
	case name == operators.LogicalOr:
		return combine(p.evaluateAll(arguments), types.True)
	case name == operators.Conditional:
		switch condition := p.evaluate(arguments[0]); condition {
		case types.True:
			return p.evaluate(arguments[1])
		case types.False:
			return p.evaluate(arguments[2])
		case errNoSuchKey:
			return condition
		}
		return nil
	case isInListLiteral(call):
		arguments = append([]ast.Expr{arguments[0]}, arguments[1].AsList().Elements()...)
	case !slices.Contains(strictOperators, name):
		return nil
	}
	values := p.evaluateAll(arguments)
	if slices.Contains(values, nil) {
		return nil
	}
	if slices.ContainsFunc(values, types.IsError) {
		return errNoSuchKey
	}
	return operate(name, values)
}

// compareCount decides a comparison of a count as soon as the fields that are still open can no longer change it.
// Without that, "exactly one of" would take a case for each subset of its fields.
func (p *proof) compareCount(operator string, arguments []ast.Expr) (result ref.Val, isCount bool) {
	if !slices.Contains(comparisons, operator) || arguments[1].Kind() != ast.LiteralKind {
		return nil, false
	}
	conditions, isCount := counted(arguments[0])
	if !isCount || !allTestPresence(conditions) {
		return nil, false
	}
	var least, most types.Int
	for _, holds := range p.evaluateAll(conditions) {
		if holds == types.True {
			least++
		}
		if holds != types.False {
			most++
		}
	}
	result = operate(operator, []ref.Val{least, arguments[1].AsLiteral()})
	for count := least + 1; count <= most; count++ {
		if operate(operator, []ref.Val{count, arguments[1].AsLiteral()}) != result {
			return nil, true
		}
	}
	return result, true
}

// combine is && or ||, where the decisive value wins even over an error.
func combine(values []ref.Val, decisive types.Bool) ref.Val {
	switch {
	case slices.Contains(values, ref.Val(decisive)):
		return decisive
	case slices.Contains(values, nil):
		return nil
	case slices.ContainsFunc(values, types.IsError):
		return errNoSuchKey
	}
	return !decisive
}

var comparisons = []string{
	operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals,
}

// strictOperators fail if any operand does.
var strictOperators = append([]string{operators.LogicalNot, operators.Add}, comparisons...)

func operate(operator string, values []ref.Val) ref.Val {
	left := values[0]
	equalsAnother := slices.ContainsFunc(values[1:], func(other ref.Val) bool { return left.Equal(other) == types.True })
	switch operator {
	case operators.LogicalNot:
		return types.Bool(left == types.False)
	case operators.Equals, operators.In:
		return types.Bool(equalsAnother)
	case operators.NotEquals:
		return types.Bool(!equalsAnother)
	}
	a, leftIsWhole := left.(types.Int)
	b, rightIsWhole := values[1].(types.Int)
	if !leftIsWhole || !rightIsWhole {
		return nil
	}
	switch operator {
	case operators.Add:
		return a.Add(b)
	case operators.Less:
		return types.Bool(a < b)
	case operators.LessEquals:
		return types.Bool(a <= b)
	case operators.Greater:
		return types.Bool(a > b)
	}
	return types.Bool(a >= b)
}
