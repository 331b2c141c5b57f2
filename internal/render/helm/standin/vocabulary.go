// Package standin makes up objects for Helm's lookup to find, in which whatever a chart's templates ask for is set.
package standin

import (
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
)

// Vocabulary is what a chart's templates may read from a looked-up object. It goes by the names of fields,
// and does not follow values: it only has to be generous, since a render then tries it out.
type Vocabulary struct {
	names    map[string]bool
	children map[string][]string
	lists    map[string]bool
	// expected holds the first constant that a field is compared with.
	expected map[string]any
}

// Learn reads those of a chart's templates that a looked-up object may reach.
func Learn(templates []*gotemplate.Template) *Vocabulary {
	v := &Vocabulary{names: map[string]bool{}, children: map[string][]string{}, lists: map[string]bool{}, expected: map[string]any{}}
	for _, template := range relevant(templates) {
		for node := range template.Nodes() {
			v.learnNode(node)
		}
		for _, call := range template.Calls() {
			v.learnCall(call)
		}
	}
	return v
}

// relevant returns, by name, the helper files and the templates that look something up or include what does.
func relevant(templates []*gotemplate.Template) []*gotemplate.Template {
	clues := []string{"lookup"}
	for _, template := range templates {
		if template.Uses("lookup") {
			clues = append(clues, template.Defines()...)
		}
	}
	picked := slices.DeleteFunc(slices.Clone(templates), func(template *gotemplate.Template) bool {
		return !strings.HasPrefix(path.Base(template.Name()), "_") && !template.Contains(clues...)
	})
	slices.SortFunc(picked, func(a, b *gotemplate.Template) int { return strings.Compare(a.Name(), b.Name()) })
	return picked
}

func (v *Vocabulary) learnNode(node parse.Node) {
	switch node := node.(type) {
	case *parse.StringNode:
		// Any text may end up as a key, by way of a variable or an argument.
		v.learnPath("", node.Text)
	case *parse.FieldNode, *parse.VariableNode:
		v.learnPath("", objectFields(node)...)
	case *parse.ChainNode:
		v.learnPath(fieldOf(node.Node), objectFields(node)...)
	case *parse.RangeNode:
		// With two variables, it is more often a map.
		if len(node.Pipe.Decl) < 2 {
			v.lists[subjectOf(node.Pipe)] = true
		}
	}
}

func (v *Vocabulary) learnCall(call gotemplate.Call) {
	switch call.Function() {
	case "first", "last", "mustFirst", "mustLast":
		for _, list := range call.Args {
			v.lists[subjectOf(list)] = true
		}
	case "eq":
		v.learnComparison(call.Args)
	}
	if container, keys := keyedAccess(call); container != nil {
		v.learnKeys(fieldOf(container), keys)
	}
}

// learnPath notes fields of which each is within the one before.
func (v *Vocabulary) learnPath(parent string, fields ...string) {
	for _, name := range fields {
		if name == "" {
			return
		}
		if parent != "" && !slices.Contains(v.children[parent], name) {
			v.children[parent] = append(v.children[parent], name)
		}
		v.names[name] = true
		parent = name
	}
}

func (v *Vocabulary) learnKeys(parent string, keys []parse.Node) {
	for _, key := range keys {
		if key.Type() == parse.NodeNumber {
			v.lists[parent] = true
			continue
		}
		name, _ := gotemplate.Literal(key)
		v.learnPath(parent, name)
		parent = name
	}
}

func (v *Vocabulary) learnComparison(operands []parse.Node) {
	first := slices.IndexFunc(operands, func(operand parse.Node) bool { return constantOf(operand) != nil })
	if first < 0 {
		return
	}
	for _, operand := range operands {
		if name := subjectOf(operand); name != "" && v.expected[name] == nil {
			v.expected[name] = constantOf(operands[first])
		}
	}
}
