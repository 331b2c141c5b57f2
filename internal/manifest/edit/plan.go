package edit

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/manifest"
)

// mapping is a map node with the text around it.
type mapping struct {
	document *manifest.Decoded
	node     *yaml.Node
	// owner is the key whose value it is.
	owner *yaml.Node
}

// plan turns changes into splices. In flow style, neighbours share commas, so each map takes one
// change at a time and the rest are postponed.
func plan(document *manifest.Decoded, changes []change) (splices []splice, postponed []change, err error) {
	busy := map[*yaml.Node]bool{}
	for _, c := range changes {
		parent, hasParent := document.Find(c.path.Parent())
		entry, exists := document.Find(c.path)
		m := mapping{document: document, node: parent.Value, owner: parent.Key}
		if exists {
			m.node = entry.Parent
		}
		isFlow := m.node.Style&yaml.FlowStyle != 0
		switch {
		case c.remove && !exists:
		case m.node.Kind == yaml.AliasNode:
			return nil, nil, errShared
		case !hasParent || m.node.Kind != yaml.MappingNode:
			return nil, nil, fmt.Errorf("%s is not a map", c.path.Parent())
		case isFlow && busy[m.node]:
			postponed = append(postponed, c)
		case isFlow:
			busy[m.node] = true
			splices = append(splices, m.changeFlow(c, slices.Index(m.node.Content, entry.Key)))
		case exists && !m.startsLine(entry.Key) || !exists && !m.startsLine(m.node.Content[0]):
			return nil, nil, errors.New("a key to change does not start its line")
		case exists:
			splices = append(splices, m.changeBlock(c, entry))
		default:
			splices = append(splices, m.insertBlock(c))
		}
	}
	return splices, postponed, nil
}

// successor returns the index in Content before which a new key keeps a sorted map sorted.
func (m mapping) successor(key string) int {
	i := len(m.node.Content)
	for i > 0 && m.node.Content[i-2].Value > key {
		i -= 2
	}
	return i
}

func (m mapping) lineStart(offset int) int {
	return strings.LastIndexByte(m.document.Text[:offset], '\n') + 1
}

// lineEnd returns the offset of the line's break.
func (m mapping) lineEnd(offset int) int {
	line, _, _ := strings.Cut(m.document.Text[offset:], "\n")
	return offset + len(strings.TrimSuffix(line, "\r"))
}

func (m mapping) startsLine(key *yaml.Node) bool {
	offset := m.document.OffsetOf(key)
	return strings.Trim(m.document.Text[m.lineStart(offset):offset], " ") == ""
}

func (m mapping) newline() string {
	offset := m.document.OffsetOf(m.node)
	before, after := m.document.Text[:m.lineStart(offset)], m.document.Text[m.lineEnd(offset):]
	if strings.HasSuffix(before, "\r\n") || strings.HasPrefix(after, "\r") {
		return "\r\n"
	}
	return "\n"
}

var quotedScalar = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)

func doubleQuoted(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

// blockScalar writes a string as controller-gen would, but never over several lines.
func blockScalar(text string) string {
	written, err := sigsyaml.Marshal(text)
	if line := strings.TrimSuffix(string(written), "\n"); err == nil && !strings.Contains(line, "\n") {
		return line
	}
	return doubleQuoted(text)
}
