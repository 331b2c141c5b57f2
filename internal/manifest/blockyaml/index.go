package blockyaml

import (
	"cmp"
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
	s := scanner{parser: parser{text: text}}
	s.skipToContent()
	return &Node{value: sync.OnceValue(s.entries)}
}

// Value returns what is directly beneath the node.
func (n *Node) Value() Value {
	return n.value()
}

// scanner goes by indentation alone, since the parser declines a text in which a value reaches back to its key's column.
// Its methods work on a copy, so that each node can come back to its own place.
type scanner struct {
	parser
	// line is the number of the line on which the offset counted lies.
	line, counted int
}

func (s *scanner) countLines() {
	s.line += strings.Count(s.text[s.counted:s.pos], "\n")
	s.counted = s.pos
}

func (s *scanner) skipLine() {
	s.pos = s.lineEnd(s.pos) + 1
	s.skipToContent()
}

func (s scanner) entries() Value {
	value := Value{Entries: map[string]*Node{}}
	for indent := s.indent; s.indent == indent && indent != endOfText; {
		s.countLines()
		name, end, _ := s.key()
		entry := s.node(end, indent, true)
		entry.Key = &Key{Offset: s.pos, Length: end - len(":") - s.pos, Line: s.line, Column: indent}
		value.Entries[name] = entry
		value.First = cmp.Or(value.First, entry)
		s.skipLine()
		// A sequence may stand in the column of its key.
		for s.indent > indent || s.indent == indent && s.atDash() {
			s.skipLine()
		}
	}
	return value
}

func (s scanner) items() (value Value) {
	for indent := s.indent; s.indent == indent && s.atDash(); {
		s.countLines()
		value.Items = append(value.Items, s.item())
		s.skipLine()
		for s.indent > indent {
			s.skipLine()
		}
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
