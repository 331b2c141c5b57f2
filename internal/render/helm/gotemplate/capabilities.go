package gotemplate

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

var apiName = regexp.MustCompile(`[a-z0-9.-]+/v\d\w*(/\w+)?`)

// APIsTestedOtherwise returns the APIs that are named in tests such as: has "example.com/v1" .Capabilities.APIVersions
// Those given to the method Has are among them, for text that WithHasCalls is not applied to, such as a value that tpl runs.
func (t *Template) APIsTestedOtherwise() []string {
	if !t.Uses("APIVersions") {
		return nil
	}
	apis := map[string]bool{}
	for _, call := range t.Calls() {
		if call.Function() != "has" && call.Function() != "mustHas" && call.method() != "Has" {
			continue
		}
		var operands []parse.Node
		for _, argument := range call.Args {
			operands = appendNodes(operands, argument)
		}
		for _, operand := range operands {
			text, _ := Literal(operand)
			for _, api := range apiName.FindAllString(text, -1) {
				apis[api] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(apis))
}

// WithHasCalls returns the text with each method call X.Has ARG turned into: function X ARG
// A function can be replaced in a render, and a method cannot. Every line keeps its number.
// A template that does not use APIVersions is returned as it is.
func (t *Template) WithHasCalls(function string) string {
	if !t.Contains(".Has") || !t.Uses("APIVersions") {
		return t.text
	}
	type edit struct {
		remove int
		insert string
	}
	edits := map[int]edit{}
	for _, call := range t.Calls() {
		if call.method() != "Has" {
			continue
		}
		start := int(call.Position)
		method := calleeEnd(call) - len(".Has")
		if method == start {
			edits[start] = edit{remove: len(".Has"), insert: function + " ."}
			continue
		}
		edits[start] = edit{insert: function + " "}
		edits[method] = edit{remove: len(".Has")}
	}
	var text strings.Builder
	copied := 0
	for _, offset := range slices.Sorted(maps.Keys(edits)) {
		text.WriteString(t.text[copied:offset])
		text.WriteString(edits[offset].insert)
		copied = offset + edits[offset].remove
	}
	text.WriteString(t.text[copied:])
	return text.String()
}

// calleeEnd returns the offset after the last field of a method call.
func calleeEnd(call Call) int {
	if chain, isChain := call.Callee.(*parse.ChainNode); isChain {
		// A chain's position is that of its first field.
		return int(chain.Pos) + len("."+strings.Join(chain.Field, "."))
	}
	return int(call.Position) + len(call.Callee.String())
}
