package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	kubectlyaml "go.yaml.in/yaml/v2"
	strictjson "sigs.k8s.io/json"

	"github.com/cozystack/crdgate/internal/finding"
)

// The rules under which a document that cannot be read is reported.
var (
	SyntaxRule = finding.Rule{
		Name: "syntax", Severity: finding.Error,
		Summary: "A manifest is not YAML or JSON that kubectl reads whole.",
		Reason:  "kubectl stops at a document that does not parse. In `validate`, a file that shows no sign of a CRD is not judged.",
	}
	DuplicateKeyRule = finding.Rule{
		Name: "duplicate-key", Severity: finding.Error,
		About:   finding.AboutKey,
		Summary: "A map has one key twice.",
		Reason: "kubectl keeps the last and loses the first. It is a warning where both values are the same. " +
			"Two objects with no `---` between them are one map, so the first is lost.",
	}
	LimitRule = finding.Rule{
		Name: "input-limit", Severity: finding.Error,
		Summary: "A document is past one of crdgate's limits on size, nesting or alias expansion.",
		Reason:  "Such a document cannot be checked in bounded time and memory, and no real manifest comes near the limits.",
	}
)

// Error says why a document could not be read.
type Error struct {
	Document *Document
	// PastLimit is set when the document may be well formed, but is too large or deep.
	PastLimit bool
	line      int // in the document
	problem   string
	// limit names the limit that the document is past.
	limit string
	// remedy is set when the text parses, but objects in it would be lost. rule then names that mistake.
	remedy string
	rule   finding.Rule
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: %s", e.Document.File.Name, e.Finding().Line, e.problem)
}

// Finding reports the error at its line.
func (e *Error) Finding() finding.Finding {
	d := e.Document
	var found finding.Finding
	switch {
	case e.PastLimit:
		found = LimitRule.InFile(d.File.Name, e.problem, "split or flatten the document; if it is no manifest, exclude the file")
	case e.remedy != "":
		found = e.rule.InFile(d.File.Name, e.problem, e.remedy)
	default:
		found = SyntaxRule.InFile(d.File.Name, "the file does not parse: "+e.problem, e.hint())
	}
	start, line := e.faultyLine()
	content := strings.TrimLeft(line, " ")
	offset := start.offset + len(line) - len(content)
	d.place(&found, start, offset, len(strings.TrimSpace(content)))
	found.Column = 1 + utf8.RuneCountInString(d.Text[start.fileLineOffset:offset])
	if d.mayShowSecret() {
		found.Excerpt = finding.Excerpt{}
	}
	return found.Because(e.facts(strings.TrimSpace(content))...)
}

func (e *Error) faultyLine() (start lineStart, text string) {
	starts := e.Document.lineStarts(e.line)
	start = starts[max(min(e.line, len(starts)), 1)-1]
	text, _, _ = strings.Cut(e.Document.Text[start.offset:], "\n")
	return start, text
}

var (
	writtenKind = regexp.MustCompile(`(?m)(?:^|[{,]\s*)"?kind"?: *["']?([\w.-]+)`)
	writtenName = regexp.MustCompile(`(?m)(?:^|[{,]) *"?name"?: *["']?([\w.-]+)`)
)

// facts tells one unreadable document from another. With no object to name, they come from its text.
func (e *Error) facts(line string) []string {
	const headBytes, lineBytes = 64 << 10, 120
	text := e.Document.Text
	facts := []string{e.limit}
	for _, pattern := range []*regexp.Regexp{writtenKind, writtenName} {
		if match := pattern.FindStringSubmatch(text[:min(len(text), headBytes)]); match != nil {
			facts = append(facts, match[1])
		}
	}
	// No one line is at fault for a limit, and a line of a Secret may hold its data.
	if e.PastLimit || e.line == 0 || e.Document.mayBeInSecret() {
		return facts
	}
	return append(facts, line[:min(len(line), lineBytes)])
}

