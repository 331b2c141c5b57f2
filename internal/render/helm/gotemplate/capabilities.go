package gotemplate

import (
	"maps"
	"regexp"
	"slices"
	"text/template/parse"
)

var apiName = regexp.MustCompile(`[a-z0-9.-]+/v\d\w*(/\w+)?`)

// TestedAPIs returns those that are given to the method Has, or named in tests such as:
// has "example.com/v1" .Capabilities.APIVersions
func (t *Template) TestedAPIs() []string {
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
