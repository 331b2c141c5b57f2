package kustomize

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

const (
	substituteKey = "kustomize.toolkit.fluxcd.io/substitute"
	escapeHint    = "if it is not meant for Flux, write $${...}, or annotate the object with " + substituteKey + ": disabled"
)

var (
	variableName = regexp.MustCompile(`^[_[:alpha:]][_[:alpha:][:digit:]]*$`)
	variableUse  = regexp.MustCompile(`\$\{([_[:alpha:]]\w*)`)
)

// variables substitutes as a Flux Kustomization's postBuild does.
type variables struct {
	postBuild manifest.Spot
	values    map[string]string
	unknown   string
}

func newVariables(request Request) variables {
	postBuild := manifest.Spot{Object: request.Flux}.Key("spec", "postBuild")
	return variables{postBuild: postBuild, values: request.Variables, unknown: request.Unknown}
}

func (v variables) checkNames() (findings []finding.Finding) {
	for _, name := range slices.Sorted(maps.Keys(v.values)) {
		if variableName.MatchString(name) {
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
		findings = append(findings, found.Because(name))
	}
	return findings
}

// substitute replaces the value of an object, which is that of the resource.
func (v variables) substitute(built *resource.Resource, object *manifest.Object, from *origin) []finding.Finding {
	isActive := len(v.values) > 0 || v.unknown != ""
	isDisabled := built.GetLabels()[substituteKey] == fluxkustomize.DisabledValue ||
		built.GetAnnotations()[substituteKey] == fluxkustomize.DisabledValue
	if isDisabled || !isActive && v.postBuild.Value() == nil {
		return nil
	}
	if !isActive {
		return reportSkipped(object)
	}
	used, findings := v.resolve(object)
	if len(findings) > 0 {
		return findings
	}
	inline := map[string]any{}
	for name, value := range used {
		inline[name] = value
	}
	settings := unstructured.Unstructured{Object: map[string]any{
		"spec": map[string]any{"postBuild": map[string]any{"substitute": inline}},
	}}
	// A dry run reads no ConfigMap or Secret, and so needs no client.
	_, err := fluxkustomize.SubstituteVariables(context.Background(), nil, settings, built,
		fluxkustomize.SubstituteWithDryRun(true), fluxkustomize.SubstituteWithStrict(true), fluxkustomize.SubstituteWithAlways(true))
	var value map[string]any
	if err == nil {
		value, err = valueOf(built)
	}
	if err != nil {
		return []finding.Finding{reportBroken(object, used)}
	}
	object.Value = value
	from.variables = used
	return nil
}

// use is a key or a string that may hold a variable.
type use struct {
	path manifest.Path
	text string
}

func usesIn(value map[string]any) (uses []use) {
	for _, at := range (manifest.Path{}).Descendants(value) {
		child, _ := at.Get(value)
		text, _ := child.(string)
		for _, each := range []string{at[len(at)-1].Key, text} {
			if strings.Contains(each, "${") {
				uses = append(uses, use{path: at, text: each})
			}
		}
	}
	return uses
}

// resolve returns the variables that an object uses, and a finding for each use that fails. Flux stops at the first.
func (v variables) resolve(object *manifest.Object) (used map[string]string, findings []finding.Finding) {
	used = map[string]string{}
	for _, each := range usesIn(object.Value) {
		unset, err := v.evaluate(each.text, used)
		if err != nil {
			message := "Flux cannot read a ${...} here: " + err.Error()
			findings = append(findings, object.Finding(rules.Substitution, each.path, message, escapeHint).Because("syntax"))
		}
		for _, name := range unset {
			if v.unknown != "" && variableName.MatchString(name) {
				used[name] = v.unknown
				continue
			}
			message := fmt.Sprintf("the variable %q is not set, so Flux applies nothing of this Kustomization", name)
			hint := fmt.Sprintf("set it in postBuild, or give a default, as in ${%s:=value}; %s", name, escapeHint)
			found := object.Finding(rules.Substitution, each.path, message, hint)
			findings = append(findings, atLineOf("${"+name, object, each.path, found).Because(name))
		}
	}
	return used, findings
}

// evaluate adds the variables of a text to used, and returns those that have neither a value nor a default.
func (v variables) evaluate(text string, used map[string]string) (unset []string, err error) {
	template, err := envsubst.Parse(text)
	if err != nil {
		return nil, err
	}
	for {
		var missing []string
		_, err := template.Execute(func(name string) (string, bool) {
			value, isSet := v.values[name]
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
	for _, each := range usesIn(object.Value) {
		if match := variableUse.FindStringSubmatch(strings.ReplaceAll(each.text, "$$", "")); match != nil {
			message := fmt.Sprintf("postBuild gives no variables, so Flux substitutes nothing, and ${%s} stays as it is written", match[1])
			const hint = "set any variable in postBuild.substitute; defaults then apply"
			found := object.Finding(rules.Substitution, each.path, message, hint)
			findings = append(findings, found.AsWarning().Because(match[1]))
		}
	}
	return findings
}

// reportBroken leaves out the parser's error, which may quote a value.
func reportBroken(object *manifest.Object, used map[string]string) finding.Finding {
	uses := usesIn(object.Value)
	breaks := func(each use) bool {
		text, _ := envsubst.Eval(each.text, func(name string) (string, bool) { return used[name], true }) // It has parsed before.
		_, unreadable := decodeText("key: " + text)
		return len(unreadable) > 0 && !strings.Contains(each.text, "\n")
	}
	var at manifest.Path
	if len(uses) > 0 {
		at = uses[max(slices.IndexFunc(uses, breaks), 0)].path
	}
	message := "the object is no longer valid YAML once its variables are filled in"
	return object.Finding(rules.Substitution, at, message, quoteHint).Because("yaml")
}

const quoteHint = `Flux drops the quotes around a variable before it substitutes; put them into the value, ` +
	`or set a variable quote: '"' and write ${quote}${name}${quote}`
