package flow

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
)

// Flow is what a chart's templates do with its values.
type Flow struct {
	Arms []Arm
	Uses []Use
	// Refusals has, for each fail and required, the conditions under which it stops the render.
	Refusals []Guards
	// IsCut is set if the templates are too intricate to be followed to their end.
	IsCut bool
}

// Guards are conditions that all hold, the outermost first.
type Guards []*Expr

func (g Guards) with(conditions ...*Expr) Guards {
	return append(slices.Clip(g), conditions...)
}

// Arm is one way to reach an arm. That of a define block has one for each call.
type Arm struct {
	gotemplate.Arm
	Guards Guards
}

// Use is one of a value.
type Use struct {
	Path   Path
	As     Role
	Guards Guards
	// Key is the last key of YAML that the template has written by then.
	Key string
	// Template and Position say where it is, and Root which template it is rendered for.
	Template *gotemplate.Template
	Position parse.Pos
	Root     string
}

// Role is what a value is used as.
type Role int

// The roles.
const (
	// Tested values are in a condition, or have a default.
	Tested Role = iota
	Text
	Number
	// Dumped values go through toYaml or the like.
	Dumped
	// Listed and Mapped values are walked or searched as one or the other. A range with two variables may be either.
	Listed
	Mapped
)

// File is a template, with the path of its chart's values.
type File struct {
	Syntax *gotemplate.Template
	Prefix Path
	// OnlyDefines leaves out what it renders itself.
	OnlyDefines bool
	// Switches are the values that must be on for it to be rendered.
	Switches []Path
}

// Follow reads the files of a chart. Of two define blocks with one name, the first counts.
func Follow(files []File) *Flow {
	w := &walker{flow: &Flow{}, defines: map[string]*gotemplate.Template{}}
	for _, file := range slices.Backward(files) {
		for _, name := range file.Syntax.Defines() {
			w.defines[name] = file.Syntax
		}
	}
	for _, file := range files {
		name := file.Syntax.Name()
		if !file.OnlyDefines && !strings.HasPrefix(path.Base(name), "_") {
			w.root = name
			var guards Guards
			for _, path := range file.Switches {
				guards = append(guards, &Expr{Op: Value, Path: path})
			}
			w.enter(file.Syntax, name, &Expr{Op: top, Path: file.Prefix}, guards)
		}
	}
	return w.flow
}

type walker struct {
	flow    *Flow
	defines map[string]*gotemplate.Template
	// calls are the define blocks that it is within.
	calls     []string
	root, key string
	steps     int
}

// scope is where in a template the walker is.
type scope struct {
	template  *gotemplate.Template
	dot       *Expr
	guards    Guards
	variables map[string]*variable
	// output collects pairs of a condition and what is written under it. outer counts the guards of the call.
	output *[]*Expr
	outer  int
}

type variable struct {
	value *Expr
	// depth counts the guards of its declaration.
	depth int
}

// enter walks a template or a define block, and returns the first thing that it writes.
func (w *walker) enter(template *gotemplate.Template, name string, dot *Expr, guards Guards) *Expr {
	const deepest = 12
	if template == nil || slices.Contains(w.calls, name) || len(w.calls) > deepest {
		return nil
	}
	w.calls = append(w.calls, name)
	defer func() { w.calls = w.calls[:len(w.calls)-1] }()
	var output []*Expr
	variables := map[string]*variable{"$": {value: dot}}
	own := scope{template: template, dot: dot, guards: guards, variables: variables, output: &output, outer: len(guards)}
	w.list(own, template.Body(name))
	return combine(Choice, append(output, constant(true), constant(""))...)
}

var lastKey = regexp.MustCompile(`([\w./-]+)"?:[\s"'|>-]*$`)

func (w *walker) list(s scope, list *parse.ListNode) {
	const mostSteps = 400_000
	if list == nil {
		return
	}
	s.variables = maps.Clone(s.variables)
	for _, node := range list.Nodes {
		if w.steps++; w.steps > mostSteps {
			w.flow.IsCut = true
			return
		}
		switch node := node.(type) {
		case *parse.TextNode:
			w.text(s, strings.TrimSpace(string(node.Text)))
		case *parse.ActionNode:
			if value := w.pipeline(s, node.Pipe); len(node.Pipe.Decl) == 0 {
				w.use(s, node.Pos, value, Text)
				s.write(value)
				w.key = ""
			}
		case *parse.TemplateNode:
			s.write(w.enter(w.defines[node.Name], node.Name, w.pipeline(s, node.Pipe), s.guards))
		default:
			if branch := gotemplate.AsBranch(node); branch != nil {
				w.branch(s, branch)
			}
		}
	}
}

func (w *walker) text(s scope, text string) {
	if text == "" {
		return
	}
	s.write(constant(text))
	w.key = ""
	if match := lastKey.FindStringSubmatch(text[strings.LastIndexByte(text, '\n')+1:]); match != nil {
		w.key = match[1]
	}
}

