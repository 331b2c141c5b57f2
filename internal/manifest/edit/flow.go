package edit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// changeFlow edits a map in braces, which includes all JSON. index is that of the key in Content, or -1.
func (m mapping) changeFlow(c change, index int) splice {
	content := m.node.Content
	switch {
	case index < 0:
		return m.insertFlow(c)
	case !c.remove:
		return splice{m.document.OffsetOf(content[index+1]), m.flowEnd(content[index+1]), m.flowValue(c)}
	}
	start, end := m.document.OffsetOf(content[index]), m.flowEnd(content[index+1])
	if comma := followingComma.FindString(m.document.Text[end:]); comma != "" {
		return splice{start, end + len(comma), ""}
	}
	before := strings.TrimRight(m.document.Text[:start], " \t\r\n")
	if index > 0 && strings.HasSuffix(before, ",") {
		start = len(before) - 1
	}
	return splice{start, end, ""}
}

var followingComma = regexp.MustCompile(`^\s*,\s*`)

func (m mapping) insertFlow(c change) splice {
	content := m.node.Content
	entry := doubleQuoted(c.path.LastKey()) + ": " + m.flowValue(c)
	switch next := m.successor(c.path.LastKey()); {
	case len(content) == 0:
		inside := m.document.OffsetOf(m.node) + strings.IndexByte(m.document.Text[m.document.OffsetOf(m.node):], '{') + 1
		return splice{inside, inside, entry}
	case next == 0:
		first := m.document.OffsetOf(content[0])
		return splice{first, first, entry + "," + m.gap()}
	default:
		end := m.flowEnd(content[next-1])
		return splice{end, end, "," + m.gap() + entry}
	}
}

// gap returns the space that the map has before a key.
func (m mapping) gap() string {
	if len(m.node.Content) == 0 {
		return " "
	}
	before := m.document.Text[:m.document.OffsetOf(m.node.Content[len(m.node.Content)-2])]
	if indent := before[m.lineStart(len(before)):]; strings.TrimSpace(indent) == "" {
		return m.newline() + indent
	}
	return " "
}

func (m mapping) flowValue(c change) string {
	if c.entries == nil {
		return doubleQuoted(c.text)
	}
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(c.entries)) {
		entries = append(entries, doubleQuoted(key)+": "+doubleQuoted(c.entries[key]))
	}
	gap := m.gap()
	if gap == " " {
		return "{" + strings.Join(entries, ", ") + "}"
	}
	opening := m.document.Text[m.lineStart(m.document.OffsetOf(m.node)):]
	outerIndent := opening[:len(opening)-len(strings.TrimLeft(opening, " \t"))]
	inner := gap + cmp.Or(strings.TrimPrefix(gap, m.newline()+outerIndent), "  ")
	return "{" + inner + strings.Join(entries, ","+inner) + gap + "}"
}

var (
	plainInFlow = regexp.MustCompile(`^(?:[^,\]}\s]| +[^,\]}\s#])*`)
	closing     = regexp.MustCompile(`^(?:[^\]}#]|#.*)*[\]}]`)
)

// flowEnd returns the offset just after a node in flow style.
func (m mapping) flowEnd(node *yaml.Node) int {
	offset := m.document.OffsetOf(node)
	if node.Kind == yaml.ScalarNode || node.Kind == yaml.AliasNode {
		return offset + len(cmp.Or(quotedScalar.FindString(m.document.Text[offset:]), plainInFlow.FindString(m.document.Text[offset:])))
	}
	if len(node.Content) > 0 {
		offset = m.flowEnd(node.Content[len(node.Content)-1])
	}
	return offset + len(closing.FindString(m.document.Text[offset:]))
}
