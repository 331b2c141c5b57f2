package kustomize

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/secret"
)

const escapeHint = "if it is not meant for Flux, write $${...}, or annotate the object with " +
	worker.SubstituteKey + ": disabled"

var variableUse = regexp.MustCompile(`\$\{([_[:alpha:]]\w*)`)

// variables substitutes as a Flux Kustomization's postBuild does.
type variables struct {
	Variables
	postBuild manifest.Spot
	strict    bool
}

// Variables are all that a postBuild has. With none, Flux substitutes nothing by default.
type Variables struct {
	Values map[string]string
	// IsOpen is set if any other variable may have a value, from a source that is not known.
	IsOpen bool
	// Twins has, for each kind of mark, other values for the variables that are so marked.
	Twins map[manifest.MarkKind]map[string]string
}

// markKinds are in the order of the worker's twins.
var markKinds = []manifest.MarkKind{manifest.Secret, manifest.Unknown}

func newVariables(request Request) variables {
	postBuild := manifest.Spot{Object: request.Flux}.Key("spec", "postBuild")
	return variables{Variables: request.Variables, postBuild: postBuild, strict: request.Strict}
}

func (v variables) areUsed() bool {
	return len(v.Values) > 0 || v.IsOpen || v.postBuild.Key("substituteStrategy").Text() == "Always"
}

// substitution returns nil if Flux substitutes nothing.
func (v variables) substitution() *worker.Substitution {
	if !v.areUsed() {
		return nil
	}
	given := worker.Variables{Values: map[string]string{}, StandIn: manifest.StandIn}
	for name, value := range v.Values {
		if worker.VariableName.MatchString(name) {
			given.Values[name] = value
		}
	}
	substitution := &worker.Substitution{Variables: given, Strict: v.strict, IsOpen: v.IsOpen}
	for _, kind := range markKinds {
		twin := given
		twin.Values = maps.Clone(given.Values)
		maps.Copy(twin.Values, v.Twins[kind])
		if kind == manifest.Unknown {
			twin.StandIn = secret.Scramble(manifest.StandIn)
			twin.BeatsDefaults = v.IsOpen
		}
		substitution.Twins = append(substitution.Twins, twin)
	}
	return substitution
}

func (v variables) checkNames() (findings []finding.Finding) {
	for _, name := range slices.Sorted(maps.Keys(v.Values)) {
		if worker.VariableName.MatchString(name) {
			continue
		}
		message := fmt.Sprintf("%q is not a valid name for a variable", name)
		hint := "use only letters, digits and _, and no digit first; every key of a substituteFrom source is a variable"
		found := rules.Substitution.InFile("", message, hint)
		if at := v.postBuild.Key("substitute", name); at.Object != nil {
			if at.Value() == nil {
				at = v.postBuild.Key("substituteFrom")
			}
			found = at.Object.Finding(rules.Substitution, at.Path, message, hint)
		}
		found.Excerpt = finding.Excerpt{} // The line has the value.
		if _, isSecret := v.Twins[manifest.Secret][name]; isSecret && len(validation.IsConfigMapKey(name)) > 0 {
			// Not even a Secret can have this key, so it is likely to be a piece of a value.
			found.Message = "a key of a Secret is not a valid name for a variable"
		}
		findings = append(findings, found.Because(name))
	}
	return findings
}

// substitute gives an object the value that the worker has filled in. What could not be is reported, and is unknown.
func (v variables) substitute(built worker.Built, object *manifest.Object, from *origin) (findings []finding.Finding) {
	if !v.areUsed() && !built.SkipsSubstitution && v.postBuild.Value() != nil {
		return reportSkipped(object)
	}
	for _, problem := range built.Problems {
		findings = append(findings, reportProblem(object, problem))
	}
	if len(built.Filled) > 0 {
		object.Value = built.Filled
		from.isSubstituted = true
	} else if len(built.Problems) > 0 {
		for _, use := range worker.UsesIn(object.Value) {
			mark := manifest.Mark{Path: use.Path, Kind: manifest.Unknown, InKey: use.Text == use.Path.LastKey()}
			object.Marks = append(object.Marks, mark)
		}
	}
	for i, twin := range built.Twins {
		if len(twin) > 0 {
			object.Marks = append(object.Marks, manifest.Differences(object.Value, twin, markKinds[i], nil)...)
		}
	}
	return findings
}

func reportProblem(object *manifest.Object, problem worker.Problem) finding.Finding {
	at, name := problem.Path, problem.Unset
	switch {
	case problem.Syntax != "":
		return object.Finding(rules.Substitution, at, "Flux cannot read a ${...} here: "+problem.Syntax, escapeHint).Because("syntax")
	case name != "":
		message := fmt.Sprintf("the variable %q is not set, so Flux applies nothing of this Kustomization", name)
		hint := fmt.Sprintf("set it in postBuild, or give a default, as in ${%s:=value}; %s", name, escapeHint)
		found := object.Finding(rules.Substitution, at, message, hint)
		found.Circumstances.FluxSince = "2.9"
		return atLineOf("${"+name, object, at, found).Because(name)
	}
	const message = "the object is no longer valid YAML once its variables are filled in"
	return object.Finding(rules.Substitution, at, message, quoteHint).Because("yaml")
}

// atLineOf moves a finding about a block of text to the line in it that has a word.
func atLineOf(word string, object *manifest.Object, at manifest.Path, found finding.Finding) finding.Finding {
	for _, document := range (manifest.Spot{Object: object, Path: at}).Embedded() {
		if line, column, has := document.Position(word); has {
			found.Line, found.Column = line, column
			found.Excerpt = finding.Excerpt{}
			break
		}
	}
	return found
}

func reportSkipped(object *manifest.Object) (findings []finding.Finding) {
	for _, each := range worker.UsesIn(object.Value) {
		if match := variableUse.FindStringSubmatch(strings.ReplaceAll(each.Text, "$$", "")); match != nil {
			message := fmt.Sprintf("postBuild gives no variables, so Flux substitutes nothing, and ${%s} stays as it is written", match[1])
			const hint = "set any variable in postBuild.substitute; defaults then apply"
			found := object.Finding(rules.Substitution, each.Path, message, hint)
			findings = append(findings, found.AsWarning().Because(match[1]))
		}
	}
	return findings
}

const quoteHint = `Flux drops the quotes around a variable before it substitutes; put them into the value, ` +
	`or set a variable quote: '"' and write ${quote}${name}${quote}`
