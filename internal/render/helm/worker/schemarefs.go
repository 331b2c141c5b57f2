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
// So a reference to a file becomes a URN, which Helm lets its caller resolve, and one to a URL is left unchecked.
const (
	fileURN    = "urn:crdgate:"
	schemaBase = "file:///values.schema.json"
)

func resolveFileURN(urn string) (any, error) {
	escaped, isOurs := strings.CutPrefix(urn, fileURN)
	path, err := url.QueryUnescape(escaped)
	if !isOurs || err != nil {
		return nil, fmt.Errorf("cannot resolve %s", urn)
	}
	data, err := AskSchema.Ask(path)
	if err != nil {
		return nil, err
	}
	schema, _, err := redirectReferences(data, &url.URL{Scheme: "file", Path: path})
	return schema, err
}

func isReadable(path string) bool {
	_, err := AskSchema.Ask(path)
	return err == nil
}

// prepareSchema rewrites a chart's values schema for Helm, and returns the URLs that it will not follow.
func prepareSchema(chart *helmchart.Chart) (remote []string) {
	if !bytes.Contains(chart.Schema, []byte("$ref")) {
		return nil
	}
	base, _ := url.Parse(schemaBase) // A constant.
	schema, remote, err := redirectReferences(chart.Schema, base)
	if err != nil {
		return nil // Helm says what is wrong with it.
	}
	chart.Schema, _ = json.Marshal(schema) // It has just been decoded.
	return remote
}

// redirectReferences decodes a schema, and returns the URLs of the references that it took out.
func redirectReferences(data []byte, base *url.URL) (schema any, remote []string, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&schema); err != nil {
		return nil, nil, err
	}
	// A URL that is the $id of some part of the schema leads there, and not to the network.
	embedded := map[string]bool{}
	eachSchemaNode(schema, base, func(_ map[string]any, base *url.URL) { embedded[withoutFragment(base)] = true })
	eachSchemaNode(schema, base, func(node map[string]any, base *url.URL) {
		reference, _ := node["$ref"].(string)
		target, err := base.Parse(reference)
		switch {
		case err != nil || embedded[withoutFragment(target)]:
		case target.Scheme == "file" && isReadable(target.Path):
			node["$ref"] = fileURN + url.QueryEscape(target.Path) + "#" + target.EscapedFragment()
		case (target.Scheme == "http" || target.Scheme == "https") && target.Host != "json-schema.org":
			delete(node, "$ref")
			remote = append(remote, target.Host+target.Path)
		}
	})
	return schema, remote, nil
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
