package diff

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/diff/regexsearch"
	"github.com/cozystack/crdgate/internal/diff/sample"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// trial is one new constraint, with values that might pass the old schema and fail it.
type trial struct {
	keyword, what string
	// alone holds the new constraint and nothing else.
	alone  crdschema.Schema
	values []any
	// complete is set when no other value would do if these do not.
	complete bool
}

// run reports a break if it finds one, nothing if the values were complete, and otherwise a doubt.
func (v *versionComparison) run(p pair, t trial) (breaks bool) {
	if enum := crdschema.Enum(p.old.Schema); len(enum) > 0 {
		t.values, t.complete = enum, true
	} else if _, formatted := sample.OfFormat(p.old.Schema); formatted || len(constraintsOf(p.old.Schema)) > 0 {
		t.complete = t.complete && len(t.values) == 0
	}
	passesOld, oldErr := apiserver.ValueTest(p.old.Schema, v.Version)
	passesNew, newErr := apiserver.ValueTest(&t.alone, v.Version)
	if oldErr != nil || newErr != nil {
		return false // The server refuses such a CRD, which is reported.
	}
	if text, formatted := sample.OfFormat(p.old.Schema); formatted && len(p.old.Enum) == 0 {
		t.values = append([]any{text}, t.values...)
	}
	// A rule or format may refuse the shortest string that the bounds allow, and take one of these.
	if p.old.Type == "string" && len(p.old.Enum) == 0 && (len(p.old.XValidations) > 0 || p.old.Format != "") {
		t.values = append(t.values, sample.Texts(p.old.Schema, int(ptr.Deref(t.alone.MaxLength, 0))+1)...)
	}
	found := slices.DeleteFunc(slices.Clone(t.values), func(value any) bool { return value == nil || !passesOld(value) || passesNew(value) })
	c := change{rule: rules.ValidationTightened, at: p, keyword: manifest.Keys(t.keyword), message: fmt.Sprintf("%s %s", p, t.what), hint: keepHint, value: anyValue(p)}
	if len(found) > 0 {
		c.certain, c.value = true, oneOf(found...)
	}
	if c.certain || !t.complete {
		v.add(c)
	}
	return c.certain
}

// kindSamples has a value of each JSON type.
var kindSamples = []any{"a", int64(1), 1.5, true, map[string]any{}, []any{}}

// compareType reports whether it is worth comparing further.
func (v *versionComparison) compareType(p pair) bool {
	before, after := crdschema.TypeName(p.old.Schema), crdschema.TypeName(p.updated.Schema)
	if before == after {
		return true
	}
	t := trial{
		keyword: "type", what: fmt.Sprintf("changes its type from %s to %s", before, after), complete: true,
		alone: crdschema.Schema{Type: p.updated.Type, XIntOrString: p.updated.XIntOrString},
	}
	narrows := false
	for _, example := range kindSamples {
		if !crdschema.Fits(example, p.old.Schema) || crdschema.Fits(example, p.updated.Schema) {
			continue
		}
		narrows = true
		switch example.(type) {
		case int64, float64:
			t.values = append(t.values, sample.Numbers(p.old.Schema, nil)...)
		case string:
			query := sample.Query(p.old.Schema)
			query.MinLength = max(query.MinLength, 1)
			t.values = append(append(t.values, t.search(query)...), "")
		default:
			if before != crdschema.AnyType {
				v.tightened(p, manifest.Keys("type"), anyValue(p), t.what)
				return false
			}
			t.values = append(t.values, example)
		}
	}
	if !narrows {
		v.widened(p, manifest.Keys("type"), t.what)
	}
	return !narrows || !v.run(p, t)
}

func (t *trial) search(query regexsearch.Query) []any {
	if len(query.Match) == 0 && query.Avoid == "" && query.MinLength <= apiserver.MaxRequestBytes && (query.MaxLength < 0 || query.MinLength <= query.MaxLength) {
		return []any{strings.Repeat("a", query.MinLength)}
	}
	text, verdict := regexsearch.Find(query)
	if t.complete = t.complete && verdict != regexsearch.Unknown; verdict != regexsearch.Found {
		return nil
	}
	return []any{text}
}

// searchOutside looks for a string that the old schema allows and a pattern does not, an empty one last.
func (t *trial) searchOutside(old *crdschema.Schema, pattern string) {
	query := sample.Query(old)
	query.Avoid = pattern
	shortest := t.search(query)
	if slices.Contains(shortest, "") {
		query.MinLength = 1
		t.values = append(t.values, t.search(query)...)
	}
	t.values = append(t.values, shortest...)
}

func (v *versionComparison) compareValues(p pair) {
	v.compareEnum(p)
	if crdschema.Fits("", p.old.Schema) && crdschema.Fits("", p.updated.Schema) {
		v.compareText(p)
	}
	if crdschema.Fits(int64(0), p.old.Schema) && crdschema.Fits(int64(0), p.updated.Schema) {
		v.compareNumber(p)
	}
}

func without(values, others []any) (texts []string) {
	for _, value := range values {
		if !slices.ContainsFunc(others, func(other any) bool { return reflect.DeepEqual(value, other) }) {
			texts = append(texts, manifest.Describe(value))
		}
	}
	return texts
}

