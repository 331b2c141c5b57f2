package rules

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/decode"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/manifest"
)

// trial is a schema to experiment on: hints come from asking the server's code, not from a model of it.
type trial struct {
	schema map[string]any
}

var schemaRootLength = len(manifest.SchemaPath(0))

// ruleOwner returns the schema that holds the rule or messageExpression at a path.
func ruleOwner(expression manifest.Path) manifest.Path {
	return expression.Parent().Parent().Parent()
}

// isolate keeps one rule, the schema that it sees, and the bounds of all that encloses it.
func (p *pass) isolate(expression manifest.Path) trial {
	owner := ruleOwner(expression)
	schema, _ := runtime.DeepCopyJSONValue(p.get(owner)).(map[string]any)
	eachWrittenSchema(schema, nil, func(_ manifest.Path, node map[string]any) { delete(node, rulesKey) })
	schema[rulesKey] = []any{p.get(expression.Parent())}
	for _, step := range slices.Backward(keywordSteps(owner)) {
		written, _ := p.get(owner[:step]).(map[string]any)
		outer := map[string]any{owner[step].Key: schema}
		if owner[step].Key == "properties" {
			outer["properties"] = map[string]any{owner[step+1].Key: schema}
		}
		for _, key := range []string{"type", "maxItems", "maxProperties"} {
			if written[key] != nil {
				outer[key] = written[key]
			}
		}
		schema = outer
	}
	return trial{schema}
}

// trialCRD is the smallest valid CRD around a schema.
func trialCRD(schema map[string]any) (*apiserver.CRD, error) {
	version := map[string]any{"name": "v1", "served": true, "storage": true, "schema": map[string]any{"openAPIV3Schema": schema}}
	crd, err := decode.CRD(map[string]any{
		"metadata": map[string]any{"name": "trials.example.com"},
		"spec": map[string]any{
			"group": "example.com", "scope": "Cluster", "names": map[string]any{"kind": "Trial", "plural": "trials"},
			"versions": []any{version},
		},
	})
	if err == nil {
		apiserver.DefaultCRD(crd)
	}
	return crd, err
}

func (t trial) errors(version kube.Version) []serverError {
	crd, err := trialCRD(t.schema)
	if err != nil {
		return nil // The schema was cut from one that decoded.
	}
	errs, _ := apiserver.CreateCRD(crd, version)
	// Isolating a rule drops the list types that let it use oldSelf.
	return slices.DeleteFunc((&pass{}).locateCRDErrors(crd, errs), func(err serverError) bool {
		return strings.Contains(err.Detail, "uncorrelatable")
	})
}

// withBounds lowers each of the bounds, given as paths from the schema's root, to at most limit.
func (t trial) withBounds(bounds []manifest.Path, limit int64) trial {
	schema := runtime.DeepCopyJSON(t.schema)
	for _, bound := range bounds {
		written, _ := bound.Get(schema)
		if current, isSet := written.(int64); !isSet || current > limit {
			bound.Set(schema, limit)
		}
	}
	return trial{schema}
}

// costAdvice is how to bring a cost within budget, in the keys of a schema and in markers.
type costAdvice struct {
	keys, markers string
}

var genericCostHint = costAdvice{
	keys: "simplify the rule, or add maxItems, maxProperties and maxLength to what it reads and to the lists and maps around it",
	markers: "simplify the rule, or add +kubebuilder:validation:MaxItems=N, MaxProperties or MaxLength " +
		"to what it reads and to the lists and maps around it",
}

// Each search compiles the rule some twenty times, so only a CRD's first findings get one.
const maxCostSearches = 50

func (p *pass) costHint(expression manifest.Path) costAdvice {
	hint := p.searchBounds(p.isolate(expression), []manifest.Path{expression})
	if text, _ := p.get(expression).(string); hint == genericCostHint && strings.Contains(text, "self.metadata.") {
		hint.keys += "; to bound a name, declare apiVersion, kind, and metadata's name and generateName with a maxLength"
	}
	return hint
}

func (p *pass) totalCostHint(root manifest.Path) costAdvice {
	schema, _ := p.get(root).(map[string]any)
	var expressions []manifest.Path
	eachWrittenSchema(schema, root, func(path manifest.Path, _ map[string]any) {
		expressions = append(expressions, inEachItem(path.Key(rulesKey), "rule")(p.value)...)
	})
	return p.searchBounds(trial{schema}, expressions)
}

