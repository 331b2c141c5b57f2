package rules

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

var (
	invalidResourceRule = finding.Rule{
		Name: "invalid-resource", Severity: finding.Error,
		About:   finding.AboutValue,
		Summary: "A built-in object does not pass the server's validation, or a custom resource its CRD's schema and CEL rules.",
		Reason: "It is judged as server-side apply sends it, so a null in a custom field that is not nullable is refused. " +
			"Pod Security, limit ranges and classes count too. Webhooks are not called.",
	}
	unservedRule = finding.Rule{
		Name: "version-not-served", Severity: finding.Error,
		Summary: "An object has a version that the server does not serve for its kind.",
		Reason:  "kubectl and Helm fail with \"no matches for kind\".",
	}
	statusIgnoredRule = finding.Rule{
		Name: "status-ignored", Severity: finding.Warning,
		Summary: "An object sets `status`, and its kind has the status subresource.",
		Reason:  "An apply leaves that status out. One that holds only zero values, as generators write it, is no finding.",
	}
)

// Verdict is how an apply went.
type Verdict struct {
	Findings []finding.Finding
	// Refused is set if the server does not store the object.
	Refused bool
	// Stored is the object as it reads back. If Refused, it is crdgate's best reading, or nil.
	Stored map[string]any
	// IsInvalid is set if the server refuses even the object with its keys and types mended.
	IsInvalid bool
}

// Resource judges an apply of any object but a CRD. It fills in the request's version and object.
func Resource(object *manifest.Object, kind apiserver.Kind, request apiserver.Request, options Options) Verdict {
	p := newPass(object, kind.GroupKind().Kind, options)
	_, p.builtIn = catalog.Namespaced(kind.GroupKind())
	request.Version = object.GVK().Version
	request.NodePorts = options.NodePorts
	request.ClientSide = p.isClientSide()
	request.Replace = options.Sender.Replaces
	request.EncodesStringData = options.Sender.Normalizes
	patch, err := kind.Patch(request.Version)
	if err != nil {
		hint := suggest.Choices(request.Version, "served versions", kind.Versions())
		p.refuse(unservedRule, manifest.Keys("apiVersion"), err.Error(), hint)
		return Verdict{Findings: p.findings, Refused: true}
	}
	p.checkMisreadings()
	p.normalize()
	p.checkApplyMetadata()
	p.checkReleaseFields()
	p.checkPatch(patch, func(fault typedpatch.Fault) advice { return p.adviseOnField(patch, fault) })
	answer := p.apply(kind, request)
	p.checkEmptiedByGates(answer.outcome.Errors)
	p.reportPatch(answer.outcome)
	p.reportRefusal(answer)
	p.reportPruned(answer.outcome)
	p.reportResourceWarnings(answer)
	p.checkStatus(answer.outcome)
	if p.builtIn {
		p.checkOverflow(nil, p.value, answer.outcome.Stored)
	}
	size := apiserver.JSONSize(object.Value)
	p.checkSize(size, size, "move the bulk of the data out of the "+p.noun)
	p.dropUnknown()
	isInvalid := p.refused && answer.outcome.Stored == nil
	return Verdict{Findings: p.findings, Refused: p.refused, Stored: answer.bestReading(), IsInvalid: isInvalid}
}

// Mutated judges what mutating policies have made of an object. It keeps what the first verdict says of keys and types.
func Mutated(
	object *manifest.Object, mutated map[string]any, first Verdict, kind apiserver.Kind, request apiserver.Request, options Options,
) Verdict {
	p := newPass(object, kind.GroupKind().Kind, options)
	_, p.builtIn = catalog.Namespaced(kind.GroupKind())
	p.findings = slices.DeleteFunc(first.Findings, func(found finding.Finding) bool {
		return found.Rule == invalidResourceRule.Name || found.Rule == immutableFieldRule.Name
	})
	p.refused = slices.ContainsFunc(p.findings, finding.Finding.StopsDeployment)
	request.Version, request.Object, request.NodePorts = object.GVK().Version, mutated, options.NodePorts
	request.ClientSide, request.Replace = true, true
	answer := ask(kind, request)
	p.reportRefusal(answer)
	p.dropUnknown()
	isInvalid := p.refused && answer.outcome.Stored == nil
	return Verdict{Findings: p.findings, Refused: p.refused, Stored: answer.bestReading(), IsInvalid: isInvalid}
}

// exchange is a request to a Kind, with its answer.
type exchange struct {
	kind    apiserver.Kind
	request apiserver.Request
	outcome apiserver.Outcome
}

func ask(kind apiserver.Kind, request apiserver.Request) exchange {
	return exchange{kind: kind, request: request, outcome: kind.Apply(request)}
}

// bestReading is the form of the object that the answer's paths are about.
func (e exchange) bestReading() map[string]any {
	switch {
	case e.outcome.Stored != nil:
		return e.outcome.Stored
	case e.outcome.Merged != nil:
		return e.outcome.Merged
	}
	return e.request.Object
}

// apply sends the mended object. A value that does not decode hides all other mistakes, so it is mended too.
func (p *pass) apply(kind apiserver.Kind, request apiserver.Request) exchange {
	request.Object = p.sendable()
	answer := ask(kind, request)
	if !p.builtIn || len(answer.outcome.Errors) == 0 {
		return answer
	}
	undecodable := p.undecodable(answer)
	if len(undecodable) == 0 {
		return answer
	}
	for _, value := range undecodable {
		p.reportBadValue(value)
	}
	request.Object = p.sendable()
	return ask(kind, request)
}

func (p *pass) checkStatus(outcome apiserver.Outcome) {
	status := manifest.Keys("status")
	if !outcome.IgnoresStatus || p.refused || isAllZero(p.get(status)) {
		return
	}
	reason := "the CRD has the status subresource"
	if p.builtIn {
		reason = "the cluster writes the status of " + withArticle(p.noun)
	}
	p.report(statusIgnoredRule, status, "the API server ignores status in an apply, because "+reason, "remove it")
}

// isAllZero reports whether a value says nothing, as the status that a generator writes for an empty struct does.
func isAllZero(value any) bool {
	if entries, isMap := value.(map[string]any); isMap {
		return !slices.ContainsFunc(slices.Collect(maps.Values(entries)), func(entry any) bool { return !isAllZero(entry) })
	}
	if items, isList := value.([]any); isList {
		return len(items) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

func (p *pass) reportPruned(outcome apiserver.Outcome) {
	const dropped = "%q is not declared in %s; the API server drops it without a warning"
	for _, pruned := range outcome.Pruned {
		path := manifest.ParseFieldPath(pruned, p.value)
		if p.builtIn {
			p.reportDropped(path)
			continue
		}
		p.report(DroppedKey, path, fmt.Sprintf(dropped, path.LastKey(), "the CRD's schema"),
			`remove it, declare it, or give its parent "x-kubernetes-preserve-unknown-fields: true"`)
	}
	for _, pruned := range outcome.PrunedInStorage {
		// A default of the served version is lost too, but nobody wrote it here.
		if path := manifest.ParseFieldPath(pruned, p.value); p.has(path) {
			rule := DroppedKey
			rule.About = finding.AboutConversion
			p.report(rule, path, fmt.Sprintf(dropped, path.LastKey(), "the storage version "+outcome.StorageVersion),
				"declare it in the storage version too, or give the CRD a conversion webhook", "storage")
		}
	}
}
