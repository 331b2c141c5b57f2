package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

var (
	invalidResourceRule = finding.Rule{
		Name: "invalid-resource", Severity: finding.Error,
		Summary: "A custom resource does not pass its CRD's schema, list types or CEL rules, or has invalid metadata.",
		Reason: "It is judged as the create that server-side apply makes, so a null in a field that is not nullable is refused. " +
			"Admission webhooks and policies are not run.",
	}
	unservedRule = finding.Rule{
		Name: "version-not-served", Severity: finding.Error,
		Summary: "A custom resource has a version that its CRD does not serve.",
		Reason:  "kubectl and Helm fail with \"no matches for kind\".",
	}
	statusIgnoredRule = finding.Rule{
		Name: "status-ignored", Severity: finding.Warning,
		Summary: "A custom resource sets `status`, and its CRD has the status subresource.",
		Reason:  "An apply leaves that status out.",
	}
)

// Verdict is how an apply went.
type Verdict struct {
	Findings []finding.Finding
	// Refused is set if the server does not store the object.
	Refused bool
	// Stored is the object as it reads back. If Refused, it is crdgate's best reading, or nil.
	Stored map[string]any
}

// Resource judges a server-side apply of any object but a CRD. It fills in the request's version and object.
func Resource(object *manifest.Object, kind apiserver.Kind, request apiserver.Request, options Options) Verdict {
	p := newPass(object, "resource", options)
	request.Version = object.GVK().Version
	patch, err := kind.Patch(request.Version)
	if err != nil {
		hint := suggest.Choices(request.Version, "served versions", kind.Versions())
		p.refuse(unservedRule, manifest.Keys("apiVersion"), err.Error(), hint)
		return Verdict{Findings: p.findings, Refused: true}
	}
	p.checkMisreadings()
	p.checkApplyMetadata()
	p.checkPatch(patch, p.adviseOnKey)
	request.Object = p.value
	outcome := kind.Apply(request)
	p.reportResourceErrors(outcome.Errors)
	p.reportPruned(outcome)
	for _, warning := range outcome.Warnings {
		at, _, _ := strings.Cut(warning, ": ")
		p.reportServerWarning(manifest.ParseFieldPath(at, p.value), warning, "correct what the warning names")
	}
	if status := manifest.Keys("status"); outcome.IgnoresStatus && !isEmpty(p.get(status)) && !p.refused {
		const message = "the API server ignores status in an apply, because the CRD has the status subresource"
		p.report(statusIgnoredRule, status, message, "remove it")
	}
	size := apiserver.JSONSize(object.Value)
	p.checkSize(size, size, "move the bulk of the data out of the resource")
	return Verdict{Findings: p.findings, Refused: p.refused, Stored: outcome.Stored}
}

func (p *pass) reportPruned(outcome apiserver.Outcome) {
	const dropped = "%q is not declared in %s; the API server drops it without a warning"
	for _, pruned := range outcome.Pruned {
		path := manifest.ParseFieldPath(pruned, p.value)
		p.report(droppedKeyRule, path, fmt.Sprintf(dropped, path.LastKey(), "the CRD's schema"),
			`remove it, declare it, or give its parent "x-kubernetes-preserve-unknown-fields: true"`)
	}
	for _, pruned := range outcome.PrunedInStorage {
		// A default of the served version is lost too, but nobody wrote it here.
		if path := manifest.ParseFieldPath(pruned, p.value); p.has(path) {
			p.report(droppedKeyRule, path, fmt.Sprintf(dropped, path.LastKey(), "the storage version "+outcome.StorageVersion),
				"declare it in the storage version too, or give the CRD a conversion webhook")
		}
	}
}

// These errors name their field only in their text: a failed allOf, anyOf, oneOf or not, and a number outside its format.
var (
	branchFailure = regexp.MustCompile(`^"(.*?)" must (not )?validate`)
	rangeFailure  = regexp.MustCompile(`^\w+ value must be of type \w+ (?:with format \w+|\(default format\)) in (.*)`)
)

// ResourceErrorPath returns the place in a resource that an error of the server is about.
func ResourceErrorPath(err *field.Error, resource map[string]any) manifest.Path {
	if match := branchFailure.FindStringSubmatch(err.Detail); match != nil {
		return manifest.ParseFieldPath(match[1], resource)
	}
	if match := rangeFailure.FindStringSubmatch(err.Detail); match != nil {
		return manifest.ParseFieldPath(match[1], resource)
	}
	return manifest.ParseFieldPath(strings.TrimPrefix(err.Field, "<nil>"), resource)
}

func (p *pass) reportResourceErrors(errs field.ErrorList) {
	var located []serverError
	for _, err := range errs {
		if !strings.HasPrefix(err.Detail, "some validation rules were not checked") {
			located = append(located, serverError{err, ResourceErrorPath(err, p.value)})
		}
	}
	sortErrors(located)
	p.refused = p.refused || len(errs) > 0
	for _, err := range located {
		// A rule that read a value which mending removed fails for that reason alone.
		if slices.ContainsFunc(p.removedKeys, func(key string) bool { return strings.Contains(err.Detail, "no such key: "+key) }) {
			continue
		}
		hint := p.valueHint(err)
		if err.Field == "metadata.name" && p.object.Text("metadata", "generateName") != "" {
			hint = "give it a name; apply cannot use generateName"
		}
		message := fmt.Sprintf("the API server refuses this resource: %s: %s", dotted(err.path), errorBody(err.Error))
		p.report(invalidResourceRule, err.path, message, hint, p.errorCause(err))
		if err.Type == field.ErrorTypeTypeInvalid || err.Type == field.ErrorTypeNotSupported || branchFailure.MatchString(err.Detail) {
			p.explain(err.path)
		}
	}
}