func (v *versionComparison) compareEnum(p pair) {
	before, after := crdschema.Enum(p.old.Schema), crdschema.Enum(p.updated.Schema)
	if len(after) == 0 {
		if len(before) > 0 {
			v.widened(p, manifest.Keys("enum"), "is no longer limited to its enum")
		}
		return
	}
	t := trial{keyword: "enum", alone: crdschema.Schema{Enum: p.updated.Enum}, complete: true}
	if len(before) > 0 {
		removed, added := without(before, after), without(after, before)
		t.what = "no longer takes " + suggest.List(removed, 8)
		if (len(removed) == 0 || !v.run(p, t)) && len(added) > 0 {
			v.widened(p, manifest.Keys("enum"), "now also takes "+suggest.List(added, 8))
		}
		return
	}
	t.what = "now takes only " + suggest.List(without(after, nil), 8)
	var texts []string
	for _, value := range after {
		if text, isText := value.(string); isText {
			texts = append(texts, `^`+regexp.QuoteMeta(text)+`$`)
		}
	}
	if crdschema.Fits("", p.old.Schema) {
		t.searchOutside(p.old.Schema, strings.Join(texts, "|"))
	}
	t.values = slices.Concat(t.values, sample.Numbers(p.old.Schema, after), []any{true, false})
	t.complete = t.complete && !admits(p.old, "object") && !admits(p.old, "array")
	v.run(p, t)
}

func (v *versionComparison) compareText(p pair) {
	if limit := ptr.Deref(p.updated.MaxLength, math.MaxInt64); limit < ptr.Deref(p.old.MaxLength, math.MaxInt64) {
		t := trial{keyword: "maxLength", what: fmt.Sprintf("now takes at most %d characters", limit), alone: crdschema.Schema{MaxLength: &limit}, complete: true}
		query := sample.Query(p.old.Schema)
		query.MinLength = max(query.MinLength, int(limit)+1)
		t.values = t.search(query)
		v.run(p, t)
	}
	if limit := ptr.Deref(p.updated.MinLength, 0); limit > ptr.Deref(p.old.MinLength, 0) {
		t := trial{keyword: "minLength", what: fmt.Sprintf("now needs at least %d characters", limit), alone: crdschema.Schema{MinLength: &limit}, complete: true}
		query := sample.Query(p.old.Schema)
		query.MaxLength = int(min(ptr.Deref(p.old.MaxLength, limit), limit-1))
		t.values = t.search(query)
		v.run(p, t)
	}
	if pattern := p.updated.Pattern; pattern != "" && pattern != p.old.Pattern {
		t := trial{keyword: "pattern", what: "must now match " + pattern, alone: crdschema.Schema{Pattern: pattern}, complete: true}
		t.searchOutside(p.old.Schema, pattern)
		v.run(p, t)
	}
	if format := p.updated.Format; format != p.old.Format && format != "" {
		t := trial{keyword: "format", what: "must now have the format " + format, alone: crdschema.Schema{Type: "string", Format: format}}
		// A format that lets this through checks nothing.
		if passes, err := apiserver.ValueTest(&t.alone, v.Version); err == nil && !passes("! !") && strings.ReplaceAll(format, "-", "") != strings.ReplaceAll(p.old.Format, "-", "") {
			t.searchOutside(p.old.Schema, "^[a-z]*$")
			t.values = append([]any{"a"}, t.values...)
			v.run(p, t)
		}
	}
}

// formatEdges are just past the ranges of the number formats.
var formatEdges = []any{int64(math.MaxInt32) + 1, int64(math.MinInt32) - 1, 1e39, -1e39}

func (v *versionComparison) compareNumber(p pair) {
	old, updated := p.old.Schema, p.updated.Schema
	try := func(keyword, what string, alone crdschema.Schema, edges []any) {
		v.run(p, trial{keyword: keyword, what: what, alone: alone, values: sample.Numbers(old, edges), complete: true})
	}
	if limit := updated.Maximum; limit != nil && (*limit < ptr.Deref(old.Maximum, math.Inf(1)) || updated.ExclusiveMaximum && !old.ExclusiveMaximum) {
		alone := crdschema.Schema{Maximum: limit, ExclusiveMaximum: updated.ExclusiveMaximum}
		try("maximum", fmt.Sprintf("must now be %s %v", map[bool]string{false: "at most", true: "below"}[alone.ExclusiveMaximum], plainNumber(*limit)), alone, sample.Edges(&alone))
	}
	if limit := updated.Minimum; limit != nil && (*limit > ptr.Deref(old.Minimum, math.Inf(-1)) || updated.ExclusiveMinimum && !old.ExclusiveMinimum) {
		alone := crdschema.Schema{Minimum: limit, ExclusiveMinimum: updated.ExclusiveMinimum}
		try("minimum", fmt.Sprintf("must now be %s %v", map[bool]string{false: "at least", true: "above"}[alone.ExclusiveMinimum], plainNumber(*limit)), alone, sample.Edges(&alone))
	}
	if step := updated.MultipleOf; step != nil && *step != ptr.Deref(old.MultipleOf, 0) {
		try("multipleOf", "must now be a multiple of "+plainNumber(*step), crdschema.Schema{MultipleOf: step}, nil)
	}
	if format := updated.Format; format != old.Format && (format == "int32" || format == "float") {
		try("format", "must now fit the format "+format, crdschema.Schema{Type: updated.Type, Format: format}, formatEdges)
	}
}

func plainNumber(n float64) string {
	return manifest.Describe(n)
}
