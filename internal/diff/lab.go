package diff

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/celsyntax"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// lab serves one version under both CRDs, with the code behind validate --resources.
type lab struct {
	// old is nil if nothing can be confirmed, and updated is nil if the version is no longer served.
	old, updated *endpoint
	// hidesSubresource is set when the status subresource was switched off to let status be written.
	hidesSubresource bool
}

type endpoint struct{ *apiserver.Endpoint }

func (v *versionComparison) lab(writesStatus bool) *lab {
	subresources := v.old.CRD.Spec.Versions[v.oldIndex].Subresources
	writesStatus = writesStatus && subresources != nil && subresources.Status != nil
	if v.labs == nil {
		v.labs = map[bool]*lab{}
	}
	if v.labs[writesStatus] == nil {
		l := &lab{hidesSubresource: writesStatus}
		v.labs[writesStatus] = l
		// A CRD that the server refuses serves nothing.
		if v.updated.Refused {
			return l
		}
		if slices.Contains(crdschema.Served(v.updated.CRD), v.name) {
			if l.updated = v.serve(v.updated, writesStatus); l.updated == nil {
				return l
			}
		}
		l.old = v.serve(v.old, writesStatus)
	}
	return v.labs[writesStatus]
}

func (v *versionComparison) serve(definition rules.Definition, withoutSubresources bool) *endpoint {
	crd := *definition.CRD
	crd.Spec.Versions = slices.Clone(crd.Spec.Versions[crdschema.VersionIndex(&crd, v.name):][:1])
	if storage := crdschema.StoredThrough(definition.CRD, v.name); storage >= 0 {
		crd.Spec.Versions = append(crd.Spec.Versions, definition.CRD.Spec.Versions[storage])
	}
	if withoutSubresources {
		crd.Spec.Versions[0].Subresources = nil
	}
	served, err := apiserver.NewEndpoint(&crd, v.name, v.Version)
	if err != nil {
		return nil // The change is then reported without an example.
	}
	return &endpoint{served}
}

// answer is how an endpoint takes an example.
type answer struct {
	stored map[string]any
	// faults are the places that it refuses or prunes, and details what it says of them.
	faults  []manifest.Path
	details []string
}

func (e *endpoint) write(x example) (a answer, accepted bool) {
	if a = e.apply(nil, x.created); x.updated != nil && len(a.faults) == 0 {
		a = e.apply(a.stored, x.updated)
	}
	return a, len(a.faults) == 0
}

func (e *endpoint) apply(stored, object map[string]any) (a answer) {
	for _, fault := range e.Patch.Check(object) {
		a.faults = append(a.faults, fault.Path)
	}
	if len(a.faults) > 0 {
		return a
	}
	var outcome apiserver.Outcome
	if stored == nil {
		outcome = e.Create(object)
	} else {
		outcome = e.Update(stored, object)
	}
	for _, err := range outcome.Errors {
		a.faults, a.details = append(a.faults, rules.ResourceErrorPath(err, object)), append(a.details, err.Detail)
	}
	for _, pruned := range outcome.Pruned {
		a.faults = append(a.faults, manifest.ParseFieldPath(pruned, object))
	}
	a.stored = outcome.Stored
	return a
}

// shows reports whether the old CRD stores an example whole, and the new one refuses or alters it because of this change.
func (l *lab) shows(x example, c change) bool {
	before, accepted := l.old.write(x)
	if !accepted || l.updated == nil {
		return accepted
	}
	after, accepted := l.updated.write(x)
	path := c.effectPath()
	if c.celRule != nil {
		return refusedByRule(after, path, c)
	}
	if accepted {
		was, wasSet := path.Get(before.stored)
		is, isSet := path.Get(after.stored)
		return (c.rule.Name != rules.ValidationTightened.Name || was == nil) && (wasSet != isSet || !reflect.DeepEqual(was, is))
	}
	return slices.ContainsFunc(after.faults, func(fault manifest.Path) bool { return fault.Within(path) })
}

func refusedByRule(a answer, path manifest.Path, c change) bool {
	rule := c.celRule
	says := strings.TrimSpace(cmp.Or(rule.Message, rule.Rule))
	for i, detail := range a.details {
		// A messageExpression may say anything, and a Duplicate error says nothing.
		unrecognisable := (rule.MessageExpression != "" || rule.Reason != nil) && len(c.at.updated.XValidations) == 1
		if a.faults[i].Within(path) && (strings.Contains(detail, says) || unrecognisable || rule.MessageExpression != "" && saysPartOf(detail, rule.MessageExpression)) {
			return true
		}
	}
	return false
}

// saysPartOf reports whether a message holds the first literal text of the expression that may have made it.
func saysPartOf(detail, messageExpression string) bool {
	_, constants := celsyntax.Vocabulary(messageExpression)
	for _, constant := range constants {
		if text, isText := constant.(string); isText {
			literal, _, _ := strings.Cut(text, "%")
			return strings.Contains(detail, literal)
		}
	}
	return false
}
