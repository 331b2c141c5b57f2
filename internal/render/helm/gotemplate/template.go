// Package gotemplate answers questions about the source of a Helm template, without running it.
package gotemplate

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template/parse"
)

// Template is the source of one template file, with its define blocks. It is safe for concurrent use.
// Text that does not parse has no actions: reporting it is left to Helm.
type Template struct {
	name   string
	text   string
	parsed func() syntax
	digest func() int
}

type syntax struct {
	// nodes holds every node, each before those within it. The blocks follow one another as they start in the text.
	nodes   []parse.Node
	defines []string
	// bodies has the template's own, and that of each define block, by their names.
	bodies map[string]*parse.ListNode
}

// New is cheap: the text is parsed only when a question cannot be answered without that.
func New(name, text string) *Template {
	t := &Template{name: name, text: text}
	t.parsed = sync.OnceValue(t.parse)
	t.digest = sync.OnceValue(t.hash)
	return t
}

// Name returns the name that New was given.
func (t *Template) Name() string {
	return t.name
}

// Defines returns the names of the define blocks.
func (t *Template) Defines() []string {
	if !t.Contains("define", "block") {
		return nil
	}
	return slices.Clone(t.parsed().defines)
}

// Body returns that of a define block or, for the template's own name, what is outside those. It may be nil.
func (t *Template) Body(name string) *parse.ListNode {
	return t.parsed().bodies[name]
}

// Text returns the source.
func (t *Template) Text() string {
	return t.text
}

// Contains reports whether any of the words is in the text, be it in an action or not. It parses nothing.
func (t *Template) Contains(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(t.text, word) })
}

// Nodes yields every node of the template and of its define blocks. They are shared, and must not be changed.
func (t *Template) Nodes() iter.Seq[parse.Node] {
	return slices.Values(t.parsed().nodes)
}

func (t *Template) parse() syntax {
	root := parse.New(t.name)
	root.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	if _, err := root.Parse(t.text, "", "", trees); err != nil {
		return syntax{}
	}
	byPosition := func(a, b *parse.Tree) int { return cmp.Compare(a.Root.Pos, b.Root.Pos) }
	parsed := syntax{bodies: map[string]*parse.ListNode{}}
	for _, tree := range slices.SortedFunc(maps.Values(trees), byPosition) {
		parsed.nodes = appendNodes(parsed.nodes, tree.Root)
		parsed.bodies[tree.Name] = tree.Root
		if tree != root {
			parsed.defines = append(parsed.defines, tree.Name)
		}
	}
	return parsed
}

// Line returns that of a position, from 1.
func (t *Template) Line(position parse.Pos) int {
	return 1 + strings.Count(t.text[:position], "\n")
}

// appendNodes appends a node and all that is within it.
func appendNodes(nodes []parse.Node, node parse.Node) []parse.Node {
	nodes = append(nodes, node)
	for _, child := range children(node) {
		nodes = appendNodes(nodes, child)
	}
	return nodes
}

func children(node parse.Node) []parse.Node {
	switch node := node.(type) {
	case *parse.ListNode:
		return node.Nodes
	case *parse.ActionNode:
		return []parse.Node{node.Pipe}
	case *parse.IfNode:
		return branchChildren(&node.BranchNode)
	case *parse.RangeNode:
		return branchChildren(&node.BranchNode)
	case *parse.WithNode:
		return branchChildren(&node.BranchNode)
	case *parse.TemplateNode:
		if node.Pipe != nil {
			return []parse.Node{node.Pipe}
		}
	case *parse.PipeNode:
		commands := make([]parse.Node, len(node.Cmds))
		for i, command := range node.Cmds {
			commands[i] = command
		}
		return commands
	case *parse.CommandNode:
		return node.Args
	case *parse.ChainNode:
		return []parse.Node{node.Node}
	}
	return nil
}

func branchChildren(branch *parse.BranchNode) []parse.Node {
	if branch.ElseList == nil {
		return []parse.Node{branch.Pipe, branch.List}
	}
	return []parse.Node{branch.Pipe, branch.List, branch.ElseList}
}
