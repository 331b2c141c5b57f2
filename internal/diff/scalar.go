package diff

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sample"
	"github.com/cozystack/crdgate/internal/sample/regexsearch"
	"github.com/cozystack/crdgate/internal/suggest"
)

// trial is one new constraint, with values that might pass the old schema and fail it.
type trial struct {
	keyword, what string
	// cause is the constraint's value, for the finding's key.
	cause []string
	// alone holds the new constraint and nothing else.
	alone  crdschema.Schema
	values []any
	// lost, if set, holds the values that an enum no longer has. No others need trying.
	lost []any
	// complete is set when no other value would do if these do not.
	complete bool
}

// run reports a break if it finds one, nothing if the values were complete, and otherwise a doubt.
func (v *versionComparison) run(p pair, t trial) (breaks bool) {
	old := p.old.schema
	if len(t.lost) > 0 {
		t.values = t.lost
	} else if enum := allowedValues(old); len(enum) > 0 {
		t.values = enum
		t.complete = true
	} else if _, formatted := sample.OfFormat(old); formatted || len(constraintsOf(old)) > 0 {
		t.complete = t.complete && len(t.values) == 0
	}
	passesOld, oldErr := apiserver.ValueTest(old, v.kubeVersion)
	passesNew, newErr := apiserver.ValueTest(&t.alone, v.kubeVersion)
	if oldErr != nil || newErr != nil {
		return false // The server refuses such a CRD, which is reported.
	}
	if text, formatted := sample.OfFormat(old); formatted && len(old.Enum) == 0 {
		t.values = append([]any{text}, t.values...)
	}
	// A rule or format may refuse the shortest string that the bounds allow, and take one of these.
	if old.Type == "string" && len(old.Enum) == 0 && (len(old.XValidations) > 0 || old.Format != "") {
		t.values = append(t.values, sample.Texts(old, int(ptr.Deref(t.alone.MaxLength, 0))+1)...)
	}
	var found []any
	for _, value := range t.values {
		if len(found) < maxWitnesses && value != nil && !passesNew(value) && passesOld(value) {
			found = append(found, value)
		}
	}
	c := change{
		rule: rules.ValidationTightened, at: p, keyword: manifest.Keys(t.keyword), cause: t.cause, value: anyValue(p),
		message: fmt.Sprintf("%s %s", p, t.what), hint: keepHint,
	}
	if len(found) > 0 {
		c.certain = true
		c.value = oneOf(found...)
	}
	if c.certain || !t.complete {
		v.add(c)
	}
	return c.certain
}

// maxWitnesses is enough values to build an example from. Testing one walks the whole enum, which may have thousands.
const maxWitnesses = 100

// kindSamples has a value of each JSON type.
var kindSamples = []any{"a", int64(1), 1.5, true, map[string]any{}, []any{}}

// compareType reports whether it is worth comparing further.
func (v *versionComparison) compareType(p pair) bool {
	before, after := crdschema.TypeName(p.old.schema), crdschema.TypeName(p.updated.schema)
	if before == after {
		return true
	}
	t := trial{
		keyword: "type", what: fmt.Sprintf("changes its type from %s to %s", before, after),
		cause: []string{before, after}, complete: true,
		alone: crdschema.Schema{Type: p.updated.schema.Type, XIntOrString: p.updated.schema.XIntOrString},
	}
	narrows := false
	for _, example := range kindSamples {
		if !crdschema.Fits(example, p.old.schema) || crdschema.Fits(example, p.updated.schema) {
			continue
		}
		narrows = true
		switch example.(type) {
		case int64, float64:
			t.values = append(t.values, sample.Numbers(p.old.schema, nil)...)
		case string:
			query := sample.Query(p.old.schema)
			query.MinLength = max(query.MinLength, 1)
			t.values = append(append(t.values, t.search(query)...), "")
		default:
			if before != crdschema.AnyType {
				v.tightened(p, "type", anyValue(p), t.what, t.cause...)
				return false
			}
			t.values = append(t.values, example)
		}
	}
	if !narrows {
		v.widened(p, "type", t.what, t.cause...)
		return true
	}
	breaks := v.run(p, t)
	return !breaks
}

