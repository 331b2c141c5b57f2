package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// The rules about what the server's validation refuses in a CRD.
var (
	invalidCRDRule = finding.Rule{
		Name: "invalid-crd", Severity: finding.Error,
		Summary: "The server's validation refuses the CRD's names, versions, columns, subresources or conversion.",
		Reason:  "The message is the server's own.",
	}
	InvalidSchema = finding.Rule{
		Name: "invalid-schema", Severity: finding.Error,
		Summary: "A schema is not structural, or uses a keyword in a way that the server forbids.",
		Reason: "CRDs take a subset of JSON Schema. " +
			"As on the server, defaults and CEL rules are checked only once the schema is structural.",
	}
	InvalidDefault = finding.Rule{
		Name: "invalid-default", Severity: finding.Error,
		Summary: "A `default` does not pass its own schema.",
		Reason: "The server refuses the CRD. Beneath `additionalProperties` it does not look, so there it is a warning: " +
			"the CRD is stored, and every object that needs the default is refused.",
	}
)

// serverError is an error of the server's validation, at its path in the manifest.
type serverError struct {
	*field.Error
	path manifest.Path
}

// The server validates an internal form, which hoists out of spec.versions what all versions share.
var (
	hoistedFields = map[string]string{
		"spec.validation": "schema", "spec.subresources": "subresources",
		"spec.additionalPrinterColumns": "additionalPrinterColumns", "spec.selectableFields": "selectableFields",
	}
	renamedFields = strings.NewReplacer(
		"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
		"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions",
		"].JSONPath", "].jsonPath",
	)
)

func (p *pass) locateCRDErrors(crd *apiserver.CRD, errs field.ErrorList) (located []serverError) {
	for _, err := range errs {
		names := []string{renamedFields.Replace(err.Field)}
		for hoisted, home := range hoistedFields {
			if rest, found := strings.CutPrefix(names[0], hoisted); found {
				names = nil
				for i := range crd.Spec.Versions {
					names = append(names, fmt.Sprintf("spec.versions[%d].%s%s", i, home, rest))
				}
				break
			}
		}
		switch {
		case err.Field == "spec.version":
			names[0] = "spec.versions[0].name"
		case err.Field == "spec.selectableFields":
			names = names[:1]
		case strings.HasPrefix(err.Field, "status.storedVersions"):
			names[0] = "spec.versions"
		}
		for _, name := range names {
			located = append(located, serverError{err, manifest.ParseFieldPath(name, p.value)})
		}
	}
	sortErrors(located)
	return located
}

// sortErrors puts causes before consequences where both have one path.
func sortErrors(errs []serverError) {
	slices.SortStableFunc(errs, func(a, b serverError) int {
		if order := cmp.Or(cmp.Compare(a.path.String(), b.path.String()), cmp.Compare(a.Field, b.Field)); order != 0 {
			return order
		}
		return cmp.Compare(ErrorBody(a.Error), ErrorBody(b.Error))
	})
}

func (p *pass) reportCRDErrors(crd *apiserver.CRD, errs field.ErrorList) {
	located := p.locateCRDErrors(crd, errs)
	p.refused = p.refused || len(located) > 0
	p.explainConsequences(located)
	reported := map[string]bool{}
	owners := defaultOwners{}
	for _, err := range located {
		if p.isExplained(err.path) || p.missesRemovedKey(err.Detail) {
			continue
		}
		if isCompileError(err) || isCostError(err) || isTotalCostError(err) {
			p.reportCELError(err, located)
			continue
		}
		mistake := mistakeAt(err.path).String()
		if reported[mistake] {
			continue
		}
		reported[mistake] = true
		rule := p.crdErrorRule(err)
		refusal := "the API server refuses this CRD: " + subjectOf(err.path)
		if rule == InvalidDefault {
			refusal += " of " + owners.of(p, err.path)
		}
		if rule == updateRefusedRule {
			refusal = "the API server refuses to update this CRD: " + err.Field
		}
		p.report(rule, err.path, refusal+": "+ErrorBody(err.Error), p.crdErrorHint(crd, err), p.errorCause(err)).
			inGo(p.markerHint(err))
	}
	for _, err := range located {
		p.explain(err.path)
	}
}

