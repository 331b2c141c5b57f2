package chart

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

type documentKey struct{ template, text string }

// document is one piece of a template's output.
type document struct {
	template, text string
	items          []*item
	problems       []finding.Finding
}

// split divides a template's output as Helm does, which is more lenient than kubectl.
func (c *loaded) split(template, output string) (documents []*document) {
	// Most templates give the same output in every render.
	if known, found := c.splits[documentKey{template, output}]; found {
		return known
	}
	defer func() { c.splits[documentKey{template, output}] = documents }()
	pieces := releaseutil.SplitManifests(output)
	order := slices.Collect(maps.Keys(pieces))
	sort.Sort(releaseutil.BySplitManifestsOrder(order))
	rendered := &manifest.File{Name: c.templates[template].name, Text: output, Rendered: true}
	offset := 0
	for _, name := range order {
		text := pieces[name]
		offset += strings.Index(output[offset:], text)
		key := documentKey{template, text}
		if c.decoded[key] == nil {
			c.decoded[key] = readDocument(template, text, cmp.Or(c.sourceOf(template, text), rendered.Part(offset, len(text))))
		}
		documents, offset = append(documents, c.decoded[key]), offset+len(text)
	}
	return documents
}

// sourceOf finds text that came through unchanged in the file that a person would edit.
func (c *loaded) sourceOf(template, text string) *manifest.Document {
	core := withoutMargins(text)
	if core == "" {
		return nil
	}
	source := c.templates[template].text()
	if offset := strings.Index("\n"+source.Text+"\n", "\n"+core+"\n"); offset >= 0 {
		return source.Part(offset, len(core))
	}
	if c.verbatim == nil {
		c.indexPlainFiles()
	}
	return c.verbatim[core]
}

func (c *loaded) indexPlainFiles() {
	c.verbatim = map[string]*manifest.Document{}
	for _, p := range c.enabled {
		for _, file := range p.Files {
			if !bytes.Contains(file.Data, []byte("apiVersion")) {
				continue
			}
			for _, document := range p.file(file).text().Documents() {
				if core := withoutMargins(document.Text); c.verbatim[core] == nil {
					c.verbatim[core] = document
				}
			}
		}
	}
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

func readDocument(template, text string, source *manifest.Document) *document {
	d := &document{template: template, text: text}
	decoded, unreadable := source.Decode()
	if unreadable != nil {
		d.problems = append(d.problems, unreadable.Finding())
		return d
	}
	if decoded.Value == nil {
		return d
	}
	fields, _ := decoded.Value.(map[string]any)
	whole := &manifest.Object{Value: fields, Document: decoded}
	from, hook, err := classify(template, fields)
	if err == nil && (whole.APIVersion() == "" || whole.Kind() == "") && (fields == nil || len(fields) > 0) {
		err = errors.New("this document has no apiVersion or no kind")
	}
	if err != nil {
		d.problems = append(d.problems, whole.Finding(rules.ChartRender, nil, fmt.Sprint("Helm cannot read what the template gives: ", err), "look at it with helm template --debug"))
		return d
	}
	for _, object := range decoded.Objects() {
		if len(object.Value) > 0 {
			d.items = append(d.items, &item{Object: object, origin: from, hook: hook, template: template})
		}
	}
	return d
}

// classify asks Helm whether a document is a hook. It gets only the metadata, since it would parse all the rest again.
func classify(template string, fields map[string]any) (origin, *helmrelease.Hook, error) {
	head, err := json.Marshal(map[string]any{"kind": fields["kind"], "metadata": fields["metadata"]})
	if err != nil {
		return 0, nil, err
	}
	hooks, manifests, err := releaseutil.SortManifests(map[string]string{template: string(head)}, nil, releaseutil.InstallOrder)
	switch {
	case len(hooks) > 0:
		return inHook, hooks[0], err
	case len(manifests) > 0:
		return inManifest, nil, err
	}
	return inUnknownHook, nil, err
}
