package worker

import (
	"context"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/cozystack/crdgate/internal/manifest"
)

// SubstituteKey is the label or annotation with which an object opts out.
const SubstituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// VariableName is the form that Flux demands.
var VariableName = regexp.MustCompile(`^[_[:alpha:]][_[:alpha:][:digit:]]*$`)

// Substitution is a Flux Kustomization's postBuild.
type Substitution struct {
	Variables Variables
	// Strict makes a variable without a value a problem.
	Strict bool
	// IsOpen is set if any variable may have a value that is not known.
	IsOpen bool
	// Twins are other values for the same variables, to learn what depends on them.
	Twins []Variables
}

// Variables are values by their names.
type Variables struct {
	Values map[string]string
	// StandIn is the value of one that is not set and has no default, where that is not known to be empty.
	StandIn string
	// BeatsDefaults gives the stand-in to those that have a default too.
	BeatsDefaults bool
}

// Substituted is an object with its variables filled in.
type Substituted struct {
	// Filled is empty if nothing has changed, or there is a problem other than an unset variable.
	Filled   map[string]any
	Problems []Problem
	// Twins has an entry for each twin, which is empty if that gives the same object. One that fails gives it unfilled.
	Twins []map[string]any
}

// Problem is why Flux cannot substitute. With neither a Syntax error nor an Unset name, the result does not parse.
type Problem struct {
	Path          manifest.Path
	Syntax, Unset string
}

func skipsSubstitution(built *resource.Resource) bool {
	return built.GetLabels()[SubstituteKey] == fluxkustomize.DisabledValue ||
		built.GetAnnotations()[SubstituteKey] == fluxkustomize.DisabledValue
}

// apply takes a resource with its value.
func (s *Substitution) apply(built *resource.Resource, value map[string]any) (result Substituted) {
	uses := UsesIn(value)
	used, problems := s.resolve(s.Variables, uses)
	result.Problems = problems
	if slices.ContainsFunc(problems, func(problem Problem) bool { return !VariableName.MatchString(problem.Unset) }) {
		return result
	}
	filled, err := fill(built, used)
	if err != nil {
		// The parser's error may quote a value.
		return Substituted{Problems: []Problem{{Path: breakingPath(uses, used)}}}
	}
	if !reflect.DeepEqual(filled, value) {
		result.Filled = filled
	}
	result.Twins = make([]map[string]any, len(s.Twins))
	for i, twin := range s.Twins {
		if other, _ := s.resolve(twin, uses); !maps.Equal(other, used) {
			if result.Twins[i], err = fill(built, other); err != nil {
				result.Twins[i] = value
			}
		}
	}
	return result
}

// fill runs Flux's own code on a copy of a resource.
func fill(built *resource.Resource, used map[string]string) (map[string]any, error) {
	inline := map[string]any{}
	for name, value := range used {
		inline[name] = value
	}
	settings := unstructured.Unstructured{Object: map[string]any{
		"spec": map[string]any{"postBuild": map[string]any{"substitute": inline}},
	}}
	built = built.DeepCopy()
	// A dry run reads no ConfigMap or Secret, and so needs no client.
	_, err := fluxkustomize.SubstituteVariables(context.Background(), nil, settings, built,
		fluxkustomize.SubstituteWithDryRun(true), fluxkustomize.SubstituteWithStrict(true), fluxkustomize.SubstituteWithAlways(true))
	if err != nil {
		return nil, err
	}
	return valueOf(built)
}

// Use is a key or a string that may hold a variable.
type Use struct {
	Path manifest.Path
	Text string
}

// UsesIn returns those of an object.
func UsesIn(value map[string]any) (uses []Use) {
	for _, at := range (manifest.Path{}).Descendants(value) {
		child, _ := at.Get(value)
		text, _ := child.(string)
		for _, each := range []string{at[len(at)-1].Key, text} {
			if strings.Contains(each, "${") {
				uses = append(uses, Use{Path: at, Text: each})
			}
		}
	}
	return uses
}

// resolve returns the variables that are used, and a problem for each use that fails. Flux stops at the first.
func (s *Substitution) resolve(v Variables, uses []Use) (used map[string]string, problems []Problem) {
	used = map[string]string{}
	for _, each := range uses {
		unset, err := v.evaluate(each.Text, used)
		if err != nil {
			problems = append(problems, Problem{Path: each.Path, Syntax: err.Error()})
		}
		for _, name := range unset {
			if s.IsOpen || s.Strict {
				used[name] = v.StandIn
			} else {
				used[name] = ""
			}
			if s.Strict && !s.IsOpen || !VariableName.MatchString(name) {
				problems = append(problems, Problem{Path: each.Path, Unset: name})
			}
		}
	}
	return used, problems
}

// evaluate adds the variables of a text to used, and returns those that have neither a value nor a default.
func (v Variables) evaluate(text string, used map[string]string) (unset []string, err error) {
	template, err := envsubst.Parse(text)
	if err != nil {
		return nil, err
	}
	for {
		var missing []string
		_, err := template.Execute(func(name string) (string, bool) {
			value, isSet := v.Values[name]
			if !isSet && v.BeatsDefaults && VariableName.MatchString(name) {
				value, isSet = v.StandIn, true
			}
			if isSet {
				used[name] = strings.ReplaceAll(value, "\n", "")
			} else if !slices.Contains(unset, name) {
				missing = append(missing, name)
				return "", false
			}
			return value, true
		})
		if err == nil || len(missing) == 0 {
			return unset, err
		}
		// It has stopped at the last one that it asked for.
		unset = append(unset, missing[len(missing)-1])
	}
}

// breakingPath returns the first use that is no YAML once it is filled in, or else the first of all.
func breakingPath(uses []Use, used map[string]string) manifest.Path {
	if len(uses) == 0 {
		return nil
	}
	breaks := func(each Use) bool {
		text, _ := envsubst.Eval(each.Text, func(name string) (string, bool) { return used[name], true }) // It has parsed before.
		_, unreadable := (&manifest.File{Text: "key: " + text}).Objects()
		return len(unreadable) > 0 && !strings.Contains(each.Text, "\n")
	}
	return uses[max(slices.IndexFunc(uses, breaks), 0)].Path
}
