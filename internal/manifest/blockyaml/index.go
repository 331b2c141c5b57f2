package blockyaml

import (
	"cmp"
	"sort"
	"strings"
	"sync"
)

// Node is the root of a text that Decode has accepted, an entry of a mapping, or an item of a sequence.
// It tells where keys are written without reading any value. It is safe for concurrent use.
type Node struct {
	// Key is nil for the root and for an item.
	Key *Key
	// value finds what is directly beneath the node, on first use.
	value func() Value
}

// Key is where a key is written, with its quotes.
type Key struct {
	Offset, Length int
	// Line and Column count from 0. Only spaces and dashes stand before it on its line.
	Line, Column int
}

// Value is what a node holds. That of a scalar is empty.
type Value struct {
	Entries map[string]*Node
	// First is the first of the entries.
	First *Node
	Items []*Node
	// IsFlow is set for a collection in brackets or braces, whose parts are not told apart.
	IsFlow bool
}

// Index returns the root of a text that Decode has accepted.
func Index(text string) *Node {
	s := scanner{parser: parser{text: text}, lines: contentLines(text)}
	s.skipToContent()
	return &Node{value: sync.OnceValue(s.entries)}
}

// Value returns what is directly beneath the node.
func (n *Node) Value() Value {
	return n.value()
}

// line is one that is neither blank nor a comment.
type line struct {
	// pos and indent are those of its first character.
	pos, indent, number int
}

// contentLines ends with one for the end of the text.
func contentLines(text string) []line {
	lines := make([]line, 0, strings.Count(text, "\n")+2)
	p := parser{text: text}
	for number, start := 0, 0; start < len(text); number++ {
		first := p.afterSpaces(start)
		if c := p.at(first); c != '\n' && c != '#' {
			lines = append(lines, line{pos: first, indent: first - start, number: number})
		}
		start = p.lineEnd(first) + 1
	}
	return append(lines, line{pos: len(text), indent: endOfText})
}

// scanner goes by indentation alone, since the parser declines a text in which a value reaches back to its key's column.
// Each node has a copy of it, which rests at that node.
type scanner struct {
	parser
	lines []line
}

// lineIndex returns the index of the line that it rests on.
func (s *scanner) lineIndex() int {
	return sort.Search(len(s.lines), func(i int) bool { return s.lines[i].pos > s.pos }) - 1
}

// skipDeeper moves on to the next line that starts in a column or before it.
func (s *scanner) skipDeeper(indent int) {
	next := s.lineIndex() + 1
	for s.lines[next].indent > indent {
		next++
	}
	s.pos, s.indent = s.lines[next].pos, s.lines[next].indent
}

func (s scanner) entries() Value {
	value := Value{Entries: map[string]*Node{}}
	for indent := s.indent; s.indent == indent && indent != endOfText; s.skipDeeper(indent) {
		if s.atDash() {
			continue // A sequence may stand in the column of its key.
		}
		name, end, _ := s.key()
		entry := s.node(end, indent, true)
		entry.Key = &Key{Offset: s.pos, Length: end - len(":") - s.pos, Line: s.lines[s.lineIndex()].number, Column: indent}
		value.Entries[name] = entry
		value.First = cmp.Or(value.First, entry)
	}
	return value
}

func (s scanner) items() (value Value) {
	for indent := s.indent; s.indent == indent && s.atDash(); s.skipDeeper(indent) {
		value.Items = append(value.Items, s.item())
	}
	return value
}

func (s scanner) item() *Node {
	dash := s.pos
	s.pos = s.afterSpaces(dash + 1)
	if _, _, isKey := s.key(); !isKey {
		return s.node(dash+1, s.indent, false)
	}
	s.indent += s.pos - dash
	return &Node{value: sync.OnceValue(s.entries)}
}

// node takes the same as parser.value.
func (s scanner) node(i, parentIndent int, inMapping bool) *Node {
	return &Node{value: sync.OnceValue(func() Value {
		switch s.enter(i, parentIndent, inMapping) {
		case aMapping:
			return s.entries()
		case aSequence:
			return s.items()
		case aScalar:
			return Value{IsFlow: s.at(s.pos) == '[' || s.at(s.pos) == '{'}
		default:
			return Value{}
		}
	})}
}
