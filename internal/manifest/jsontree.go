package manifest

import (
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// jsonTree gives JSON the positions that YAML has. A YAML parser cannot: it refuses some valid
// JSON, such as escaped surrogate pairs.
func jsonTree(text string) (*yaml.Node, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	open := []*yaml.Node{{}}
	line, column := 1, 1
	counted := 0
	for len(open) > 1 || len(open[0].Content) == 0 {
		start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n,:"))
		for _, r := range text[counted:start] {
			column++
			if r == '\n' {
				line, column = line+1, 1
			}
		}
		counted = start
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		parent := open[len(open)-1]
		node := &yaml.Node{Kind: yaml.ScalarNode, Line: line, Column: column, Value: fmt.Sprint(token)}
		switch token {
		case json.Delim('}'), json.Delim(']'):
			open = open[:len(open)-1]
			continue
		case json.Delim('{'):
			node.Kind = yaml.MappingNode
			node.Style = yaml.FlowStyle
			open = append(open, node)
		case json.Delim('['):
			node.Kind = yaml.SequenceNode
			node.Style = yaml.FlowStyle
			open = append(open, node)
		case nil:
			node.Value = "null"
		}
		if _, isString := token.(string); isString {
			node.Style = yaml.DoubleQuotedStyle
		}
		parent.Content = append(parent.Content, node)
	}
	return open[0].Content[0], nil
}
