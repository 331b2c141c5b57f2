package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

var (
	invalidResourceRule = finding.Rule{
		Name: "invalid-resource", Severity: finding.Error,
		Summary: "A custom resource does not pass its CRD's schema, list types or CEL rules, or has invalid metadata.",
		Reason:  "It is judged as the create that server-side apply makes, so a null in a field that is not nullable is refused. Admission webhooks and policies are not run.",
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

// Kind checks the custom resources of one accepted CRD. It is safe for concurrent use.
type Kind struct {
	CRD       *apiserver.CRD
	options   Options
	endpoints map[string]func() (*apiserver.Endpoint, error)
}

// NewKind is cheap: a version is compiled when its first resource arrives.
func NewKind(crd *apiserver.CRD, options Options) *Kind {
	kind := &Kind{CRD: crd, options: options, endpoints: map[string]func() (*apiserver.Endpoint, error){}}
	for _, version := range crdschema.Served(crd) {
		kind.endpoints[version] = sync.OnceValues(func() (*apiserver.Endpoint, error) { return apiserver.NewEndpoint(crd, version, options.Version) })
	}
	return kind
}

// Endpoint returns what serves a version.
func (k *Kind) Endpoint(version string) (*apiserver.Endpoint, error) {
	endpoint, served := k.endpoints[version]
	if !served {
		return nil, fmt.Errorf("%s does not serve version %q", k.CRD.Name, version)
	}
	return endpoint()
}

// Check judges a resource as a server-side apply that creates it.
func (k *Kind) Check(object *manifest.Object) []finding.Finding {
	p := newPass(object, "resource", k.options)
	version := object.GVK().Version
	endpoint, err := k.Endpoint(version)
	if err != nil {
		p.refuse(unservedRule, manifest.Keys("apiVersion"), err.Error(), suggest.Choices(version, "served versions", crdschema.Served(k.CRD)))
		return p.findings
	}
	p.checkMisreadings()
	p.checkApplyMetadata()
	p.checkPatch(endpoint.Patch, p.adviseOnKey)
	outcome := endpoint.Create(p.value)
	p.reportResourceErrors(outcome.Errors)
	for _, pruned := range outcome.Pruned {
		path := manifest.ParseFieldPath(pruned, p.value)
		p.report(droppedKeyRule, path, fmt.Sprintf("%q is not declared in the CRD's schema; the API server drops it without a warning", path.LastKey()),
			`remove it, declare it, or give its parent "x-kubernetes-preserve-unknown-fields: true"`)
	}
	p.reportPrunedInStorage(k.CRD, outcome.PrunedInStorage)
	for _, warning := range outcome.Warnings {
		at, _, _ := strings.Cut(warning, ": ")
		p.report(serverWarningRule, manifest.ParseFieldPath(at, p.value), "the API server warns: "+warning, "correct what the warning names")
	}
	if status := manifest.Keys("status"); endpoint.HasStatus && !isEmpty(p.get(status)) && !p.refused {
		p.report(statusIgnoredRule, status, "the API server ignores status in an apply, because the CRD has the status subresource", "remove it")
	}
	size := apiserver.JSONSize(object.Value)
	p.checkSize(size, size, "move the bulk of the data out of the resource")
	return p.findings
}

func (p *pass) reportPrunedInStorage(crd *apiserver.CRD, pruned []string) {
	for _, each := range pruned {
		// A default of the served version is lost too, but nobody wrote it here.
		if path := manifest.ParseFieldPath(each, p.value); p.has(path) {
			storage, _ := crdschema.Storage(crd)
			p.report(droppedKeyRule, path,
				fmt.Sprintf("%q is not declared in the storage version %s; the API server drops it without a warning", path.LastKey(), crd.Spec.Versions[storage].Name),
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
		p.report(invalidResourceRule, err.path, fmt.Sprintf("the API server refuses this resource: %s: %s", dotted(err.path), errorBody(err.Error)), hint)
		if err.Type == field.ErrorTypeTypeInvalid || err.Type == field.ErrorTypeNotSupported || branchFailure.MatchString(err.Detail) {
			p.explain(err.path)
		}
	}
}
