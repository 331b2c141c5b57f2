package flow

import (
	"slices"
	"text/template/parse"
)

// roles has what each of some functions takes its arguments for.
var roles = byName(map[Role][]string{
	Text: {
		"quote", "squote", "toString", "printf", "print", "b64enc", "b64dec", "sha256sum", "trunc", "replace", "trimSuffix",
		"trimPrefix", "lower", "upper", "trim", "indent", "nindent", "contains", "hasPrefix", "hasSuffix", "semverCompare",
		"split", "splitList", "regexMatch", "regexFind", "regexReplaceAll", "cat", "title",
	},
	Number: {"int", "int64", "float64", "add", "add1", "sub", "mul", "div", "max", "min", "until", "atoi"},
	Dumped: {"toYaml", "toJson", "toRawJson", "toPrettyJson", "toYamlPretty", "toToml", "mustToJson", "mustToYaml"},
	Listed: {"first", "last", "concat", "uniq", "compact", "sortAlpha", "initial", "rest"},
	Mapped: {"keys", "values", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"},
})

func byName(functions map[Role][]string) map[string]Role {
	all := map[string]Role{}
	for role, names := range functions {
		for _, name := range names {
			all[name] = role
		}
	}
	return all
}

// keepers give back their last argument, as far as a condition can tell.
var keepers = []string{
	"toString", "lower", "trim", "indent", "nindent", "int", "int64", "float64", "deepCopy", "mustDeepCopy", "uniq",
	"compact", "sortAlpha",
}

// call takes a piped value as the last argument.
func (w *walker) call(s scope, function *parse.IdentifierNode, args []*Expr) *Expr {
	name, at := function.Ident, function.Pos
	if role, hasRole := roles[name]; hasRole {
		for _, arg := range args {
			w.use(s, at, arg, role)
		}
	}
	switch {
	case name == "dict":
		return dictOf(args)
	case name == "list" || name == "tuple":
		return combine(List, args...)
	case len(args) == 0:
		return nil
	case slices.Contains(keepers, name):
		return args[len(args)-1]
	case name == "len":
		return args[0].length()
	case name == "fail":
		w.flow.Refusals = append(w.flow.Refusals, s.guards)
		return nil
	case name == "not" || name == "empty":
		return Negation(args[0])
	case name == "and":
		return combine(And, args...)
	case name == "or" || name == "coalesce":
		w.test(s, at, combine(Or, args[:len(args)-1]...))
		return combine(Or, args...)
	case name == "first":
		return args[0].at(constant(int64(0)))
	case len(args) == 1:
		return nil
	}
	return w.callWithTwo(s, name, at, args)
}

// callWithTwo is for the functions that take two arguments or more.
func (w *walker) callWithTwo(s scope, name string, at parse.Pos, args []*Expr) *Expr {
	first, second, last := args[0], args[1], args[len(args)-1]
	switch name {
	case "include":
		define, _ := first.text()
		return w.enter(w.defines[define], define, second, s.guards)
	case "tpl":
		w.use(s, at, first, Text)
		return first
	case "default":
		w.test(s, at, second)
		return combine(Or, second, first)
	case "required":
		w.flow.Refusals = append(w.flow.Refusals, s.guards.with(Negation(second)))
		return second
	case "ternary":
		w.test(s, at, last)
		return combine(Choice, last, first, constant(true), second)
	case "join":
		w.use(s, at, second, Listed)
		w.use(s, at, second.field(Item), Text)
		return nil
	case "has", "mustHas":
		return w.has(s, at, first, second)
	case "index", "get", "hasKey":
		for _, key := range args[1:] {
			first = first.at(key)
		}
		return first
	case "dig":
		for _, key := range args[:len(args)-2] {
			last = last.at(key)
		}
		w.test(s, at, last)
		return combine(Or, last, args[len(args)-2])
	case "contains", "hasPrefix", "hasSuffix":
		return combine(Equal, second, first) // The text itself is the plainest that does.
	case "omit", "pick":
		w.use(s, at, first, Mapped)
		return first
	}
	return comparison(name, args)
}

func (w *walker) has(s scope, at parse.Pos, item, list *Expr) *Expr {
	if api, isText := item.text(); isText && list.is(capabilities) {
		return &Expr{Op: Serves, Literal: api}
	}
	if list.is(List) {
		return comparison("eq", append([]*Expr{item}, list.Args...))
	}
	w.use(s, at, list, Listed)
	return combine(Has, item, list)
}

// comparison returns nil for any other function.
func comparison(name string, args []*Expr) *Expr {
	switch name {
	case "eq":
		var alternatives []*Expr
		for _, other := range args[1:] {
			alternatives = append(alternatives, equal(args[0], other))
		}
		return combine(Or, alternatives...)
	case "ne":
		return Negation(equal(args[0], args[1]))
	case "gt":
		return combine(Exceeds, args[0], args[1])
	case "lt":
		return combine(Exceeds, args[1], args[0])
	case "le":
		return Negation(combine(Exceeds, args[0], args[1]))
	case "ge":
		return Negation(combine(Exceeds, args[1], args[0]))
	}
	return nil
}

func equal(a, b *Expr) *Expr {
	if b != nil && b.isLength {
		a, b = b, a
	}
	switch {
	case a == nil || !a.isLength:
		return combine(Equal, a, b)
	case b.is(Constant) && b.Literal == int64(0):
		return Negation(a)
	}
	return nil
}

func (e *Expr) length() *Expr {
	if e == nil {
		return nil
	}
	measured := *e
	measured.isLength = true
	return &measured
}

func dictOf(args []*Expr) *Expr {
	e := &Expr{Op: dict}
	for pair := range slices.Chunk(args, 2) {
		key, isText := pair[0].text()
		if !isText || len(pair) < 2 {
			return nil
		}
		e.keys = append(e.keys, key)
		e.Args = append(e.Args, pair[1])
	}
	return e
}

// at returns what index gives for one key or number.
func (e *Expr) at(key *Expr) *Expr {
	if name, isText := key.text(); isText {
		return e.field(name)
	}
	if !key.is(Constant) {
		return nil
	}
	index, _ := key.Literal.(int64)
	switch {
	case !e.is(List):
		return e.field(Item)
	case index >= 0 && int(index) < len(e.Args):
		return e.Args[index]
	}
	return nil
}
