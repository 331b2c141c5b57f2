package chart

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// standInText fills every leaf of a stand-in. It is a DNS label, and valid base64.
const standInText = "crdgatestandin00"

// The styles of stand-in, in the order in which they are tried.
const (
	// shapedStyle nests maps and lists as the templates' field chains suggest.
	shapedStyle = iota
	// flatStyle has only text beneath data, spec and status, for templates that take those whole.
	flatStyle
	// bareStyle has nothing beneath them.
	bareStyle
	standInStyles
)

// vocabulary is what a chart's templates may read from a looked-up object. It comes from patterns
// and not from a parse: it only has to be generous, since a render then tries it out.
type vocabulary struct {
	names    map[string]bool
	children map[string][]string
	lists    map[string]bool
	// expected holds the constant that a field is compared with.
	expected map[string]any
}

var (
	action      = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	definedName = regexp.MustCompile(`define\s+"([^"]+)"`)
	// A chain is fields and then keys, as in: index $x.status.ports "http" 0
	chain       = regexp.MustCompile(`(\$\w*)?((?:\.\w+)*)((?:\)?\s+(?:"[^"]+"|\d+\b))*)((?:\)(?:\.\w+)+)?)`)
	chainStep   = regexp.MustCompile(`"[^"]+"|\w+`)
	rangedOver  = regexp.MustCompile(`(?:range\s+(?:\$\w+\s*:=)?|first\s|last\s)[^,}|]*?(\w+)"?\)?\s*(?:-?\}\}|\||\))`)
	comparison  = regexp.MustCompile(`\beq\s+(?:\([^()]*?|[$.][\w.]*?)"?([\w/-]+)"?(?:\s*\|[\w\s|]+)?\)?\s+("[^"]*"|true\b|\d+\b)`)
	chartValues = regexp.MustCompile(`\$?\w*\.(Values|Release|Chart|Capabilities|Files|Template)\b[\w.]*`)
)

func (c *loaded) readVocabulary() *vocabulary {
	v := &vocabulary{names: map[string]bool{}, children: map[string][]string{}, lists: map[string]bool{}, expected: map[string]any{}}
	// A helper may hand what it looked up to the template that includes it, or to another helper.
	clues := [][]byte{[]byte("lookup")}
	for _, source := range c.templates {
		if bytes.Contains(source.data, clues[0]) {
			for _, match := range definedName.FindAllSubmatch(source.data, -1) {
				clues = append(clues, match[1])
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.templates)) {
		data := c.templates[name].data
		if strings.HasPrefix(path.Base(name), "_") || slices.ContainsFunc(clues, func(clue []byte) bool { return bytes.Contains(data, clue) }) {
			for _, text := range action.FindAllString(string(data), -1) {
				v.learn(chartValues.ReplaceAllString(text, "$$chart"))
			}
		}
	}
	return v
}

func (v *vocabulary) learn(action string) {
	takesKeys := strings.Contains(action, "index ") || strings.Contains(action, "dig ") || strings.Contains(action, "get ") || strings.Contains(action, "hasKey ")
	compared := comparison.FindAllStringSubmatch(action, -1)
	for _, match := range compared {
		var constant any
		if utilyaml.Unmarshal([]byte(match[2]), &constant) == nil && v.expected[match[1]] == nil {
			v.expected[match[1]] = constant
		}
	}
	for _, match := range rangedOver.FindAllStringSubmatch(action, -1) {
		v.lists[match[1]] = true
	}
	for _, match := range chain.FindAllStringSubmatch(action, -1) {
		parent := ""
		fields := len(chainStep.FindAllString(match[2], -1))
		for i, step := range chainStep.FindAllString(match[2]+" "+match[3]+" "+match[4], -1) {
			name := strings.Trim(step, `"`)
			isConstant := slices.ContainsFunc(compared, func(c []string) bool { return c[2] == step })
			switch {
			case i >= fields && (!takesKeys || isConstant):
				v.names[name], parent = true, ""
			case step[0] >= '0' && step[0] <= '9':
				v.lists[parent] = true
			default:
				if parent != "" && !slices.Contains(v.children[parent], name) {
					v.children[parent] = append(v.children[parent], name)
				}
				v.names[name], parent = true, name
			}
		}
	}
}

// standIn returns an object in which whatever the templates ask for is set.
func (v *vocabulary) standIn(l lookup, style int) map[string]any {
	texts := func(encode func(string) string) map[string]any {
		entries := map[string]any{}
		for name := range v.names {
			if text, isText := v.expected[name].(string); style <= flatStyle {
				if !isText {
					text = standInText
				}
				entries[name] = encode(text)
			}
		}
		entries[standInText] = encode(standInText)
		return entries
	}
	plain := func(text string) string { return text }
	object := map[string]any{
		"apiVersion": l.kind.GroupVersion().String(), "kind": l.kind.Kind,
		"metadata": map[string]any{
			"name": cmp.Or(l.name, standInText), "namespace": cmp.Or(l.namespace, standInText), "uid": standInText,
			"labels": texts(plain), "annotations": texts(plain),
		},
		"data": texts(plain), "spec": texts(plain), "status": texts(plain),
	}
	if l.kind.Kind == "Secret" {
		object["data"] = texts(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) })
	}
	if style == shapedStyle {
		const depth = 4
		object["spec"], object["status"] = v.everything(depth), v.everything(depth)
		// Some kinds, such as Endpoints and StorageClass, keep their fields at the top.
		for name := range v.names {
			if object[name] == nil && name != "items" {
				object[name] = v.value(name, depth)
			}
		}
	}
	return object
}

func (v *vocabulary) everything(depth int) map[string]any {
	entries := map[string]any{}
	for name := range v.names {
		entries[name] = v.value(name, depth)
	}
	return entries
}

func (v *vocabulary) value(name string, depth int) any {
	switch {
	case v.lists[name] && depth > 0:
		return []any{v.everything(0)}
	case v.expected[name] != nil:
		return v.expected[name]
	case len(v.children[name]) == 0 || depth == 0:
		return standInText
	}
	entries := map[string]any{}
	for _, child := range v.children[name] {
		entries[child] = v.value(child, depth-1)
	}
	return entries
}