func (t *trial) search(query regexsearch.Query) []any {
	lengthFits := query.MinLength <= apiserver.MaxRequestBytes && (query.MaxLength < 0 || query.MinLength <= query.MaxLength)
	if len(query.Match) == 0 && query.Avoid == "" && lengthFits {
		return []any{strings.Repeat("a", query.MinLength)}
	}
	text, verdict := regexsearch.Find(query)
	t.complete = t.complete && verdict != regexsearch.Unknown
	if verdict != regexsearch.Found {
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
	if crdschema.Fits("", p.old.schema) && crdschema.Fits("", p.updated.schema) {
		v.compareText(p)
	}
	if crdschema.Fits(int64(0), p.old.schema) && crdschema.Fits(int64(0), p.updated.schema) {
		v.compareNumber(p)
	}
}

func without(values, others []any) []any {
	excluded := sets.New(facts(others...)...)
	return slices.DeleteFunc(slices.Clone(values), func(value any) bool { return excluded.Has(facts(value)[0]) })
}

func listValues(values []any) string {
	var texts []string
	for _, value := range values {
		texts = append(texts, manifest.Describe(value))
	}
	return suggest.List(texts, 8)
}

func (v *versionComparison) compareEnum(p pair) {
	before, after := crdschema.Enum(p.old.schema), crdschema.Enum(p.updated.schema)
	if len(after) == 0 {
		inAllOf := allowedValues(p.updated.schema)
		if len(before) > 0 && (len(inAllOf) == 0 || len(without(inAllOf, before)) > 0) {
			v.widened(p, "enum", "is no longer limited to its enum")
		}
		return
	}
	t := trial{keyword: "enum", alone: crdschema.Schema{Enum: p.updated.schema.Enum}, complete: true}
	if len(before) > 0 {
		removed, added := without(before, after), without(after, before)
		t.what = "no longer takes " + listValues(removed)
		t.cause = append([]string{"removed"}, facts(removed...)...)
		breaks := false
		if len(removed) > 0 {
			t.lost = removed
			breaks = v.run(p, t)
		}
		if !breaks && len(added) > 0 {
			v.widened(p, "enum", "now also takes "+listValues(added), facts(added...)...)
		}
		return
	}
	t.what = "now takes only " + listValues(after)
	t.cause = facts(after...)
	var texts []string
	for _, value := range after {
		if text, isText := value.(string); isText {
			texts = append(texts, `^`+regexp.QuoteMeta(text)+`$`)
		}
	}
	if crdschema.Fits("", p.old.schema) {
		t.searchOutside(p.old.schema, strings.Join(texts, "|"))
	}
	t.values = slices.Concat(t.values, sample.Numbers(p.old.schema, after), []any{true, false})
	t.complete = t.complete && !admits(p.old, "object") && !admits(p.old, "array")
	v.run(p, t)
}

func (v *versionComparison) compareText(p pair) {
	if limit := ptr.Deref(p.updated.schema.MaxLength, math.MaxInt64); limit < ptr.Deref(p.old.schema.MaxLength, math.MaxInt64) {
		t := trial{
			keyword: "maxLength", cause: facts(limit), what: fmt.Sprintf("now takes at most %d characters", limit),
			alone: crdschema.Schema{MaxLength: &limit}, complete: true,
		}
		query := sample.Query(p.old.schema)
		query.MinLength = max(query.MinLength, int(limit)+1)
		t.values = t.search(query)
		v.run(p, t)
	}
	if limit := ptr.Deref(p.updated.schema.MinLength, 0); limit > ptr.Deref(p.old.schema.MinLength, 0) {
		t := trial{
			keyword: "minLength", cause: facts(limit), what: fmt.Sprintf("now needs at least %d characters", limit),
			alone: crdschema.Schema{MinLength: &limit}, complete: true,
		}
		query := sample.Query(p.old.schema)
		query.MaxLength = int(min(ptr.Deref(p.old.schema.MaxLength, limit), limit-1))
		t.values = t.search(query)
		v.run(p, t)
	}
	if pattern := p.updated.schema.Pattern; pattern != "" && pattern != p.old.schema.Pattern {
		t := trial{
			keyword: "pattern", cause: []string{pattern}, what: "must now match " + pattern,
			alone: crdschema.Schema{Pattern: pattern}, complete: true,
		}
		t.searchOutside(p.old.schema, pattern)
		v.run(p, t)
	}
	if format := p.updated.schema.Format; format != p.old.schema.Format && format != "" {
		t := trial{
			keyword: "format", cause: []string{format}, what: "must now have the format " + format,
			alone: crdschema.Schema{Type: "string", Format: format},
		}
		passes, err := apiserver.ValueTest(&t.alone, v.kubeVersion)
		// A format that lets this through checks nothing.
		checksSomething := err == nil && !passes("! !")
		onlyRespelt := strings.ReplaceAll(format, "-", "") == strings.ReplaceAll(p.old.schema.Format, "-", "")
		if checksSomething && !onlyRespelt {
			t.searchOutside(p.old.schema, "^[a-z]*$")
			t.values = append([]any{"a"}, t.values...)
			v.run(p, t)
		}
	}
}

// formatEdges are just past the ranges of the number formats.
var formatEdges = []any{int64(math.MaxInt32) + 1, int64(math.MinInt32) - 1, 1e39, -1e39}

func (v *versionComparison) compareNumber(p pair) {
	old, updated := p.old.schema, p.updated.schema
	try := func(t trial, edges []any) {
		t.values = sample.Numbers(old, edges)
		t.complete = true
		v.run(p, t)
	}
	tryBound := func(keyword, relation string, limit float64, exclusive bool, alone crdschema.Schema) {
		what := fmt.Sprintf("must now be %s %s", relation, manifest.Describe(limit))
		try(trial{keyword: keyword, what: what, cause: facts(limit, exclusive), alone: alone}, sample.Edges(&alone))
	}
	if limit, exclusive := updated.Maximum, updated.ExclusiveMaximum; limit != nil {
		relation := "at most"
		if exclusive {
			relation = "below"
		}
		if *limit < ptr.Deref(old.Maximum, math.Inf(1)) || exclusive && !old.ExclusiveMaximum {
			tryBound("maximum", relation, *limit, exclusive, crdschema.Schema{Maximum: limit, ExclusiveMaximum: exclusive})
		}
	}
	if limit, exclusive := updated.Minimum, updated.ExclusiveMinimum; limit != nil {
		relation := "at least"
		if exclusive {
			relation = "above"
		}
		if *limit > ptr.Deref(old.Minimum, math.Inf(-1)) || exclusive && !old.ExclusiveMinimum {
			tryBound("minimum", relation, *limit, exclusive, crdschema.Schema{Minimum: limit, ExclusiveMinimum: exclusive})
		}
	}
	if step := updated.MultipleOf; step != nil && *step != ptr.Deref(old.MultipleOf, 0) {
		what := "must now be a multiple of " + manifest.Describe(*step)
		try(trial{keyword: "multipleOf", what: what, cause: facts(*step), alone: crdschema.Schema{MultipleOf: step}}, nil)
	}
	if format := updated.Format; format != old.Format && (format == "int32" || format == "float") {
		alone := crdschema.Schema{Type: updated.Type, Format: format}
		try(trial{keyword: "format", what: "must now fit the format " + format, cause: []string{format}, alone: alone}, formatEdges)
	}
}
