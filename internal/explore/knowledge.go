package explore

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/helm/flow"
)

// knowledge is what a chart says of its values.
type knowledge struct {
	flow *flow.Flow
	// templates include those of the subcharts that are off, and comments is all such text of their values.yaml.
	templates []*helm.Template
	comments  string
	// values are the chart's own with the given ones over them, and defaults only its own.
	values, defaults, given map[string]any
	// examples are the commented ones of values.yaml, and schemas the nodes of values.schema.json, by their paths.
	examples map[string]any
	schemas  map[string]map[string]any
	// mentioned are the keys that are commented out anywhere.
	mentioned map[string]bool
	// presets are the values of the files in ci/.
	presets []map[string]any
	// uses has those of each path, and children the keys beneath it that have some.
	uses     map[string][]flow.Use
	children map[string][]string
}

func learn(ctx context.Context, chart *helm.Resolved) *knowledge {
	k := &knowledge{
		given: chart.Given(), mentioned: map[string]bool{}, examples: map[string]any{}, schemas: map[string]map[string]any{},
	}
	whole := withAllSubcharts(ctx, chart)
	k.templates = whole.Templates()
	sources := whole.Sources()
	var files []flow.File
	for _, source := range sources {
		for _, template := range source.Templates {
			file := flow.File{Syntax: template.Syntax, Prefix: source.Prefix, OnlyDefines: source.IsPacked}
			if chart.Template(template.Name) == nil {
				file.Switches = switchesOver(chart, source.Prefix)
			}
			files = append(files, file)
		}
		k.comments += strings.Join(comment.FindAllString(string(source.Values), -1), "\n")
	}
	// A chart has the last word on its subcharts.
	for _, source := range slices.Backward(sources) {
		own := decoded(source.Values)
		k.addExamples(source.Prefix, string(source.Values))
		k.addSchema(source.Prefix, decoded(source.Schema), decoded(source.Schema))
		if len(source.Prefix) > 0 {
			own = loader.MergeMaps(manifest.Keys(source.Prefix...).Wrap(own), pick(own, "global"))
		}
		k.defaults = loader.MergeMaps(k.defaults, own)
	}
	for _, text := range sources[0].Presets {
		k.presets = append(k.presets, decoded(text))
	}
	k.values = loader.MergeMaps(k.defaults, k.given)
	k.index(flow.Follow(files))
	return k
}

var comment = regexp.MustCompile(`#.*`)

// withAllSubcharts returns the chart as it is if they cannot all be on.
func withAllSubcharts(ctx context.Context, chart *helm.Resolved) *helm.Resolved {
	var values any = map[string]any{}
	for _, each := range chart.Switches() {
		values = withValue(values, each.Path, true)
	}
	if whole, err := chart.With(ctx, helm.Variant{Values: values.(map[string]any)}); err == nil {
		return whole
	}
	return chart
}

// switchesOver returns the first switch of a subchart, and of each that holds it.
func switchesOver(chart *helm.Resolved, subchart flow.Path) (paths []flow.Path) {
	isDone := map[int]bool{}
	for _, each := range chart.Switches() {
		if subchart.Within(each.Subchart) && !isDone[len(each.Subchart)] {
			isDone[len(each.Subchart)] = true
			paths = append(paths, each.Path)
		}
	}
	return paths
}

// decoded returns nil for a text that is no map, which has nothing to suggest.
func decoded(text []byte) (entries map[string]any) {
	if yaml.Unmarshal(text, &entries) != nil {
		return nil
	}
	return entries
}

func pick(entries map[string]any, key string) map[string]any {
	if value, exists := entries[key]; exists {
		return map[string]any{key: value}
	}
	return nil
}

func (k *knowledge) index(followed *flow.Flow) {
	k.flow = followed
	k.uses = map[string][]flow.Use{}
	k.children = map[string][]string{}
	for _, use := range followed.Uses {
		k.uses[use.Path.Key()] = append(k.uses[use.Path.Key()], use)
		for depth, step := range use.Path {
			if parent := use.Path[:depth].Key(); !slices.Contains(k.children[parent], step) {
				k.children[parent] = append(k.children[parent], step)
			}
		}
	}
}

// addSchema takes a node of a schema, and its root for references within it.
func (k *knowledge) addSchema(path flow.Path, node, root map[string]any) {
	const deepest, mostNodes = 10, 20_000
	if reference, _ := node["$ref"].(string); strings.HasPrefix(reference, "#/") {
		target, _ := manifest.Keys(strings.Split(reference, "/")[1:]...).Get(root)
		node, _ = target.(map[string]any)
	}
	if node == nil || len(path) > deepest || len(k.schemas) > mostNodes {
		return
	}
	k.schemas[path.Key()] = node
	properties, _ := node["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		child, _ := properties[name].(map[string]any)
		k.addSchema(path.Child(name), child, root)
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		child, _ := node[keyword].(map[string]any)
		k.addSchema(path.Child(flow.Item), child, root)
	}
}

func (k *knowledge) enumOf(path flow.Path) []any {
	values, isStated := k.schemas[path.Key()]["enum"].([]any)
	if isStated {
		return values
	}
	// Without a schema, a comment offers what Kubernetes has beside the default.
	current, _ := valueAt(k.defaults, path)
	text, _ := current.(string)
	others, _ := wellKnownTables().Alternatives[text].([]any)
	return slices.DeleteFunc(slices.Clone(others), func(other any) bool { return !strings.Contains(k.comments, fmt.Sprint(other)) })
}

// isDocumented reports whether the chart tells its users of a value.
func (k *knowledge) isDocumented(path flow.Path) bool {
	_, hasDefault := valueAt(k.defaults, path)
	return hasDefault || k.mentioned[path.Name()] || k.schemas[path.Key()] != nil
}

// exampleOf also looks within the example of a value above.
func (k *knowledge) exampleOf(path flow.Path) any {
	for depth := len(path); depth > 0; depth-- {
		if example, exists := valueAt(k.examples[path[:depth].Key()], path[depth:]); exists && example != nil {
			return example
		}
	}
	return nil
}

// isInGivenList is true of a part of a list that the user gives. A flag would have to repeat all of it, and it may be secret.
func (k *knowledge) isInGivenList(path flow.Path) bool {
	for depth := range len(path) + 1 {
		if given, _ := valueAt(k.given, path[:depth]); isTrue(given) && isList(given) {
			return true
		}
	}
	return false
}

func isList(value any) bool {
	_, is := value.([]any)
	return is
}

// isOptionalAPI reports whether a cluster of any release may serve an API.
func isOptionalAPI(api string) bool {
	return !catalog.IsBuiltInGroup(cluster.ParseAPI(api).Group)
}
