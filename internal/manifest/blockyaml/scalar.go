package blockyaml

import (
	"strconv"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// scalar reads a value that is no block collection, and moves on to the next content.
func (p *parser) scalar(parentIndent int) any {
	var value any
	switch c := p.at(p.pos); {
	case c == '|' || c == '>':
		value = p.blockScalar(parentIndent)
	case c == '"' || c == '\'':
		value = p.quoted(parentIndent)
	case c == '[' || c == '{':
		value = p.flow()
	case strings.IndexByte("?:,]}&*!%@`", c) >= 0 || p.atDash():
		p.decline()
	default:
		value = p.resolve(p.plain(parentIndent))
	}
	p.skipToContent()
	return value
}

// flow reads a collection that closes on its own line, with the library unless it is empty.
func (p *parser) flow() any {
	end := p.lineEnd(p.pos)
	line := p.text[p.pos:end]
	p.pos = end + 1
	switch {
	case line == "{}":
		return map[string]any{}
	case line == "[]":
		return []any{}
	case strings.ContainsAny(line, "{:?&*!") || strings.Count(line, "[") > 1:
		p.decline()
		return nil
	}
	return p.askLibrary(line)
}

func (p *parser) askLibrary(value string) any {
	var decoded map[string]any
	if err := utilyaml.Unmarshal([]byte("k: "+value), &decoded); err != nil {
		p.decline()
	}
	return decoded["k"]
}

// reservedWord gives the meaning of the words that YAML 1.1 does not read as strings.
func reservedWord(word string) (value any, reserved bool) {
	switch word {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return false, true
	case "~", "null", "Null", "NULL":
		return nil, true
	}
	return nil, false
}

func (p *parser) resolve(plain string) any {
	if value, reserved := reservedWord(plain); reserved || p.declined {
		return value
	}
	if c := plain[0]; (c < '0' || c > '9') && c != '-' && c != '+' && c != '.' || strings.ContainsAny(plain, " \n") {
		return plain
	}
	if n, err := strconv.ParseInt(plain, 10, 64); err == nil && strconv.FormatInt(n, 10) == plain {
		return n
	}
	return p.askLibrary(plain)
}

// nextLine finds the first line after offset lineEnd that is not blank.
func (p *parser) nextLine(lineEnd int) (first, indent, blankLines int) {
	for start := lineEnd + 1; start < len(p.text); start = first + 1 {
		first = p.afterSpaces(start)
		if p.at(first) != '\n' {
			return first, first - start, blankLines
		}
		blankLines++
	}
	return len(p.text), endOfText, blankLines
}

// fold writes what a line break inside a plain, quoted or folded scalar stands for.
func fold(out *strings.Builder, blankLines int) {
	if blankLines == 0 {
		out.WriteByte(' ')
	}
	out.WriteString(strings.Repeat("\n", blankLines))
}

func (p *parser) plain(parentIndent int) string {
	var out strings.Builder
	for start := p.pos; ; {
		end := p.lineEnd(start)
		line, _, commented := strings.Cut(p.text[start:end], " #")
		line = strings.TrimRight(line, " ")
		if strings.Contains(line, ": ") || strings.HasSuffix(line, ":") {
			p.decline()
			return ""
		}
		next, indent, blankLines := p.nextLine(end)
		last := commented || indent <= parentIndent || p.at(next) == '#'
		p.pos = end + 1
		if last && out.Len() == 0 {
			return line
		}
		out.WriteString(line)
		if last {
			return out.String()
		}
		fold(&out, blankLines)
		start = next
	}
}

var escapes = map[byte]byte{'n': '\n', 't': '\t', 'r': '\r', '"': '"', '\\': '\\', ' ': ' '}

func (p *parser) quoted(parentIndent int) string {
	var out strings.Builder
	quote, special := p.at(p.pos), "'\n"
	if quote == '"' {
		special = "\"\\\n"
	}
	for i := p.pos + 1; ; {
		length := strings.IndexAny(p.text[i:], special)
		if length < 0 {
			break
		}
		run := p.text[i : i+length]
		i += length
		c, following := p.at(i), p.at(i+1)
		if c == '\n' {
			run = strings.TrimRight(run, " ")
		}
		out.WriteString(run)
		switch {
		case c == '\'' && following == '\'':
			out.WriteByte(c)
			i += 2
		case c == quote:
			p.endLine(i + 1)
			return out.String()
		case c == '\\' && escapes[following] != 0:
			out.WriteByte(escapes[following])
			i += 2
		default:
			next, indent, blankLines := p.nextLine(p.lineEnd(i))
			if indent <= parentIndent || c == '\\' && following != '\n' {
				p.decline()
				return ""
			}
			if c == '\n' || blankLines > 0 {
				fold(&out, blankLines)
			}
			i = next
		}
	}
	p.decline()
	return ""
}

func (p *parser) blockScalar(parentIndent int) string {
	folded := p.at(p.pos) == '>'
	strip := p.at(p.pos+1) == '-'
	headerEnd := p.pos + 1
	if strip {
		headerEnd++
	}
	p.endLine(headerEnd)
	_, indent, blankLines := p.nextLine(p.pos - 1)
	if p.declined || indent <= parentIndent || blankLines > 0 {
		p.decline()
		return ""
	}
	var out strings.Builder
	for previous := ""; p.pos < len(p.text); {
		first := p.afterSpaces(p.pos)
		if first-p.pos < indent && p.at(first) != '\n' {
			break
		}
		end := p.lineEnd(first)
		if end == len(p.text) {
			p.decline()
			return ""
		}
		line := p.text[min(p.pos+indent, end):end]
		p.pos = end + 1
		switch {
		case line == "":
			blankLines++
			continue
		case previous == "":
		case folded && previous[0] != ' ' && line[0] != ' ':
			fold(&out, blankLines)
		default:
			out.WriteString(strings.Repeat("\n", blankLines+1))
		}
		out.WriteString(line)
		previous = line
		blankLines = 0
	}
	if !strip {
		out.WriteByte('\n')
	}
	return out.String()
}