func (e *Error) hint() string {
	switch text := e.Document.Text; {
	case strings.Contains(text, "\x00"):
		return "save the file as UTF-8; it holds NUL bytes, as UTF-16 without a byte-order mark does"
	case strings.Contains(text, "\n<<<<<<< "):
		return "resolve the merge conflict in this file"
	case strings.HasPrefix(text, "```") || strings.Contains(text, "\n```"):
		return "remove the Markdown fence that was copied with the manifest"
	case strings.Contains(text, "\n\u00a0") || strings.Contains(text, " \u00a0") || strings.Contains(text, ":\u00a0"):
		return "use plain spaces; the file holds no-break spaces, as text copied from a web page does"
	case !startsLikeJSON(text) && (strings.Contains(text, "\n\t") || strings.Contains(text, " \t")):
		return "indent with spaces; YAML does not allow tabs there"
	case strings.Contains(text, "{{") && templateAction.MatchString(text):
		return "render the template first; Helm does so only under templates/, which crdgate chart checks"
	}
	return "check the indentation, quotes and brackets on this line and the one before it"
}

var templateAction = regexp.MustCompile(`(?m)(^|: |- )\s*\{\{`)

func (d *Document) syntaxError(line int, problem string) *Error {
	if !plainProblem.MatchString(problem) && d.mayShowSecret() {
		problem = "a value here needs quotes or is cut off; the parser's words are left out, since they may quote a Secret"
	}
	return &Error{Document: d, line: line, problem: problem}
}

func (d *Document) limitError(line int, limit, problem string) *Error {
	return &Error{Document: d, line: line, problem: problem, PastLimit: true, limit: limit}
}

func (d *Document) depthError(line int) *Error {
	return d.limitError(line, "depth", fmt.Sprintf("the document is nested deeper than the limit of %d levels", maxDepth))
}

func (d *Document) jsonError(err error) *Error {
	offset := len(d.Text)
	if isSyntax, at := strictjson.SyntaxErrorOffset(err); isSyntax {
		offset = min(int(at), offset)
	}
	line := 1 + strings.Count(d.Text[:max(offset-1, 0)], "\n")
	if strings.Contains(err.Error(), "exceeded max depth") {
		return d.depthError(line)
	}
	return d.syntaxError(line, err.Error())
}

// parseError picks the clearest account of text that yaml.v3 refused.
func (d *Document) parseError(err error) *Error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return d.yamlError(err)
	}
	if startsLikeJSON(d.Text) && !strings.HasPrefix(d.Text, "{{") {
		if jsonErr := strictjson.UnmarshalCaseSensitivePreserveInts([]byte(d.Text), new(json.RawMessage)); jsonErr != nil {
			return d.jsonError(jsonErr)
		}
	}
	// v3 names the line where the enclosing construct starts, which helps only for one left open.
	if !leftOpen.MatchString(err.Error()) {
		var wrongShape *kubectlyaml.TypeError
		if atFault := kubectlyaml.Unmarshal([]byte(d.Text), &struct{}{}); atFault != nil && !errors.As(atFault, &wrongShape) {
			err = atFault
		}
	}
	return d.yamlError(err)
}

var (
	leftOpen      = regexp.MustCompile(`unexpected end of stream|could not find expected ':'`)
	libraryError  = regexp.MustCompile(`(?s)^(?:error converting YAML to JSON: )?(?:yaml: )?(?:line (\d+): )?(.*)`)
	countedFrom0  = regexp.MustCompile(`^did not find expected (key|node content|'-'|','|<document)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	controlByte   = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x{84}\x{86}-\x{9f}]`)
)

func (d *Document) yamlError(err error) *Error {
	match := libraryError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1])
	problem := match[2]
	lineAt := func(offset int) int { return 1 + strings.Count(d.Text[:max(offset, 0)], "\n") }
	switch anchor := unknownAnchor.FindStringSubmatch(problem); {
	case strings.Contains(problem, "exceeded max depth"):
		return d.depthError(line)
	case strings.Contains(problem, "excessive aliasing"):
		return d.limitError(line, "aliases", "aliases expand past the limit that kubectl sets (excessive aliasing)")
	case countedFrom0.MatchString(problem):
		line++
	case anchor != nil:
		line = lineAt(strings.Index(d.Text, "*"+anchor[1]))
	case line == 0 && controlByte.MatchString(d.Text):
		line = lineAt(controlByte.FindStringIndex(d.Text)[0])
	}
	return d.syntaxError(line, problem)
}
