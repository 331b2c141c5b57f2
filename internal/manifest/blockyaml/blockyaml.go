// Package blockyaml decodes the block-style YAML that generators write, several times faster than
// sigs.k8s.io/yaml and to the same values.
//
// It declines whatever is unusual or suspect: anchors, tags, tabs, most flow style, syntax errors,
// repeated keys, and keys that are not plainly strings. The caller then asks the library.
package blockyaml

import (
	"strings"
	"unicode/utf8"
)

const (
	maxDepth = 200
	// YAML refuses an implicit key of more than 1024 characters.
	maxKeyLength = 1000
	endOfText    = -1
)

// Decode returns the mapping that one YAML document holds, or false if it declines the text.
// Strings in the result share memory with text.
func Decode(text string) (map[string]any, bool) {
	if !ordinary(text) {
		return nil, false
	}
	p := parser{text: text}
	p.skipToContent()
	if p.indent != 0 {
		return nil, false
	}
	root := p.mapping(0)
	return root, !p.declined && p.indent == endOfText
}

// ordinary reports whether text is printable, with "\n" as its only line break.
func ordinary(text string) bool {
	for i := 0; i < len(text); i++ {
		if c := text[i]; c-' ' < 0x7f-' ' || c == '\n' {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r < 0xa0 || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r >= utf8.RuneError && r <= 0xffff {
			return false
		}
		i += size - 1
	}
	return true
}

// parser rests on the first character of a line's content between values.
type parser struct {
	text     string
	pos      int
	indent   int // the column of pos, or endOfText
	depth    int
	declined bool
}

func (p *parser) decline() {
	p.declined = true
	p.pos, p.indent = len(p.text), endOfText
}

// at returns the byte at i; the text reads as if followed by line breaks.
func (p *parser) at(i int) byte {
	if i < len(p.text) {
		return p.text[i]
	}
	return '\n'
}

func (p *parser) blankAt(i int) bool {
	return p.at(i) == ' ' || p.at(i) == '\n'
}

func (p *parser) afterSpaces(i int) int {
	const run = "        "
	for strings.HasPrefix(p.text[min(i, len(p.text)):], run) {
		i += len(run)
	}
	for p.at(i) == ' ' {
		i++
	}
	return i
}

func (p *parser) lineEnd(i int) int {
	if n := strings.IndexByte(p.text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(p.text)
}

// skipToContent moves from the start of a line past blank and comment lines.
func (p *parser) skipToContent() {
	for p.pos < len(p.text) {
		first := p.afterSpaces(p.pos)
		if c := p.at(first); c != '\n' && c != '#' {
			p.pos, p.indent = first, first-p.pos
			return
		}
		p.pos = p.lineEnd(first) + 1
	}
	p.pos, p.indent = len(p.text), endOfText
}

// endLine accepts only spaces and a comment from i on, and moves to the start of the next line.
func (p *parser) endLine(i int) {
	next := p.afterSpaces(i)
	if p.at(next) != '\n' && (p.at(next) != '#' || next == i) {
		p.decline()
		return
	}
	p.pos = p.lineEnd(next) + 1
}

func (p *parser) atDash() bool {
	return p.at(p.pos) == '-' && p.blankAt(p.pos+1)
}

func (p *parser) mapping(indent int) map[string]any {
	p.depth++
	if p.depth > maxDepth {
		p.decline()
	}
	entries := map[string]any{}
	for p.indent == indent {
		key, end, isKey := p.key()
		if !isKey {
			p.decline()
			break
		}
		size := len(entries)
		entries[key] = p.value(end, indent, true)
		if len(entries) == size {
			p.decline()
		}
	}
	if p.indent > indent {
		p.decline()
	}
	p.depth--
	return entries
}

func (p *parser) sequence(indent int) []any {
	p.depth++
	if p.depth > maxDepth {
		p.decline()
	}
	var items []any
	for p.indent == indent && p.atDash() {
		dash := p.pos
		p.pos = p.afterSpaces(dash + 1)
		if _, _, isKey := p.key(); isKey {
			p.indent += p.pos - dash
			items = append(items, p.mapping(p.indent))
		} else {
			items = append(items, p.value(dash+1, indent, false))
		}
	}
	if p.indent > indent {
		p.decline()
	}
	p.depth--
	return items
}

// key looks for "key:" at pos, and returns the offset after the colon.
func (p *parser) key() (key string, end int, isKey bool) {
	start := p.pos
	if quote := p.at(start); quote == '"' || quote == '\'' {
		length := strings.IndexAny(p.text[start+1:], "\"'\\\n")
		end = start + length + 3
		if length < 0 || length > maxKeyLength || p.at(end-2) != quote || p.at(end-1) != ':' || !p.blankAt(end) {
			return "", 0, false
		}
		key = p.text[start+1 : end-2]
		return key, end, key != "<<"
	}
	if c := p.at(start); (c|0x20 < 'a' || c|0x20 > 'z') && c != '$' && c != '_' {
		return "", 0, false
	}
	for end = start; !p.blankAt(end); {
		end++
	}
	key = p.text[start : end-1]
	_, reserved := reservedWord(key)
	return key, end, p.at(end-1) == ':' && len(key) <= maxKeyLength && !reserved
}

// value reads what follows a key's colon or an item's dash, at offset i.
func (p *parser) value(i, parentIndent int, inMapping bool) any {
	switch p.enter(i, parentIndent, inMapping) {
	case aMapping:
		return p.mapping(p.indent)
	case aSequence:
		return p.sequence(p.indent)
	case aScalar:
		return p.scalar(parentIndent)
	default:
		return nil
	}
}

type shape int

const (
	nothing shape = iota
	aScalar
	aMapping
	aSequence
)

// enter moves to the start of the value that follows offset i, and says what it is.
func (p *parser) enter(i, parentIndent int, inMapping bool) shape {
	p.pos = p.afterSpaces(i)
	if c := p.at(p.pos); c != '\n' && c != '#' {
		return aScalar
	}
	p.endLine(i)
	p.skipToContent()
	switch {
	case p.atDash() && (p.indent > parentIndent || inMapping && p.indent == parentIndent):
		return aSequence
	case p.indent <= parentIndent:
		return nothing
	}
	if _, _, isKey := p.key(); isKey {
		return aMapping
	}
	return aScalar
}
