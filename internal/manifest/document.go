package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"

	"github.com/cozystack/crdgate/internal/manifest/blockyaml"
)

// Document is one YAML document or JSON value of a file.
type Document struct {
	File *File
	// Offset is where Text starts in the file's text.
	Offset int
	Text   string
	// SecretLines are those of a template's output that derive from a secret. They count from 0.
	SecretLines []int
	line        int
	isJSON      bool
}

// Decoded is a document's value, as kubectl reads it.
type Decoded struct {
	*Document
	Value any
	// Tree parses the document again, for positions, on first use.
	Tree        func() (*yaml.Node, *Error)
	misreadings []Misreading
	lines       func() []lineStart
	// misreadingsByItem holds those in the items of a List again, under each item's index.
	misreadingsByItem map[int][]Misreading
	// These three are worked out once, since each finding asks.
	index         func() *blockyaml.Node
	mayHoldSecret func() bool
	runes         func() runeIndex
	// entries indexes each map node that a finding has passed through.
	entries sync.Map
	// plain is set for a text that blockyaml has accepted, and so can index.
	plain bool
}

// Decode reads the document. Numbers become int64 where they are whole, and float64 otherwise.
func (d *Document) Decode() (*Decoded, *Error) {
	decoded := d.undecoded()
	var err *Error
	switch {
	case len(d.Text) > maxDocumentBytes:
		err = d.limitError(1, "bytes", fmt.Sprintf("the document is larger than the limit of %d MiB", maxDocumentBytes>>20))
	case strings.Count(d.Text, "\n")+strings.Count(d.Text, ",") > maxDocumentItems:
		err = d.limitError(1, "items", fmt.Sprintf("the document is larger than the limit of %d lines and commas", maxDocumentItems))
	case d.isJSON:
		err = decoded.readJSON()
	default:
		err = decoded.readYAML()
	}
	if err != nil {
		return nil, err
	}
	return decoded, nil
}

func (d *Document) undecoded() *Decoded {
	return &Decoded{
		Document:      d,
		Tree:          sync.OnceValues(d.parseTree),
		lines:         sync.OnceValue(func() []lineStart { return d.lineStarts(math.MaxInt) }),
		index:         sync.OnceValue(func() *blockyaml.Node { return blockyaml.Index(d.Text) }),
		mayHoldSecret: sync.OnceValue(func() bool { return MayHoldSecret(d.Text) || secretSetting.MatchString(d.Text) }),
		runes:         sync.OnceValue(func() runeIndex { return indexRunes(d.Text) }),
	}
}

// DropTree frees what finding positions has taken, which is several times the text. Nothing may be using the document.
func (d *Decoded) DropTree() {
	d.Tree = sync.OnceValues(d.parseTree)
	d.entries.Clear()
}

func (d *Decoded) readYAML() *Error {
	// kubectl and Helm end every document with a newline, which becomes part of a final block of text.
	text := d.Text
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if value, accepted := blockyaml.Decode(text); accepted {
		d.Value = value
		d.plain = true
		return nil
	}
	if strings.HasPrefix(d.Text, "---") {
		return d.syntaxError(1, "only a comment may follow --- on its line")
	}
	// The tree comes first: it shows an alias bomb without expanding it.
	if err := d.inspect(); err != nil {
		return err
	}
	if err := utilyaml.Unmarshal([]byte(text), &d.Value); err != nil {
		return d.yamlError(err)
	}
	return nil
}

func (d *Decoded) readJSON() *Error {
	repeatedKeys, err := strictjson.UnmarshalStrict([]byte(d.Text), &d.Value, strictjson.DisallowDuplicateFields)
	if err != nil {
		return d.jsonError(err)
	}
	var depth int
	d.Value, depth = wholeNumbersAsIntegers(d.Value)
	if len(repeatedKeys) > 0 || depth > maxDepth || d.File.lostBytes {
		return d.inspect()
	}
	return nil
}

// wholeNumbersAsIntegers does to 5.0 what kubectl does by encoding the object again.
func wholeNumbersAsIntegers(value any) (result any, depth int) {
	var childDepth int
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < math.MaxInt64 {
			return int64(value), 0
		}
	case []any:
		for i, item := range value {
			value[i], childDepth = wholeNumbersAsIntegers(item)
			depth = max(depth, childDepth)
		}
	case map[string]any:
		for key, item := range value {
			value[key], childDepth = wholeNumbersAsIntegers(item)
			depth = max(depth, childDepth)
		}
	}
	return value, depth + 1
}

func (d *Document) parseTree() (*yaml.Node, *Error) {
	if d.isJSON {
		tree, err := jsonTree(d.Text)
		if err != nil {
			return nil, d.jsonError(err)
		}
		return tree, nil
	}
	decoder := yaml.NewDecoder(strings.NewReader(d.Text))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1, Column: 1}, nil
	} else if err != nil {
		return nil, d.parseError(err)
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		line := second.Line
		if err != nil {
			line = d.yamlError(err).line
		}
		return nil, d.syntaxError(line, "the document has ended, and kubectl ignores the rest up to the next --- line")
	}
	return first.Content[0], nil
}

// Describe quotes a decoded value for a message, or names its type if it is long.
func Describe(value any) string {
	text, err := json.Marshal(value)
	if err == nil && len(text) <= 60 {
		return unescapeHTML.Replace(string(text))
	}
	switch value.(type) {
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	}
	return "a long string"
}

var unescapeHTML = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// WithText returns the document as it would be with other text.
func (d *Document) WithText(text string) *Document {
	edited := *d
	edited.Text = text
	return &edited
}

// Line returns the line of the file at which the document starts.
func (d *Document) Line() int {
	return d.line
}
