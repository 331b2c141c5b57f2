package diff

import (
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sample"
	"github.com/cozystack/crdgate/markers/options"
)

const (
	exampleName = "example"
	maxDraws    = 400
	// steeredDraws follow for a CEL rule, and keep to its own fields and literals.
	steeredDraws = 300
	// maxExampleBytes keeps a report readable. A longer example still proves the break.
	maxExampleBytes = 8 << 10
)

// example is an object to create and, for a transition rule, what to update it to.
type example struct {
	created, updated map[string]any
}

// judge turns a change into a finding, with an example if it can confirm one.
func (v *versionComparison) judge(c change) finding.Finding {
	if c.value == nil {
		return v.place(c, c.rule)
	}
	// No create can set a status that has a subresource, so there the example is only evidence.
	path := c.effectPath()
	inStatus := c.rule.Name != rules.SubresourceChanged.Name && path.Within(manifest.Keys("status"))
	run := v.dryRun(inStatus)
	if c.mild && rulesMayRefuse(c.at) {
		strict := c
		strict.mild = false
		strict.onlyIfRefused = true
		if v.refusedOnlyForDefault(run, strict) {
			strict.message += ", which gets some objects refused"
			return v.judge(strict)
		}
	}
	shown, found := v.search(run, c)
	if !found && (!c.certain || v.oldRulesForbid(run, c)) {
		c.message += "; no object was found that this breaks, but there may be one"
		c.hint = "check by hand that every object which passed before still does"
		c.markerHint = ""
		return v.place(c, rules.UndecidedChange)
	}
	result := v.place(c, c.rule)
	if c.mild {
		result = result.AsWarning()
		result.Hint = "check that no client tells an absent field from an empty one"
	}
	isTightening := c.rule.Name == rules.ValidationTightened.Name
	if isTightening && run.hidesSubresource {
		result.Impact = finding.ImpactStatus
	}
	if found && !run.hidesSubresource {
		if c.rule.Name != rules.SubresourceChanged.Name { // An empty status would do, but would show nothing to a reader.
			keep := append([]manifest.Path{path}, c.essential...)
			shown = shrink(shown, keep, func(e example) bool { return run.shows(e, c) })
		}
		if isTightening {
			result.Impact = v.impact(run, c, shown)
		}
		created, updated := asYAML(shown.created), asYAML(shown.updated)
		if len(created)+len(updated) <= maxExampleBytes {
			result.Example, result.ExampleUpdate = created, updated
		}
	}
	return result
}

// refusedOnlyForDefault reports whether the new CRD refuses an object that it would take but for a new default.
func (v *versionComparison) refusedOnlyForDefault(run *dryRun, c change) bool {
	e, found := v.search(run, c)
	if !found {
		return false
	}
	// If the old CRD takes the default when it is written out, the refusal comes from another change.
	c.effectPath().Set(e.created, crdschema.Decoded(c.at.updated.schema.Properties[c.field].Default))
	_, accepted := write(run.old, e)
	return !accepted
}

func (c change) effectPath() manifest.Path {
	if c.field != "" {
		return c.at.objectPath().Key(c.field)
	}
	return c.at.objectPath()
}

func asYAML(object map[string]any) string {
	if object == nil {
		return ""
	}
	text, _ := yaml.Marshal(object) // It holds only JSON values.
	return string(text)
}

func (v *versionComparison) search(run *dryRun, c change) (example, bool) {
	if run.old == nil {
		return example{}, false
	}
	s := v.sampler
	s.Forget()
	if c.celRule != nil {
		s.Learn(&crdschema.Schema{XValidations: apiextensionsv1.ValidationRules{*c.celRule}})
		s.LearnDefaults(c.at.updated.schema)
	}
	draws := maxDraws
	var focus sample.Focus
	if c.celRule != nil {
		draws += steeredDraws
		focus = sample.FocusOn(c.celRule.Rule)
	}
	var work budget
	for draw := range draws {
		if c.certain && work.exhausted() {
			break
		}
		s.Reset(draw)
		if draw >= maxDraws {
			s.Steer(focus)
		}
		value := c.value(s)
		e := example{created: v.surround(c.at, value)}
		work.spend(e)
		if run.shows(e, c) {
			return e, true
		}
		if c.celRule != nil && usesOldSelf(c.celRule.Rule) {
			e.updated = runtime.DeepCopyJSON(e.created)
			next := vary(s, value, c.value(s))
			if c.at.parent != nil {
				c.at.objectPath().Set(e.updated, next)
			} else if object, isObject := next.(map[string]any); isObject {
				e.updated = v.identify(object)
			}
			if run.shows(e, c) {
				return e, true
			}
		}
	}
	return example{}, false
}

