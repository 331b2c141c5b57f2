// Package flow follows a chart's values through its templates, without running them. It says which condition guards each
// arm, and what each value is used as. What it cannot follow is unknown, and a render then shows what happens.
package flow

import (
	"slices"
	"strings"
)

// Path leads to a value. The step Item stands for any item of a list or a map.
type Path []string

// Item is no key that values have.
const Item = "\x00"

// Child returns the path one step further.
func (p Path) Child(key string) Path {
	return append(slices.Clip(p), key)
}

// Within reports whether it is another path, or beneath that.
func (p Path) Within(other Path) bool {
	return len(p) >= len(other) && slices.Equal(p[:len(other)], other)
}

// Key is the same for equal paths.
func (p Path) Key() string {
	return strings.Join(p, "\x01")
}

// Name returns its last key.
func (p Path) Name() string {
	for _, step := range slices.Backward(p) {
		if step != Item {
			return step
		}
	}
	return ""
}

// Op is the kind of an expression.
type Op int

// The kinds. Those from Not on have Args.
const (
	// Value is the one at Path, Constant is Literal, and Serves tests for the API that Literal names.
	Value Op = iota
	Constant
	Serves
	Not
	And
	Or
	Equal
	// Has tests for an item in a list, and Exceeds for a value, or else its length, above a number.
	Has
	Exceeds
	// Choice has pairs of a condition and a value. The first whose condition holds counts.
	Choice
	List

	// These never reach a caller. top is what a template starts with, and Path leads to its values.
	top
	dict
	capabilities
)

// Expr is what is known of a value of a template. nil is one of which nothing is.
type Expr struct {
	Op      Op
	Path    Path
	Literal any
	Args    []*Expr

	// keys go with the Args of a dict.
	keys []string
	// isLength is set if the expression has been passed to len, which keeps its truth.
	isLength bool
	size     int
}

func constant(literal any) *Expr {
	return &Expr{Op: Constant, Literal: literal}
}

// combine gives up on an expression that would take long to evaluate.
func combine(op Op, args ...*Expr) *Expr {
	const largest = 300
	e := &Expr{Op: op, Args: args, size: 1}
	for _, arg := range args {
		if arg != nil {
			e.size += max(arg.size, 1)
		}
	}
	if e.size > largest && op != dict && op != List {
		return nil
	}
	return e
}

// Negation returns the expression that holds where a condition does not.
func Negation(condition *Expr) *Expr {
	return combine(Not, condition)
}

func (e *Expr) is(op Op) bool {
	return e != nil && e.Op == op
}

func (e *Expr) text() (string, bool) {
	if !e.is(Constant) {
		return "", false
	}
	text, isText := e.Literal.(string)
	return text, isText
}

// Outcomes returns the pairs of a Choice, or those that an Or stands for where it is used for its value.
func (e *Expr) Outcomes() (conditions, values []*Expr) {
	for i := 0; e.is(Choice) && i < len(e.Args); i += 2 {
		conditions, values = append(conditions, e.Args[i]), append(values, e.Args[i+1])
	}
	if e.is(Or) && len(e.Args) > 0 {
		return append(slices.Clone(e.Args[:len(e.Args)-1]), constant(true)), e.Args
	}
	return conditions, values
}

// builtInObjects are at the top, so that to ask a value for one is a mistake of the template.
var builtInObjects = []string{"Values", "Release", "Chart", "Capabilities", "Files", "Template", "Subcharts"}

// IsBuiltIn reports whether Helm gives each template an object of a name.
func IsBuiltIn(name string) bool {
	return slices.Contains(builtInObjects, name)
}

// field returns what a key, or Item, leads to.
func (e *Expr) field(key string) *Expr {
	switch {
	case e.is(top) && key == "Values":
		return &Expr{Op: Value, Path: e.Path, keys: []string{"global"}}
	case e.is(top) && key == "Capabilities", e.is(capabilities) && key == "APIVersions":
		return &Expr{Op: capabilities}
	case e.is(Value) && slices.Contains(e.keys, key): // A subchart gets those of the chart.
		return &Expr{Op: Value, Path: Path{key}}
	case e.is(Value) && !IsBuiltIn(key) && len(e.Path) < deepestPath:
		return &Expr{Op: Value, Path: e.Path.Child(key)}
	case e.is(dict) && slices.Contains(e.keys, key):
		return e.Args[slices.Index(e.keys, key)]
	case e.is(dict) && key != Item:
		return constant(nil)
	case e.is(Constant) && e.Literal == nil:
		return e
	case e.is(Choice) || e.is(Or):
		return e.each(func(value *Expr) *Expr { return value.field(key) })
	}
	return nil
}

const deepestPath = 16

// each applies a function to each outcome.
func (e *Expr) each(apply func(*Expr) *Expr) *Expr {
	conditions, values := e.Outcomes()
	var pairs []*Expr
	for i, value := range values {
		if value.is(top) {
			return apply(value) // What stands in for the top is the top too.
		}
		pairs = append(pairs, conditions[i], apply(value))
	}
	return combine(Choice, pairs...)
}

// Paths returns those of the values in it.
func (e *Expr) Paths() (paths []Path) {
	if e == nil {
		return nil
	}
	if e.Op == Value {
		return []Path{e.Path}
	}
	for _, arg := range e.Args {
		if e.Op < top {
			paths = append(paths, arg.Paths()...)
		}
	}
	return paths
}
