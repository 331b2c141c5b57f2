package edit

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cozystack/crdgate/internal/manifest"
)

// entryEnd returns the end of the last line of a block entry, before its break.
// Blank and comment lines after the value belong to what follows.
func (m mapping) entryEnd(key, value *yaml.Node) int {
	end := m.lineEnd(m.document.OffsetOf(key))
	offset := end
	for line := range strings.Lines(m.document.Text[end:]) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		isItem := value.Kind == yaml.SequenceNode && indent == key.Column-1 && strings.HasPrefix(content, "-")
		switch {
		case strings.TrimSpace(content) == "", content[0] == '#' && (indent < key.Column || !isBlockScalar(value)):
		case indent >= key.Column || isItem:
			end = m.lineEnd(offset)
		default:
			return end
		}
		offset += len(line)
	}
	return end
}

func isBlockScalar(node *yaml.Node) bool {
	return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
}

// insertBlock adds lines after a line's end, so that a file without a final newline stays so.
func (m mapping) insertBlock(c change) splice {
	key := c.path.LastKey()
	var after int
	if next := m.successor(key); next > 0 {
		after = m.entryEnd(m.node.Content[next-2], m.node.Content[next-1])
	} else if m.owner != nil {
		after = m.lineEnd(m.document.OffsetOf(m.owner))
	}
	line := m.newline() + m.indent() + blockScalar(key) + ":"
	if c.entries == nil {
		return splice{after, after, line + " " + blockScalar(c.text)}
	}
	return splice{after, after, line + m.nestedLines(c.entries)}
}

func (m mapping) indent() string {
	return strings.Repeat(" ", m.node.Content[0].Column-1)
}

// nestedLines indents by the step that the file uses for this map.
func (m mapping) nestedLines(entries map[string]string) string {
	step := 2
	if m.owner != nil {
		step = max(m.node.Content[0].Column-m.owner.Column, 1)
	}
	var lines strings.Builder
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		lines.WriteString(m.newline() + m.indent() + strings.Repeat(" ", step) + blockScalar(key) + ": " + blockScalar(entries[key]))
	}
	return lines.String()
}

func (m mapping) changeBlock(c change, entry manifest.Entry) splice {
	end := m.entryEnd(entry.Key, entry.Value)
	if c.remove {
		return m.removeBlock(entry, end)
	}
	keyStart := m.document.OffsetOf(entry.Key)
	afterColon := keyStart + strings.IndexByte(m.document.Text[keyStart:], ':') + 1
	start, valueEnd := afterColon, afterColon
	if entry.Value.Value != "" || entry.Value.Style != 0 {
		start, valueEnd = m.document.OffsetOf(entry.Value), end
		if quoted := quotedScalar.FindString(m.document.Text[start:]); quoted != "" {
			valueEnd = start + len(quoted)
		} else if plain, _, _ := strings.Cut(m.document.Text[start:max(start, end)], " #"); !isBlockScalar(entry.Value) {
			valueEnd = start + len(strings.TrimRight(plain, " "))
		}
	}
	switch {
	case c.entries != nil:
		return splice{afterColon, end, m.document.Text[min(valueEnd, end):end] + m.nestedLines(c.entries)}
	case start == afterColon:
		return splice{start, valueEnd, " " + blockScalar(c.text)}
	case entry.Value.Style == yaml.DoubleQuotedStyle:
		return splice{start, valueEnd, doubleQuoted(c.text)}
	case entry.Value.Style == yaml.SingleQuotedStyle && !strings.Contains(c.text, "\n"):
		return splice{start, valueEnd, "'" + strings.ReplaceAll(c.text, "'", "''") + "'"}
	}
	return splice{start, valueEnd, blockScalar(c.text)}
}

// removeBlock takes the entry's lines with the break before them, and keeps whole-line comments.
func (m mapping) removeBlock(entry manifest.Entry, end int) splice {
	start := m.lineStart(m.document.OffsetOf(entry.Key))
	var kept strings.Builder
	for line := range strings.Lines(m.document.Text[start:end]) {
		if comment := strings.TrimSpace(line); strings.HasPrefix(comment, "#") && !isBlockScalar(entry.Value) {
			kept.WriteString(m.newline() + m.indent() + comment)
		}
	}
	return splice{len(strings.TrimSuffix(strings.TrimSuffix(m.document.Text[:start], "\n"), "\r")), end, kept.String()}
}