// searchBounds finds the largest power of two that brings the cost within budget, and the fewest bounds that need it.
func (p *pass) searchBounds(t trial, expressions []manifest.Path) costAdvice {
	if len(p.findings) > maxCostSearches {
		return genericCostHint
	}
	bounds := p.relevantBounds(expressions)
	fits := func(bounds []manifest.Path, limit int64) bool {
		return len(t.withBounds(bounds, limit).errors(p.options.Version)) == 0
	}
	const largest, halvings = 4096, 13
	halved := sort.Search(halvings, func(i int) bool { return fits(bounds, largest>>i) })
	if halved == halvings || len(bounds) == 0 {
		return genericCostHint
	}
	limit := int64(largest >> halved)
	// Dropping long runs first keeps the trials few where a schema has hundreds of bounds.
	for run := len(bounds); run > 0; run /= 2 {
		for end := len(bounds); end > 0; end -= run {
			if fewer := slices.Delete(slices.Clone(bounds), max(end-run, 0), end); fits(fewer, limit) {
				bounds = fewer
			}
		}
	}
	if len(bounds) == 0 {
		return genericCostHint
	}
	var keys, markers []string
	for _, bound := range bounds {
		keys = append(keys, fmt.Sprintf("%s: %d on %s", bound.LastKey(), limit, fieldName(bound.Parent())))
		markers = append(markers, markerFor(bound, limit))
	}
	const format = "it is within budget with %s, or anything lower"
	return costAdvice{fmt.Sprintf(format, strings.Join(keys, " and ")), fmt.Sprintf(format, strings.Join(markers, " and "))}
}

// markerFor writes a bound as a marker, and names the field that it goes on.
func markerFor(bound manifest.Path, limit int64) string {
	marker := fmt.Sprintf("M%s=%d", strings.TrimPrefix(bound.LastKey(), "m"), limit)
	name := fieldName(bound.Parent())
	switch list, isItem := strings.CutSuffix(name, "[]"); {
	case isItem && !strings.HasSuffix(list, "[]") && !strings.HasSuffix(list, ".*"):
		return fmt.Sprintf("+kubebuilder:validation:items:%s on %s", marker, list)
	case isItem || strings.HasSuffix(name, ".*"):
		return fmt.Sprintf("+kubebuilder:validation:%s on a named type for %s", marker, name)
	}
	return fmt.Sprintf("+kubebuilder:validation:%s on %s", marker, name)
}

// relevantBounds lists the bounds of what encloses the expressions, and of what they may read.
func (p *pass) relevantBounds(expressions []manifest.Path) []manifest.Path {
	bounds := map[string]manifest.Path{}
	add := func(path manifest.Path, node map[string]any) {
		if keyword := boundKeyword(node); keyword != "" {
			bound := path[schemaRootLength:].Key(keyword)
			bounds[bound.String()] = bound
		}
	}
	for _, expression := range expressions {
		owner := ruleOwner(expression)
		text, _ := p.get(expression).(string)
		for _, step := range keywordSteps(owner) {
			node, _ := p.get(owner[:step]).(map[string]any)
			add(owner[:step], node)
		}
		eachWrittenSchema(p.get(owner), owner, func(path manifest.Path, node map[string]any) {
			unread := func(step int) bool {
				return step >= len(owner) && path[step].Key == "properties" && !strings.Contains(text, path[step+1].Key)
			}
			if !slices.ContainsFunc(keywordSteps(path), unread) {
				add(path, node)
			}
		})
	}
	var sorted []manifest.Path
	for _, name := range slices.Sorted(maps.Keys(bounds)) {
		sorted = append(sorted, bounds[name])
	}
	return sorted
}

func boundKeyword(node map[string]any) string {
	switch {
	case node["type"] == "array":
		return "maxItems"
	case node["additionalProperties"] != nil:
		return "maxProperties"
	case node["type"] == "string" && node["enum"] == nil, node["x-kubernetes-int-or-string"] == true:
		return "maxLength"
	}
	return ""
}

// fieldName writes a path from a schema's root as the field that it describes: spec.tags[].
func fieldName(path manifest.Path) string {
	var name string
	for i := 0; i < len(path); i++ {
		switch path[i].Key {
		case "items":
			name += "[]"
		case "additionalProperties":
			name += ".*"
		default:
			i++
			name += "." + path[i].Key
		}
	}
	return strings.TrimPrefix(name, ".")
}
