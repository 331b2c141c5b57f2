package gotemplate

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

// Uses reports whether an action names one of these as a field, as a function, or as a string literal, as in
// index . "APIVersions". Comments and plain text do not count. A literal that is a template, for tpl, is searched too.
func (t *Template) Uses(names ...string) bool {
	if !t.Contains(names...) {
		return false
	}
	isWanted := func(name string) bool { return slices.Contains(names, name) }
	for node := range t.Nodes() {
		if slices.ContainsFunc(namesIn(node), isWanted) {
			return true
		}
		if text, isString := Literal(node); isString && New(t.name, text).Uses(names...) {
			return true
		}
	}
	return false
}

func namesIn(node parse.Node) []string {
	switch node := node.(type) {
	case *parse.IdentifierNode:
		return []string{node.Ident}
	case *parse.StringNode:
		return []string{node.Text}
	case *parse.TemplateNode:
		return []string{node.Name}
	}
	return Fields(node)
}

// unrepeatable holds the prefixes of the functions whose result differs from one render to the next.
var unrepeatable = []string{
	"rand", "uuidv4", "now", "ago", "shuffle", "bcrypt", "htpasswd", "encryptAES",
	"genCA", "genPrivateKey", "genSelfSignedCert", "genSignedCert",
}

// IsUnrepeatable reports whether the template calls a function that depends on chance or on the time.
func (t *Template) IsUnrepeatable() bool {
	if !t.Contains(unrepeatable...) {
		return false
	}
	for node := range t.Nodes() {
		function, isFunction := node.(*parse.IdentifierNode)
		if isFunction && isUnrepeatable(function.Ident) {
			return true
		}
	}
	return false
}

func isUnrepeatable(function string) bool {
	return slices.ContainsFunc(unrepeatable, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

var kindLine = regexp.MustCompile(`(?m)^kind: *["']?(\w*)(\{\{)?`)

// WrittenKinds has one entry for each "kind:" at the start of a line of plain text. It is "" where an action gives the kind.
func (t *Template) WrittenKinds() []string {
	if !t.Contains("kind:") {
		return nil
	}
	var kinds []string
	// The search is in the source because the parser trims the line breaks next to {{- and -}}.
	for _, match := range kindLine.FindAllStringSubmatchIndex(t.text, -1) {
		if !t.isPlainText(match[0]) {
			continue
		}
		kind := t.text[match[2]:match[3]]
		endsInAction := match[4] >= 0
		if endsInAction && t.isOutput(match[4]) {
			kind = ""
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

func (t *Template) isPlainText(offset int) bool {
	if !t.Contains("{{") {
		return true
	}
	for node := range t.Nodes() {
		if text, isText := node.(*parse.TextNode); isText && int(text.Pos) <= offset && offset < int(text.Pos)+len(text.Text) {
			return true
		}
	}
	return false
}

// isOutput reports whether the action that opens at an offset prints a value, unlike {{ end }}.
func (t *Template) isOutput(offset int) bool {
	rest := strings.TrimLeft(t.text[offset:], "{- \t\r\n")
	start := parse.Pos(len(t.text) - len(rest))
	for node := range t.Nodes() {
		if node.Type() == parse.NodeAction && node.Position() == start {
			return true
		}
	}
	return false
}

// FileRead is a call of .Files.Get or .Files.Glob with a literal.
type FileRead struct {
	Pattern string
	Line    int
}

// FileReads returns the reads of the chart's files. Files may be reached through a variable, a with block or an argument,
// so every method Get and Glob counts: nothing else that Helm hands to a template has them.
func (t *Template) FileReads() []FileRead {
	if !t.Contains(".Get", ".Glob") {
		return nil
	}
	var reads []FileRead
	for _, call := range t.Calls() {
		if call.method() != "Get" && call.method() != "Glob" {
			continue
		}
		if pattern, isLiteral := Literal(call.Args[0]); isLiteral {
			reads = append(reads, FileRead{Pattern: pattern, Line: t.Line(call.Position)})
		}
	}
	return reads
}

// LookupLine returns the line of the first call of lookup that has this kind as a literal.
func (t *Template) LookupLine(kind string) (int, bool) {
	if !t.Contains("lookup") || !t.Contains(kind) {
		return 0, false
	}
	for _, call := range t.Calls() {
		if call.Function() != "lookup" || len(call.Args) < 2 {
			continue
		}
		if written, isLiteral := Literal(call.Args[1]); isLiteral && written == kind {
			return t.Line(call.Position), true
		}
	}
	return 0, false
}
