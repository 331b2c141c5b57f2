package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/secret"
)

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

// reportRefusal tells what is wrong with the object from what is wrong only with changing the stored one into it.
func (p *pass) reportRefusal(answer exchange) {
	p.reportConflicts(answer.outcome.Conflicts)
	p.refused = p.refused || len(answer.outcome.Errors) > 0
	errs := p.independentOfUnknown(answer, p.locateErrors(answer))
	if answer.request.Stored == nil || answer.outcome.Merged == nil {
		p.reportInvalid(errs)
		return
	}
	create := answer.request
	create.Stored = nil
	onCreate := p.locateErrors(ask(answer.kind, create))
	var invalid, onlyOnUpdate []serverError
	for _, err := range errs {
		if slices.ContainsFunc(onCreate, err.isSame) {
			invalid = append(invalid, err)
		} else {
			onlyOnUpdate = append(onlyOnUpdate, err)
		}
	}
	p.reportInvalid(invalid)
	// An invalid value has to be corrected before it can be said whether it changes anything.
	for _, err := range invalid {
		p.explain(err.path)
	}
	for _, err := range onlyOnUpdate {
		p.reportRefusedChange(answer, err)
	}
}

func (e serverError) isSame(other serverError) bool {
	return slices.Equal(e.path, other.path) && isSameComplaint(e.Error, other.Error)
}

// isSameComplaint compares errors apart from their places, and from the diff that some have after their first line.
func isSameComplaint(a, b *field.Error) bool {
	return a.Type == b.Type && withoutPlaces(withoutStructs(a.Detail)) == withoutPlaces(withoutStructs(b.Detail))
}

// locateErrors gives each error its path in the mended object.
func (p *pass) locateErrors(answer exchange) (located []serverError) {
	judged := answer.bestReading()
	for _, err := range answer.outcome.Errors {
		if strings.HasPrefix(err.Detail, "some validation rules were not checked") {
			continue
		}
		path := ResourceErrorPath(err, judged).Counterpart(judged, p.value)
		if p.builtIn {
			path = p.offendingKey(path, err)
		}
		located = append(located, serverError{err, path})
	}
	sortErrors(located)
	return located
}

func (p *pass) reportInvalid(errs []serverError) {
	for i, err := range errs {
		if p.readsRemovedKey(err) || p.isEmptiedByMending(err.path) || p.builtIn && p.isConsequence(errs, i) {
			continue
		}
		message := fmt.Sprintf("the API server refuses this %s: %s", p.noun, p.complaint(err))
		rule := invalidResourceRule
		// The server reports a key that is not allowed in a map at that key's entry.
		if err.Type == field.ErrorTypeInvalid && err.BadValue == err.path.LastKey() {
			rule.About = finding.AboutKeyName
		}
		if added := p.report(rule, err.path, message, p.resourceHint(err), p.errorCause(err)); added.found != nil {
			added.found.Circumstances.DefaultSetting = p.options.NodePorts.Size == 0 && strings.Contains(err.Detail, outsideNodePorts)
		}
		if err.Type == field.ErrorTypeTypeInvalid || err.Type == field.ErrorTypeNotSupported || branchFailure.MatchString(err.Detail) {
			p.explain(err.path)
		}
	}
}

// readsRemovedKey reports whether a CEL rule failed only for reading a value that mending removed.
func (p *pass) readsRemovedKey(err serverError) bool {
	return slices.ContainsFunc(p.removedKeys, func(key string) bool { return strings.Contains(err.Detail, "no such key: "+key) })
}

func (p *pass) isEmptiedByMending(path manifest.Path) bool {
	isChild := func(removed manifest.Path) bool { return slices.Equal(removed.Parent(), path) }
	return slices.ContainsFunc(p.removed, isChild) && len(path.Children(p.value)) == 0
}

// complaint is the server's error with its place, and with no struct and no secret.
func (p *pass) complaint(err serverError) string {
	shown := *err.Error
	if p.builtIn {
		shown.Detail = withoutStructs(err.Detail)
	}
	isAboutKey := err.BadValue == err.path.LastKey()
	switch {
	case isAboutKey:
	case p.builtIn && p.noun == "Secret" && (len(err.path) == 0 || err.path.InSecretData(p.value)):
		shown.BadValue = field.OmitValueType{}
		// The text of a parser's error quotes what it met.
		if err.Type == field.ErrorTypeInvalid {
			shown.Detail = "it is not in the form that this type of Secret needs"
		}
	case p.isSecret(err.path) && len(err.path.Children(p.value)) == 0 && err.Type != field.ErrorTypeTypeInvalid:
		shown.BadValue = secret.Mask
	}
	if len(err.path) == 0 && p.builtIn {
		return ErrorBody(&shown)
	}
	return dotted(err.path) + ": " + ErrorBody(&shown)
}

// goValue matches from where a message starts to print a Go value.
var goValue = regexp.MustCompile(`(?s)[:,]? *(\n|[&*\[\]]*\b[a-z]\w*\.[A-Z]\w*[{(]|&\w*\{|\bmap\[).*`)

func withoutStructs(detail string) string {
	return goValue.ReplaceAllString(detail, "")
}
