package gotemplate

import (
	"cmp"
	"slices"
	"text/template/parse"
)

// Call is one command of a pipeline. In a | f b, the arguments of f are b and then a.
type Call struct {
	Position parse.Pos
	Callee   parse.Node
	Args     []parse.Node
}

// LastCall returns the command that gives a pipeline its value.
func LastCall(pipe *parse.PipeNode) Call {
	last := len(pipe.Cmds) - 1
	command := pipe.Cmds[last]
	call := Call{Position: command.Pos, Callee: command.Args[0], Args: slices.Clone(command.Args[1:])}
	if last > 0 {
		call.Args = append(call.Args, firstCommands(pipe, last))
	}
	return call
}

func firstCommands(pipe *parse.PipeNode, count int) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: pipe.Pos, Cmds: pipe.Cmds[:count]}
}

// Function returns the name of the function that is called, or "" for a method or a plain value.
func (c Call) Function() string {
	if identifier, isFunction := c.Callee.(*parse.IdentifierNode); isFunction {
		return identifier.Ident
	}
	return ""
}

// method returns the name of the method that is called, or "". A field that is given no argument is taken for data.
func (c Call) method() string {
	fields := Fields(c.Callee)
	if len(fields) == 0 || len(c.Args) == 0 {
		return ""
	}
	return fields[len(fields)-1]
}

// Calls returns every command, in the order of the text.
func (t *Template) Calls() []Call {
	var calls []Call
	for node := range t.Nodes() {
		if pipe, isPipe := node.(*parse.PipeNode); isPipe {
			for i := range pipe.Cmds {
				calls = append(calls, LastCall(firstCommands(pipe, i+1)))
			}
		}
	}
	slices.SortFunc(calls, func(a, b Call) int { return cmp.Compare(a.Position, b.Position) })
	return calls
}

// Fields returns a and b for each of .a.b, $x.a.b and (f).a.b, and nothing for other nodes.
func Fields(node parse.Node) []string {
	switch node := node.(type) {
	case *parse.FieldNode:
		return node.Ident
	case *parse.VariableNode:
		return node.Ident[1:]
	case *parse.ChainNode:
		return node.Field
	}
	return nil
}

// Unwrap returns the operand of a pipeline that is nothing more, such as (.a). Other nodes are returned as they are.
func Unwrap(node parse.Node) parse.Node {
	if pipe, isPipe := node.(*parse.PipeNode); isPipe && len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) == 1 {
		return Unwrap(pipe.Cmds[0].Args[0])
	}
	return node
}

// Literal returns the text of a string constant.
func Literal(node parse.Node) (string, bool) {
	if constant, isString := Unwrap(node).(*parse.StringNode); isString {
		return constant.Text, true
	}
	return "", false
}
