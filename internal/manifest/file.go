// Package manifest reads YAML and JSON as kubectl does, and finds where in a file a value was written.
//
// A File splits into Documents; a Document decodes into Objects; an Object turns a Path into a
// finding with a line and column. Positions are worked out only when a finding asks for them.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on input, all far above what a cluster accepts in one object.
const (
	MaxFileBytes     = 256 << 20
	maxDocumentBytes = 64 << 20
	// maxDocumentItems bounds memory, which grows with the count of values, before any is parsed.
	maxDocumentItems = 2_000_000
	maxDepth         = 512
	maxAliasedValues = 1_000_000
	maxAliasedBytes  = 32 << 20
)

// ErrFileTooLarge names the limit on one file.
var ErrFileTooLarge = fmt.Errorf("larger than the limit of %d MiB a file", MaxFileBytes>>20)

// File is the text of one input.
type File struct {
	Name string
	// Text is UTF-8 without a byte-order mark.
	Text string
	// Rendered marks a template's output, whose lines are not those of the file called Name.
	Rendered bool
	// Revision is the git revision that the text comes from, if it is not the working tree.
	Revision string
	// Outside is set if a link brings it into a repository from elsewhere, so that its values are secret.
	Outside bool
	// lostBytes is set when decoding replaced bytes that were not text.
	lostBytes bool
}

const replacementCharacter = "\ufffd"

// NewFile turns bytes into text with the decoder that kubectl uses.
func NewFile(name string, data []byte) (*File, error) {
	return ReadFile(name, bytes.NewReader(data), int64(len(data)))
}

// ReadFile is NewFile for content of a known size, of which it then holds only one copy.
func ReadFile(name string, content io.ReaderAt, size int64) (*File, error) {
	if size > MaxFileBytes {
		return nil, fmt.Errorf("%s: %w", name, ErrFileTooLarge)
	}
	var text strings.Builder
	text.Grow(int(size))
	decoder := unicode.BOMOverride(unicode.UTF8.NewDecoder())
	if _, err := io.Copy(&text, transform.NewReader(io.NewSectionReader(content, 0, size), decoder)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	file := &File{Name: name, Text: text.String()}
	if strings.Contains(file.Text, replacementCharacter) {
		data, err := io.ReadAll(io.NewSectionReader(content, 0, size))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		file.lostBytes = !bytes.Contains(data, []byte(replacementCharacter))
	}
	return file, nil
}

// Documents splits the file where kubectl does: between JSON values, or at lines that start with ---.
func (f *File) Documents() []*Document {
	if documents, isJSON := f.jsonDocuments(); isJSON {
		return documents
	}
	var documents []*Document
	line := 1
	for start := 0; start < len(f.Text); {
		end := len(f.Text)
		if length := strings.Index(f.Text[start:], "\n---"); length >= 0 {
			end = start + length + 1
		}
		document := &Document{File: f, Offset: start, Text: f.Text[start:end], line: line}
		line += strings.Count(document.Text, "\n")
		document.dropSeparator()
		start = end
		if document.Text != "" {
			documents = append(documents, document)
		}
	}
	return documents
}

// Part returns a stretch of the file's text as a YAML document, for a caller that splits by other rules.
func (f *File) Part(offset, length int) *Document {
	return &Document{File: f, Offset: offset, Text: f.Text[offset : offset+length], line: 1 + strings.Count(f.Text[:offset], "\n")}
}

// dropSeparator leaves a separator with anything but a comment after it, for decoding to refuse.
func (d *Document) dropSeparator() {
	first, rest, _ := strings.Cut(d.Text, "\n")
	after, isSeparator := strings.CutPrefix(first, "---")
	after = strings.TrimSpace(after)
	if isSeparator && (after == "" || after[0] == '#') {
		d.Offset += len(d.Text) - len(rest)
		d.Text = rest
		d.line++
	}
}

// jsonDocuments reads a stream of JSON values. Text that only starts like one is flow-style YAML.
func (f *File) jsonDocuments() (documents []*Document, isJSON bool) {
	if !startsLikeJSON(f.Text) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(f.Text))
	for start, line := 0, 1; ; {
		err := decoder.Decode(new(json.RawMessage))
		end := int(decoder.InputOffset())
		switch {
		case errors.Is(err, io.EOF):
			return documents, true
		case err != nil && len(documents) < 2:
			return nil, false
		case err != nil:
			return append(documents, &Document{File: f, Offset: start, Text: f.Text[start:], line: line, isJSON: true}), true
		}
		documents = append(documents, &Document{File: f, Offset: start, Text: f.Text[start:end], line: line, isJSON: true})
		line += strings.Count(f.Text[start:end], "\n")
		start = end
	}
}

func startsLikeJSON(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), "{")
}

// Parts is Part for some texts that stand in the file one after another.
func (f *File) Parts(texts []string) []*Document {
	documents := make([]*Document, len(texts))
	offset, line := 0, 1
	for i, text := range texts {
		start := offset + strings.Index(f.Text[offset:], text)
		line += strings.Count(f.Text[offset:start], "\n")
		documents[i] = &Document{File: f, Offset: start, Text: text, line: line}
		line += strings.Count(text, "\n")
		offset = start + len(text)
	}
	return documents
}