// defaultOwners holds the first field that has each written default, so that an anchor's uses read alike.
type defaultOwners map[manifest.Entry]string

func (o defaultOwners) of(p *pass, path manifest.Path) string {
	entry, isWritten := p.object.Find(p.written(path))
	if !isWritten || o[entry] == "" {
		o[entry] = fieldOf(path)
	}
	return o[entry]
}

func (p *pass) crdErrorRule(err serverError) finding.Rule {
	immutable := strings.Contains(err.Detail, apivalidation.FieldImmutableErrorMsg)
	switch {
	case p.replaces && (immutable || strings.HasPrefix(err.Field, "status.storedVersions[")):
		return updateRefusedRule
	case schemaKeyword(err.path) == "default" && err.Type != field.ErrorTypeRequired, inDefault(err.path):
		return InvalidDefault
	case len(err.path) >= schemaRootLength && err.path[3].Key == "schema":
		return InvalidSchema
	}
	return invalidCRDRule
}

// explainConsequences silences errors about what the server derives from a field that is itself wrong.
func (p *pass) explainConsequences(errs []serverError) {
	names := manifest.Keys("spec", "names")
	wrong := func(path manifest.Path) bool {
		return p.isExplained(path) || slices.ContainsFunc(errs, func(err serverError) bool { return slices.Equal(err.path, path) })
	}
	if wrong(names.Key("plural")) || wrong(manifest.Keys("spec", "group")) {
		p.explain(manifest.Keys("metadata", "name"))
	}
	for _, derived := range []manifest.Path{names.Key("singular"), names.Key("listKind")} {
		if wrong(names.Key("kind")) && !p.has(derived) {
			p.explain(derived)
		}
	}
	for _, err := range errs {
		if owner, inBranch := branchOwner(err.path); inBranch && !p.has(owner.Key("type")) {
			p.explain(owner.Key("type"))
		}
		if err.path.LastKey() == "$ref" {
			p.explain(err.path.Parent().Key("type"))
		}
	}
}

func (p *pass) missesRemovedKey(detail string) bool {
	return strings.Contains(detail, "undefined field") &&
		slices.ContainsFunc(p.removedKeys, func(key string) bool { return strings.Contains(detail, "undefined field '"+key+"'") })
}

// mistakeAt groups errors that have one cause: all that is wrong in the branches of one schema is one rewrite.
func mistakeAt(path manifest.Path) manifest.Path {
	if owner, inBranch := branchOwner(path); inBranch {
		return owner
	}
	return path
}

// FirstError words one of the errors with which the server refuses an object, and always the same one.
func FirstError(errs field.ErrorList) string {
	var texts []string
	for _, err := range errs {
		// One without a field says only that the rules were not run.
		if err.Field != "<nil>" || len(errs) == 1 || !strings.Contains(err.Detail, "not checked") {
			texts = append(texts, strings.TrimPrefix(err.Field+": ", "<nil>: ")+ErrorBody(err))
		}
	}
	return slices.Min(texts)
}

// The server names CEL types after the clock.
var volatileTypeName = regexp.MustCompile(`selfType\d+`)

// ErrorBody is the server's message without struct dumps.
func ErrorBody(err *field.Error) string {
	short := *err
	text := manifest.Describe(err.BadValue)
	isBulky := strings.HasPrefix(text, "a ") || strings.ContainsAny(text[:1], "{[")
	if isBulky && err.Type != field.ErrorTypeTooMany {
		short.BadValue = field.OmitValueType{}
	}
	return volatileTypeName.ReplaceAllString(strings.Join(strings.Fields(short.ErrorBody()), " "), "self")
}
