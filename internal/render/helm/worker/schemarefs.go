package worker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// Helm up to 4.2 follows a $ref in values.schema.json to a file or a URL, and the linked one refuses both.
// So such a reference becomes a URN, which Helm lets its caller resolve.
// One to a URL of which there is no copy is left unchecked.
const (
	fileURN    = "urn:crdgate:"
	schemaBase = "file:///values.schema.json"
)

// IsWebAddress tells a URL from a path in a question for a schema.
func IsWebAddress(location string) bool {
	return strings.HasPrefix(location, "https://") || strings.HasPrefix(location, "http://")
}

// references finds the schemas that those of one chart refer to.
type references struct {
	// bundled are the files of the charts whose schemas have a URL as their $id, under the URLs that they would have.
	bundled map[string][]byte
	// redirected are the schemas that have been read, by their paths or URLs.
	redirected map[string]any
	// remote are the URLs of which there is no copy.
	remote []string
}

func newReferences(charts []placedChart) *references {
	r := &references{bundled: map[string][]byte{}, redirected: map[string]any{}}
	for _, p := range charts {
		var head struct {
			ID string `json:"$id"`
		}
		if !bytes.Contains(p.chart.Schema, []byte(`"$id"`)) || json.Unmarshal(p.chart.Schema, &head) != nil || !IsWebAddress(head.ID) {
			continue
		}
		r.bundled[strings.TrimSuffix(head.ID, "#")] = p.chart.Schema
		folder := head.ID[:strings.LastIndex(head.ID, "/")+1]
		for _, file := range p.chart.Files {
			r.bundled[folder+file.Name] = file.Data
		}
	}
	return r
}

func resolveFileURN(urn string) (any, error) {
	escaped, isOurs := strings.CutPrefix(urn, fileURN)
	location, err := url.QueryUnescape(escaped)
	if schema := lastResolved.references.redirected[location]; isOurs && err == nil && schema != nil {
		return schema, nil
	}
	return nil, fmt.Errorf("cannot resolve %s", urn)
}

// load reports whether there is a copy of a schema.
func (r *references) load(location string, address *url.URL) bool {
	if _, isKnown := r.redirected[location]; isKnown {
		return true
	}
	data, err := AskSchema.Ask(location)
	if err != nil {
		data = r.bundled[location]
	}
	if err != nil && data == nil {
		return false
	}
	r.redirected[location] = nil                          // It may refer to itself by way of others.
	r.redirected[location], _ = r.redirect(data, address) // Helm says that one which is no JSON cannot be resolved.
	return true
}

// prepare rewrites a chart's values schema for Helm.
func (r *references) prepare(chart *helmchart.Chart) {
	if !bytes.Contains(chart.Schema, []byte("$ref")) {
		return
	}
	base, _ := url.Parse(schemaBase) // A constant.
	// Helm says what is wrong with one that does not decode.
	if schema, err := r.redirect(chart.Schema, base); err == nil {
		chart.Schema, _ = json.Marshal(schema) // It has just been decoded.
	}
}

// redirect decodes a schema, with its references changed.
func (r *references) redirect(data []byte, base *url.URL) (schema any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&schema); err != nil {
		return nil, err
	}
	// A URL that is the $id of some part of the schema leads there, and not to the network.
	embedded := map[string]bool{}
	eachSchemaNode(schema, base, func(_ map[string]any, base *url.URL) { embedded[withoutFragment(base)] = true })
	eachSchemaNode(schema, base, func(node map[string]any, base *url.URL) {
		reference, _ := node["$ref"].(string)
		target, err := base.Parse(reference)
		if err != nil || embedded[withoutFragment(target)] || target.Host == "json-schema.org" {
			return
		}
		location := withoutFragment(target)
		isRemote := IsWebAddress(location)
		if target.Scheme == "file" {
			location = target.Path
		}
		switch {
		case (isRemote || target.Scheme == "file") && r.load(location, target):
			node["$ref"] = fileURN + url.QueryEscape(location) + "#" + target.EscapedFragment()
		case isRemote:
			delete(node, "$ref")
			r.remote = append(r.remote, target.Host+target.Path)
		}
	})
	return schema, nil
}

func withoutFragment(address *url.URL) string {
	text, _, _ := strings.Cut(address.String(), "#")
	return text
}

// eachSchemaNode visits every map with the URL that its references start from.
func eachSchemaNode(value any, base *url.URL, visit func(node map[string]any, base *url.URL)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			eachSchemaNode(item, base, visit)
		}
	case map[string]any:
		id, _ := value["$id"].(string)
		if own, err := base.Parse(id); err == nil {
			base = own
		}
		visit(value, base)
		for _, item := range value {
			eachSchemaNode(item, base, visit)
		}
	}
}