// vary returns another value or, half the time, an object that differs from the first in one key.
func vary(s *sample.Sampler, first, other any) any {
	before, isObject := first.(map[string]any)
	after, _ := other.(map[string]any)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	if !isObject || len(keys) == 0 || !s.Chance(0.5) {
		return other
	}
	slices.Sort(keys)
	key := sample.Pick(s, keys)
	varied := runtime.DeepCopyJSON(before)
	delete(varied, key)
	if after[key] != nil {
		varied[key] = after[key]
	}
	return varied
}

// surround builds the rest of an object around a value.
func (v *versionComparison) surround(p pair, value any) map[string]any {
	s := v.sampler
	for ; p.parent != nil; p = *p.parent {
		parent := p.parent
		s.Learn(parent.old.schema)
		if p.step.Kind == options.Items {
			list := s.List(parent.old.schema, int(max(ptr.Deref(parent.old.schema.MinItems, 0), 1)))
			list[0] = value
			value = list
			continue
		}
		object := s.Object(parent.old.schema, 0)
		// What the new schema requires elsewhere would stop the server before it reaches a rule.
		if parent.updated.schema != nil {
			for _, name := range parent.updated.schema.Required {
				if child := crdschema.Property(parent.old.schema, name); child != nil && object[name] == nil {
					object[name] = s.Value(child)
				}
			}
		}
		object[p.key()] = value
		value = object
	}
	object, _ := value.(map[string]any)
	return v.identify(object)
}

func (v *versionComparison) identify(object map[string]any) map[string]any {
	identified := map[string]any{}
	maps.Copy(identified, object)
	spec := v.old.CRD.Spec
	metadata := map[string]any{"name": exampleName}
	name := rootOf(v.old.CRD, v.oldIndex).schema.Properties["metadata"].Properties["name"]
	if name.Pattern != "" || len(name.Enum) > 0 || *name.MaxLength < int64(len(exampleName)) {
		metadata["name"] = v.sampler.Value(&name)
	}
	written, _ := identified["metadata"].(map[string]any)
	maps.Copy(metadata, written)
	delete(metadata, "namespace")
	if spec.Scope == "Namespaced" {
		metadata["namespace"] = "default"
	}
	identified["apiVersion"] = spec.Group + "/" + v.name
	identified["kind"] = spec.Names.Kind
	identified["metadata"] = metadata
	return identified
}

// oldRulesForbid tells why a certain change has no example: other values pass at this place, and
// only those that would show the change are refused, by a rule or branch that the schemas' bounds do not reveal.
func (v *versionComparison) oldRulesForbid(run *dryRun, c change) bool {
	hasLogic := false
	for p := &c.at; p != nil; p = p.parent {
		hasLogic = hasLogic || len(p.old.schema.XValidations)+len(constraintsOf(p.old.schema)) > 0
	}
	dependsOnValue := c.rule.Name == rules.ValidationTightened.Name || c.rule.Name == rules.DefaultChanged.Name
	if !hasLogic || !dependsOnValue || run.old == nil {
		return false
	}
	othersPass := false
	var work budget
	for draw := range maxDraws / 4 {
		v.sampler.Reset(draw)
		showing := example{created: v.surround(c.at, c.value(v.sampler))}
		if work.exhausted() && othersPass {
			break
		}
		work.spend(showing)
		if _, accepted := write(run.old, showing); accepted {
			return false
		}
		_, accepted := write(run.old, example{created: v.surround(c.at, v.sampler.Value(c.at.old.schema))})
		othersPass = othersPass || accepted
	}
	return othersPass
}
