package helm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

type documentKey struct{ template, text string }

// Document is one piece of a template's output. Renders of one chart share those whose text is the same.
type Document struct {
	Objects []*Object
	// Problems say why Helm cannot read it.
	Problems []finding.Finding

	template, text string
}

// split divides a template's output as Helm does, which is more lenient than kubectl.
func (c *Chart) split(template, output string) (documents []*Document) {
	// Most templates give the same output in every render.
	if known, found := c.outputs[documentKey{template, output}]; found {
		return known
	}
	place := c.templates[template].file.place
	rendered := &manifest.File{Name: place.Name, Revision: place.Revision, Text: output, Rendered: true}
	offset := 0
	for _, text := range piecesOf(output) {
		offset += strings.Index(output[offset:], text)
		key := documentKey{template, text}
		if c.documents[key] == nil {
			source := c.sourceOf(template, text)
			if source == nil {
				source = rendered.Part(offset, len(text))
			}
			c.documents[key] = readDocument(template, text, source)
		}
		documents = append(documents, c.documents[key])
		offset += len(text)
	}
	c.outputs[documentKey{template, output}] = documents
	return documents
}

// piecesOf gives what Helm's SplitManifests does, whose regular expression is slow on megabytes of CRDs.
func piecesOf(output string) (pieces []string) {
	rest := strings.TrimPrefix(strings.TrimLeftFunc(output, unicode.IsSpace), "---")
	for rest != "" {
		piece := rest
		rest = ""
		if end := strings.Index(piece, "\n---"); end >= 0 {
			piece, rest = piece[:end+len("\n")], piece[end+len("\n---"):]
		}
		if piece = strings.TrimLeftFunc(piece, unicode.IsSpace); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// sourceOf finds text that came through unchanged in the file that a person would edit.
func (c *Chart) sourceOf(template, text string) *manifest.Document {
	core := withoutMargins(text)
	if core == "" {
		return nil
	}
	source := c.templates[template].text
	if offset := indexOfLines(source.Text, core); offset >= 0 {
		return source.Part(offset, len(core))
	}
	return c.verbatim()[core]
}

// indexOfLines finds a part that starts and ends with whole lines of a text.
func indexOfLines(text, part string) int {
	for from := 0; ; from++ {
		distance := strings.Index(text[from:], part)
		if distance < 0 {
			return -1
		}
		from += distance
		end := from + len(part)
		if (from == 0 || text[from-1] == '\n') && (end == len(text) || text[end] == '\n') {
			return from
		}
	}
}

func (c *Chart) indexPlainFiles() map[string]*manifest.Document {
	verbatim := map[string]*manifest.Document{}
	for _, p := range c.enabled {
		for _, file := range p.chart.Files {
			if !bytes.Contains(file.Data, []byte("apiVersion")) {
				continue
			}
			for _, document := range p.file(file).text().Documents() {
				if core := withoutMargins(document.Text); verbatim[core] == nil {
					verbatim[core] = document
				}
			}
		}
	}
	return verbatim
}

// withoutMargins drops the blank and comment lines around a document.
func withoutMargins(text string) string {
	for text = strings.TrimSpace(text); strings.HasPrefix(text, "#"); text = strings.TrimSpace(text) {
		_, text, _ = strings.Cut(text, "\n")
	}
	for last := strings.LastIndexByte(text, '\n'); last >= 0 && text[last+1] == '#'; last = strings.LastIndexByte(text, '\n') {
		text = strings.TrimSpace(text[:last])
	}
	return text
}

func readDocument(template, text string, source *manifest.Document) *Document {
	d := &Document{template: template, text: text}
	decoded, unreadable := source.DecodeObjects()
	if unreadable != nil {
		d.Problems = append(d.Problems, unreadable.Finding())
		return d
	}
	if decoded.Value == nil {
		return d
	}
	fields, _ := decoded.Value.(map[string]any)
	whole := &manifest.Object{Value: fields, Document: decoded}
	role, hook, err := classify(template, fields)
	isEmptyMap := fields != nil && len(fields) == 0
	if err == nil && !isEmptyMap && (whole.APIVersion() == "" || whole.Kind() == "") {
		err = errors.New("this document has no apiVersion or no kind")
	}
	if err != nil {
		message := fmt.Sprint("Helm cannot read what the template gives: ", err)
		d.Problems = append(d.Problems, whole.Finding(rules.ChartRender, nil, message, "look at it with helm template --debug"))
		return d
	}
	for _, object := range decoded.Objects() {
		if len(object.Value) > 0 {
			d.Objects = append(d.Objects, &Object{Object: object, Role: role, Hook: hook, template: template})
		}
	}
	return d
}

// classify asks Helm whether a document is a hook. It gets only the metadata, since it would parse all the rest again.
func classify(template string, fields map[string]any) (Role, *helmrelease.Hook, error) {
	head, err := json.Marshal(map[string]any{"kind": fields["kind"], "metadata": fields["metadata"]})
	if err != nil {
		return 0, nil, err
	}
	hooks, manifests, err := releaseutil.SortManifests(map[string]string{template: string(head)}, nil, releaseutil.InstallOrder)
	switch {
	case len(hooks) > 0:
		return InHook, hooks[0], err
	case len(manifests) > 0:
		return InManifest, nil, err
	}
	return InUnknownHook, nil, err
}
