package helm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/worker"
	"github.com/cozystack/crdgate/internal/rules"
)

type documentKey struct{ template, text string }

// Document is one piece of a template's output. Renders of one chart share those whose text is the same.
type Document struct {
	Objects []*Object
	// Problems say why Helm cannot read it.
	Problems []finding.Finding
	// IsUnknown is set if it cannot be read with stand-ins for its unknown values.
	IsUnknown bool

	// Template is the name of the one that gave it.
	Template string
}

// decoded holds what the renders of one chart have given so far, so that each text is decoded once.
type decoded struct {
	documents map[documentKey]*Document
	outputs   map[documentKey][]*Document
	// verbatim finds a document of the chart's plain files by its text.
	verbatim func() map[string]*manifest.Document
	// inherited are the documents of the chart that this is a variant of. They are only read.
	inherited map[documentKey]*Document
}

func newDecoded(parts []part) decoded {
	return decoded{
		documents: map[documentKey]*Document{},
		outputs:   map[documentKey][]*Document{},
		verbatim:  sync.OnceValue(func() map[string]*manifest.Document { return indexPlainFiles(parts) }),
	}
}

// split divides a template's output as Helm does, which is more lenient than kubectl.
func (d decoded) split(template *Template, output output) (documents []*Document) {
	// Most templates give the same output in every render.
	if known, found := d.outputs[documentKey{template.Name, output.text}]; found {
		return known
	}
	place := template.file.place
	rendered := &manifest.File{Name: place.Name, Revision: place.Revision, Text: output.text, Rendered: true}
	pieces := worker.Pieces(output.text)
	twins := output.twinPieces(pieces, output.twin)
	unknownTwins := output.twinPieces(pieces, output.unknownTwin)
	for i, piece := range rendered.Parts(pieces) {
		key := documentKey{template.Name, piece.Text}
		if known := d.inherited[key]; known != nil && piece.Text == twins[i] && piece.Text == unknownTwins[i] {
			d.documents[key] = known
		}
		if d.documents[key] == nil {
			source := cmp.Or(d.sourceOf(template, piece.Text), piece)
			if piece.Text == twins[i] {
				d.documents[key] = readDocument(template.Name, source)
			} else {
				d.documents[key] = output.secrets.readDocument(template.Name, source, twins[i])
			}
			d.documents[key].markUnknown(piece.Text, unknownTwins[i])
		}
		documents = append(documents, d.documents[key])
	}
	d.outputs[documentKey{template.Name, output.text}] = documents
	return documents
}

// sourceOf finds text that came through unchanged in the file that a person would edit.
func (d decoded) sourceOf(template *Template, text string) *manifest.Document {
	core := withoutMargins(text)
	if core == "" {
		return nil
	}
	source := template.text
	if offset := indexOfLines(source.Text, core); offset >= 0 {
		return source.Part(offset, len(core))
	}
	return d.verbatim()[core]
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

func indexPlainFiles(parts []part) map[string]*manifest.Document {
	verbatim := map[string]*manifest.Document{}
	for _, p := range parts {
		for _, file := range p.files {
			if !bytes.Contains(file.data, []byte("apiVersion")) {
				continue
			}
			for _, document := range file.text().Documents() {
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

func readDocument(template string, source *manifest.Document) *Document {
	d := &Document{Template: template}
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
			_, inChart, _ := strings.Cut(template, "/")
			inSubchart := strings.HasPrefix(inChart, "charts/")
			d.Objects = append(d.Objects, &Object{Object: object, Role: role, Hook: hook, Template: template, InSubchart: inSubchart})
		}
	}
	return d
}

// classify asks Helm whether a document is a hook. It gets only the metadata, since it would parse all the rest again.
func classify(template string, fields map[string]any) (Role, *helmrelease.Hook, error) {
	metadata, _ := fields["metadata"].(map[string]any)
	_, hasKind := fields["kind"].(string)
	_, hasName := metadata["name"].(string)
	if hasKind && hasName && metadata["annotations"] == nil {
		return InManifest, nil, nil // Helm reads no other field.
	}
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
