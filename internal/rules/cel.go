package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

var (
	celCompileRule = finding.Rule{
		Name: "cel-compile", Severity: finding.Error,
		Summary: "A CEL rule does not compile on the chosen release.",
		Reason: "A release accepts a CEL library in new rules one release after it gains it. " +
			"The finding names the first that accepts the rule.",
	}
	celCostRule = finding.Rule{
		Name: "cel-cost", Severity: finding.Error,
		Summary: "The estimated cost of a CEL rule, or of all rules of a schema, is over the server's budget.",
		Reason: "The server assumes that an unbounded list, map or string fills a whole request. " +
			"The bounds in the hint were tried with the server's estimator.",
	}
)

const rulesKey = "x-kubernetes-validations"

// The server gives all CEL errors one type and no origin, so only their text tells them apart.
var compileFailure = regexp.MustCompile(`compilation failed|must evaluate to|instantiation failed`)

func isCompileError(err serverError) bool {
	return schemaKeyword(err.path) == rulesKey && compileFailure.MatchString(err.Detail)
}

func isCostError(err serverError) bool {
	return schemaKeyword(err.path) == rulesKey && strings.Contains(err.Detail, "exceeds budget")
}

func isTotalCostError(err serverError) bool {
	return strings.Contains(err.Detail, "for entire OpenAPIv3 schema")
}

func (p *pass) reportCELError(err serverError, all []serverError) {
	reportCost := func(advice costAdvice) {
		cost, _, _ := strings.Cut(err.Detail, " (try simplifying")
		p.report(celCostRule, err.path, "the API server refuses this CRD: "+cost, advice.keys).inGo(advice.markers)
	}
	switch {
	case isCompileError(err):
		p.reportCompileError(err)
	case isCostError(err):
		reportCost(p.costHint(err.path))
	case strings.Contains(err.Detail, "exceeds budget"):
		// The server also names the costliest rules, but breaks ties in map order.
		if !slices.ContainsFunc(all, func(other serverError) bool { return other.path.Within(err.path) && isCostError(other) }) {
			reportCost(p.totalCostHint(err.path))
		}
	}
}

var (
	sourceSnippet  = regexp.MustCompile(`\n \|.*`)
	undefinedField = regexp.MustCompile(`undefined field '(.*?)'`)
)

func (p *pass) reportCompileError(err serverError) {
	cause, _, _ := strings.Cut(sourceSnippet.ReplaceAllString(err.Detail, ""), "\n")
	cause = volatileTypeName.ReplaceAllString(strings.Replace(cause, "ERROR: <input>:", "at ", 1), "self")
	message := "the API server refuses this CRD: " + cause
	text, _ := p.get(err.path).(string)
	hint := "correct the expression; self has the type of the schema that holds the rule"
	missing := undefinedField.FindStringSubmatch(cause)
	first, found := p.firstCompilingVersion(err.path)
	switch {
	case found:
		message = p.ruleTooNewMessage(first, cause)
		hint = ruleTooNewHint(first)
	case strings.ContainsAny(text, "“”‘’"):
		hint = `replace the curly quotes; gofmt turns '' in a Go comment into ”, so write "" or size(x) == 0 in a marker`
	case missing != nil && strings.Contains(text, "metadata."+missing[1]):
		hint = "a rule can read only name and generateName from metadata"
	case missing != nil:
		declared := p.propertyNames(ruleOwner(err.path))
		hint = "a rule sees only declared fields; " + suggest.Choices(missing[1], "fields at and beneath self", declared)
	}
	p.report(celCompileRule, err.path, message, hint, p.errorCause(err))
}

func (p *pass) ruleTooNewMessage(first kube.Version, problem string) string {
	return fmt.Sprintf("Kubernetes %s refuses this CRD, and %s is the first to accept the rule: %s",
		p.options.Version, first, problem)
}

func ruleTooNewHint(first kube.Version) string {
	return fmt.Sprintf("it needs Kubernetes %s or later; rewrite the rule, or raise --kube-version", first)
}

func (p *pass) propertyNames(schema manifest.Path) (names []string) {
	eachWrittenSchema(p.get(schema), nil, func(path manifest.Path, _ map[string]any) {
		if len(path) >= 2 && path[len(path)-2].Key == "properties" {
			names = append(names, path.LastKey())
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *pass) firstCompilingVersion(expression manifest.Path) (kube.Version, bool) {
	if p.options.Version == kube.Newest {
		return 0, false
	}
	alone := p.isolate(expression)
	compiles := func(version kube.Version) bool { return !slices.ContainsFunc(alone.errors(version), isCompileError) }
	if !compiles(kube.Newest) {
		return 0, false
	}
	version := p.options.Version + 1
	for !compiles(version) {
		version++
	}
	return version, true
}
