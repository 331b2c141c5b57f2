package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// constraint is one demand of allOf, anyOf, oneOf or not, in a form that ignores order.
type constraint struct {
	keyword  string
	branches []string
	alone    crdschema.Schema
}

func constraintsOf(schema *crdschema.Schema) (all []constraint) {
	add := func(keyword string, alone crdschema.Schema) {
		branches := crdschema.Branches(&alone)
		if len(branches) == 0 || schema.XIntOrString && spellsOutIntOrString(branches[0]) {
			return
		}
		c := constraint{keyword: keyword, alone: alone}
		for _, branch := range branches {
			c.branches = append(c.branches, fingerprint(branch))
		}
		slices.Sort(c.branches)
		all = append(all, c)
	}
	for i := range schema.AllOf {
		add("allOf", crdschema.Schema{AllOf: schema.AllOf[i : i+1]})
	}
	add("anyOf", crdschema.Schema{AnyOf: schema.AnyOf})
	add("oneOf", crdschema.Schema{OneOf: schema.OneOf})
	add("not", crdschema.Schema{Not: schema.Not})
	return all
}

// spellsOutIntOrString holds for a branch of the anyOf that only repeats x-kubernetes-int-or-string.
func spellsOutIntOrString(branch crdschema.Schema) bool {
	return branch.Type != "" || len(branch.AnyOf) > 0 && branch.AnyOf[0].Type != ""
}

// fingerprint is the same for branches that differ only in the order of their lists.
func fingerprint(branch crdschema.Schema) string {
	var parts []string
	for _, c := range constraintsOf(&branch) {
		parts = append(parts, fmt.Sprint(c.keyword, c.branches))
	}
	for _, name := range slices.Sorted(maps.Keys(branch.Properties)) {
		parts = append(parts, fmt.Sprintf("%q(%s)", name, fingerprint(branch.Properties[name])))
	}
	if items := crdschema.Items(&branch); items != nil {
		parts = append(parts, "items("+fingerprint(*items)+")")
	}
	for _, name := range branch.Required {
		parts = append(parts, fmt.Sprintf("required %q", name))
	}
	for _, value := range branch.Enum {
		parts = append(parts, "enum "+string(value.Raw))
	}
	slices.Sort(parts)
	// What the parts hold, and what only documents, is left out of the rest.
	branch.AllOf, branch.AnyOf, branch.OneOf, branch.Not = nil, nil, nil, nil
	branch.Properties, branch.Items = nil, nil
	branch.Required, branch.Enum = nil, nil
	branch.Example, branch.ExternalDocs = nil, nil
	rest, _ := json.Marshal(branch) // It was decoded from JSON.
	return string(rest) + strings.Join(parts, ",")
}

// impliedBy holds for the same demand, and for an anyOf that offers all that another demand did.
func (c constraint) impliedBy(known constraint) bool {
	if c.keyword == "anyOf" && known.keyword != "not" {
		return !slices.ContainsFunc(known.branches, func(branch string) bool { return !slices.Contains(c.branches, branch) })
	}
	return c.keyword == known.keyword && slices.Equal(c.branches, known.branches)
}

// onlyAddsNewFields holds for a oneOf whose extra branches each require a field that no old object has.
func (c constraint) onlyAddsNewFields(p pair, known constraint) bool {
	if c.keyword != "oneOf" || known.keyword != "oneOf" {
		return false
	}
	var possible []string
	for _, branch := range c.alone.OneOf {
		if !slices.ContainsFunc(branch.Required, func(name string) bool { return isAbsent(p, []string{name}) }) {
			possible = append(possible, fingerprint(branch))
		}
	}
	slices.Sort(possible)
	return slices.Equal(possible, known.branches)
}

func (v *versionComparison) compareBranches(p pair) {
	wanted := constraintsOf(p.updated.schema)
	if len(wanted) == 0 {
		return
	}
	known := constraintsOf(p.old.schema)
	added := slices.DeleteFunc(wanted, func(c constraint) bool {
		return slices.ContainsFunc(known, func(other constraint) bool { return c.impliedBy(other) || c.onlyAddsNewFields(p, other) })
	})
	// The new parts of one allOf are reported as one finding, so they share a cause.
	causes := map[string][]string{}
	for _, c := range added {
		causes[c.keyword] = append(causes[c.keyword], c.branches...)
		slices.Sort(causes[c.keyword])
	}
	for _, c := range added {
		t := trial{keyword: c.keyword, what: "must now pass a new or changed " + c.keyword, cause: causes[c.keyword], alone: c.alone}
		v.sampler.Forget()
		v.sampler.Learn(&c.alone)
		for draw := range maxDraws {
			v.sampler.Reset(draw)
			t.values = append(t.values, v.sampler.Value(p.old.schema))
		}
		breaks := v.run(p, t)
		// Defaults are filled in before the branches are checked, so only a whole example proves a break.
		if breaks && admits(p.old, "object") {
			v.found[len(v.found)-1].certain = false
		}
	}
}

// isAbsent reports whether no old object has a field beneath a place, even once the new defaults are applied.
func isAbsent(p pair, fields []string) bool {
	old, updated := p.old.schema, p.updated.schema
	for _, name := range fields {
		name = unescaped(name)
		old, updated = crdschema.Child(old, name), crdschema.Child(updated, name)
		if updated == nil {
			return false
		}
		if old == nil {
			return updated.Default == nil
		}
	}
	return false
}

func (v *versionComparison) compareRules(p pair) {
	for i, rule := range p.updated.schema.XValidations {
		var known []string
		for _, old := range p.old.schema.XValidations {
			// A rule that reads oldSelf does not always run, so it vouches only for rules that run at the same times.
			sameOptionality := ptr.Deref(old.OptionalOldSelf, false) == ptr.Deref(rule.OptionalOldSelf, false)
			if !usesOldSelf(old.Rule) || usesOldSelf(rule.Rule) && sameOptionality {
				known = append(known, old.Rule)
			}
		}
		if celsyntax.Implied(rule.Rule, known, func(fields []string) bool { return isAbsent(p, fields) }) {
			continue
		}
		holds, doubtful := celsyntax.HoldsInEveryCase(rule.Rule, known, p.states)
		if holds {
			continue
		}
		text := strings.Join(strings.Fields(rule.Rule), " ")
		v.add(change{
			rule: rules.ValidationTightened, at: p.inNewFile(), cause: []string{text},
			keyword: manifest.Keys("x-kubernetes-validations").Index(i).Key("rule"), celRule: &rule, hint: keepHint,
			message: fmt.Sprintf("%s must now pass the rule %s", p, text),
			value:   inCase(p, doubtful),
		})
	}
}

func usesOldSelf(rule string) bool {
	return strings.Contains(rule, "oldSelf")
}
