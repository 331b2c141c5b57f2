package gotemplate

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"text/template/parse"
)

// Arm is one outcome of an if, a with or a range. It is the same for every template with the same text.
type Arm struct {
	Branch  int
	IsTaken bool
}

// BranchOf returns the number of an if, a with or a range of the template.
func (t *Template) BranchOf(branch *parse.BranchNode) int {
	return t.digest()<<28 | int(branch.Pipe.Pos)
}

func (t *Template) hash() int {
	hash := fnv.New32()
	_, _ = hash.Write([]byte(t.text)) // A hash takes any bytes.
	return int(hash.Sum32())
}

// AsBranch returns nil for a node that is no if, with or range.
func AsBranch(node parse.Node) *parse.BranchNode {
	switch node := node.(type) {
	case *parse.IfNode:
		return &node.BranchNode
	case *parse.WithNode:
		return &node.BranchNode
	case *parse.RangeNode:
		return &node.BranchNode
	}
	return nil
}

// Traced returns the text with each condition piped through a function, which also gets the number of its branch.
// Every line stays where it is.
func (t *Template) Traced(function string) string {
	var branches []*parse.BranchNode
	for node := range t.Nodes() {
		if branch := AsBranch(node); branch != nil {
			branches = append(branches, branch)
		}
	}
	slices.SortFunc(branches, func(a, b *parse.BranchNode) int { return cmp.Compare(a.Pipe.Pos, b.Pipe.Pos) })
	var out strings.Builder
	copied := 0
	for _, branch := range branches {
		end := endOfPipeline(t.text, int(branch.Pipe.Pos))
		fmt.Fprintf(&out, "%s | %s %d ", t.text[copied:end], function, t.BranchOf(branch))
		copied = end
	}
	return out.String() + t.text[copied:]
}

// endOfPipeline returns where the action ends that goes on at an offset of a text which parses.
func endOfPipeline(text string, at int) int {
	var quote byte
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case quote != 0 && quote != '`' && c == '\\':
			at++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '`' || c == '\'':
			quote = c
		case strings.HasPrefix(text[at:], "}}"), c <= ' ' && strings.HasPrefix(text[at+1:], "-}}"):
			return at
		}
	}
	return len(text)
}
