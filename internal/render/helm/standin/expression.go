package standin

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
)

// builtInObjects are what Helm itself gives to a template. No lookup is beneath them.
var builtInObjects = []string{"Values", "Release", "Chart", "Capabilities", "Files", "Template"}

// objectFields returns the fields in a chain such as $pod.status.phase, unless it leads into a built-in object.
func objectFields(node parse.Node) []string {
	fields := gotemplate.Fields(node)
	if slices.ContainsFunc(fields, func(field string) bool { return slices.Contains(builtInObjects, field) }) {
		return nil
	}
	return fields
}

// keyedAccess takes apart a call such as: index $service.spec "ports" 0
// The container is nil for any other call.
func keyedAccess(call gotemplate.Call) (container parse.Node, keys []parse.Node) {
	count := len(call.Args)
	if count < 2 {
		return nil, nil
	}
	switch call.Function() {
	case "index", "get", "hasKey":
		return call.Args[0], call.Args[1:]
	case "dig":
		// The default stands between the keys and the container.
		return call.Args[count-1], call.Args[:count-2]
	}
	return nil, nil
}

// fieldOf returns the name of the field whose very value an expression has, or "".
func fieldOf(node parse.Node) string {
	node = gotemplate.Unwrap(node)
	if fields := objectFields(node); len(fields) > 0 {
		return fields[len(fields)-1]
	}
	pipe, isPipe := node.(*parse.PipeNode)
	if !isPipe {
		return ""
	}
	call := gotemplate.LastCall(pipe)
	if _, keys := keyedAccess(call); len(keys) > 0 && call.Function() != "hasKey" {
		name, _ := gotemplate.Literal(keys[len(keys)-1])
		return name
	}
	if len(call.Args) == 2 && (call.Function() == "default" || call.Function() == "required") {
		return fieldOf(call.Args[1])
	}
	return ""
}

// subjectOf returns the name of the field that an expression is computed from, or "".
// A variable is taken to be named after its field.
func subjectOf(node parse.Node) string {
	if name := fieldOf(node); name != "" {
		return name
	}
	switch node := gotemplate.Unwrap(node).(type) {
	case *parse.VariableNode:
		if len(node.Ident) == 1 {
			return strings.TrimPrefix(node.Ident[0], "$")
		}
	case *parse.PipeNode:
		for _, argument := range slices.Backward(gotemplate.LastCall(node).Args) {
			if name := subjectOf(argument); name != "" {
				return name
			}
		}
	}
	return ""
}

// constantOf returns a text, a whole number or true, as decoded JSON holds them, and nil for anything else.
// False is left out, as it would close every gate that only asks whether the field is set.
func constantOf(node parse.Node) any {
	switch node := gotemplate.Unwrap(node).(type) {
	case *parse.StringNode:
		return node.Text
	case *parse.NumberNode:
		if node.IsInt {
			return node.Int64
		}
	case *parse.BoolNode:
		if node.True {
			return true
		}
	}
	return nil
}