func (s scope) write(value *Expr) {
	*s.output = append(*s.output, combine(And, s.guards[s.outer:]...), value)
}

func (w *walker) branch(s scope, branch *parse.BranchNode) {
	s.variables = maps.Clone(s.variables)
	condition := w.pipeline(s, branch.Pipe)
	taken, other := s, s
	taken.guards = s.guards.with(condition)
	other.guards = s.guards.with(Negation(condition))
	number := s.template.BranchOf(branch)
	w.flow.Arms = append(w.flow.Arms,
		Arm{gotemplate.Arm{Branch: number, IsTaken: true}, taken.guards}, Arm{gotemplate.Arm{Branch: number}, other.guards})
	if branch.NodeType == parse.NodeRange {
		w.loop(s, taken, branch, condition)
	} else {
		w.test(s, branch.Pos, condition)
		if branch.NodeType == parse.NodeWith {
			taken.dot = condition
		}
		w.list(taken, branch.List)
	}
	w.list(other, branch.ElseList)
	w.key = ""
}

// loop takes the scopes around the range and within it.
func (w *walker) loop(outer, inner scope, branch *parse.BranchNode, collection *Expr) {
	declared := branch.Pipe.Decl
	role := Listed
	if len(declared) > 1 && !isIndexName(declared[0].Ident[0]) {
		role = Mapped
	}
	w.use(outer, branch.Pos, collection, role)
	items := []*Expr{collection.field(Item)}
	if collection.is(List) && len(collection.Args) > 0 {
		items = collection.Args
	}
	for _, item := range items {
		inner.dot = item
		for i, name := range declared {
			inner.variables[name.Ident[0]] = &variable{depth: len(inner.guards)}
			if i == len(declared)-1 {
				inner.variables[name.Ident[0]].value = item
			}
		}
		w.list(inner, branch.List)
	}
}

func isIndexName(name string) bool {
	return slices.Contains([]string{"$i", "$j", "$idx", "$_"}, name) || strings.Contains(strings.ToLower(name), "index")
}

func (w *walker) test(s scope, at parse.Pos, condition *Expr) {
	for _, path := range condition.Paths() {
		w.use(s, at, &Expr{Op: Value, Path: path}, Tested)
	}
}

// use notes that of each value which an expression may be.
func (w *walker) use(s scope, at parse.Pos, value *Expr, role Role) {
	if value.is(Value) && len(value.Path) > 0 {
		use := Use{Path: value.Path, As: role, Guards: s.guards, Key: w.key, Template: s.template, Position: at, Root: w.root}
		w.flow.Uses = append(w.flow.Uses, use)
	}
	conditions, values := value.Outcomes()
	for i, outcome := range values {
		own := s
		own.guards = s.guards.with(conditions[i])
		w.use(own, at, outcome, role)
		s.guards = s.guards.with(Negation(conditions[i]))
	}
}

func (w *walker) pipeline(s scope, pipe *parse.PipeNode) (value *Expr) {
	if pipe == nil {
		return nil
	}
	for i, command := range pipe.Cmds {
		var args []*Expr
		for _, node := range command.Args[1:] {
			args = append(args, w.operand(s, node))
		}
		if i > 0 {
			args = append(args, value)
		}
		value = w.command(s, command.Args[0], args)
	}
	for _, declared := range pipe.Decl {
		name := declared.Ident[0]
		if known := s.variables[name]; pipe.IsAssign && known != nil {
			condition := combine(And, s.guards[min(known.depth, len(s.guards)):]...)
			known.value = combine(Choice, condition, value, constant(true), known.value)
		} else {
			s.variables[name] = &variable{value: value, depth: len(s.guards)}
		}
	}
	return value
}

func (w *walker) command(s scope, callee parse.Node, args []*Expr) *Expr {
	if function, isFunction := callee.(*parse.IdentifierNode); isFunction {
		return w.call(s, function, args)
	}
	if len(args) == 0 {
		return w.operand(s, callee)
	}
	fields := gotemplate.Fields(callee)
	if api, isText := args[0].text(); isText && slices.Contains(fields, "APIVersions") {
		return &Expr{Op: Serves, Literal: api}
	}
	return nil
}

func (w *walker) operand(s scope, node parse.Node) (value *Expr) {
	switch node := node.(type) {
	case *parse.DotNode, *parse.FieldNode:
		value = s.dot
	case *parse.VariableNode:
		if known := s.variables[node.Ident[0]]; known != nil {
			value = known.value
		}
	case *parse.ChainNode:
		value = w.operand(s, node.Node)
	case *parse.PipeNode:
		return w.pipeline(s, node)
	case *parse.IdentifierNode:
		return w.call(s, node, nil)
	case *parse.StringNode:
		return constant(node.Text)
	case *parse.BoolNode:
		return constant(node.True)
	case *parse.NilNode:
		return constant(nil)
	case *parse.NumberNode:
		if node.IsInt {
			return constant(node.Int64)
		}
	}
	for _, key := range gotemplate.Fields(node) {
		value = value.field(key)
	}
	return value
}
