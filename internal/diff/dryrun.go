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

// dryRun writes examples to one version under both CRDs, with the code behind validate --resources.
type dryRun struct {
	// old is nil if nothing can be confirmed, and updated is nil if the version is no longer served.
	old, updated *apiserver.Endpoint
	// hidesSubresource is set when the status subresource was switched off to let status be written.
	hidesSubresource bool
}

func (v *versionComparison) dryRun(writesStatus bool) *dryRun {
	subresources := v.old.CRD.Spec.Versions[v.oldIndex].Subresources
	hidesSubresource := writesStatus && subresources != nil && subresources.Status != nil
	if v.dryRuns == nil {
		v.dryRuns = map[bool]*dryRun{}
	}
	if v.dryRuns[hidesSubresource] == nil {
		v.dryRuns[hidesSubresource] = v.newDryRun(hidesSubresource)
	}
	return v.dryRuns[hidesSubresource]
}

func (v *versionComparison) newDryRun(hidesSubresource bool) *dryRun {
	run := &dryRun{hidesSubresource: hidesSubresource}
	// A CRD that the server refuses serves nothing.
	if v.updated.Refused {
		return run
	}
	if slices.Contains(crdschema.Served(v.updated.CRD), v.name) {
		run.updated = v.serve(v.updated, hidesSubresource)
		if run.updated == nil {
			return run
		}
	}
	run.old = v.serve(v.old, hidesSubresource)
	return run
}

func (v *versionComparison) serve(definition rules.Definition, withoutSubresources bool) *apiserver.Endpoint {
	crd := *definition.CRD
	crd.Spec.Versions = slices.Clone(crd.Spec.Versions[crdschema.VersionIndex(&crd, v.name):][:1])
	if storage := crdschema.StoredThrough(definition.CRD, v.name); storage >= 0 {
		crd.Spec.Versions = append(crd.Spec.Versions, definition.CRD.Spec.Versions[storage])
	}
	if withoutSubresources {
		crd.Spec.Versions[0].Subresources = nil
	}
	served, err := apiserver.NewEndpoint(&crd, v.name, v.kubeVersion)
	if err != nil {
		return nil // The change is then reported without an example.
	}
	return served
}

// answer is how an endpoint takes an example.
type answer struct {
	stored map[string]any
	// faults are the places that it refuses or prunes, and details what it says of them.
	faults  []manifest.Path
	details []string
}

func write(endpoint *apiserver.Endpoint, x example) (a answer, accepted bool) {
	a = apply(endpoint, nil, x.created)
	if x.updated != nil && len(a.faults) == 0 {
		a = apply(endpoint, a.stored, x.updated)
	}
	return a, len(a.faults) == 0
}

func apply(endpoint *apiserver.Endpoint, stored, object map[string]any) (a answer) {
	for _, fault := range endpoint.Patch.Check(object) {
		a.faults = append(a.faults, fault.Path)
	}
	if len(a.faults) > 0 {
		return a
	}
	var outcome apiserver.Outcome
	if stored == nil {
		outcome = endpoint.Create(object)
	} else {
		outcome = endpoint.Update(stored, object)
	}
	for _, err := range outcome.Errors {
		a.faults = append(a.faults, rules.ResourceErrorPath(err, object))
		a.details = append(a.details, err.Detail)
	}
	for _, pruned := range outcome.Pruned {
		a.faults = append(a.faults, manifest.ParseFieldPath(pruned, object))
	}
	a.stored = outcome.Stored
	return a
}

// shows reports whether the old CRD stores an example whole, and the new one refuses or alters it because of this change.
func (run *dryRun) shows(x example, c change) bool {
	before, accepted := write(run.old, x)
	if !accepted || run.updated == nil {
		return accepted
	}
	after, accepted := write(run.updated, x)
	path := c.effectPath()
	if accepted && c.celRule == nil && !c.onlyIfRefused {
		was, wasSet := path.Get(before.stored)
		is, isSet := path.Get(after.stored)
		altered := wasSet != isSet || !reflect.DeepEqual(was, is)
		return altered && (c.rule.Name != rules.ValidationTightened.Name || was == nil)
	}
	return c.refuses(after)
}

// refuses reports whether an answer has a fault that is due to this change.
func (c change) refuses(a answer) bool {
	path := c.effectPath()
	if c.celRule != nil {
		return refusedByRule(a, path, c)
	}
	if c.onlyIfRefused {
		// A default can fail the rules of any object that holds it.
		return slices.ContainsFunc(a.faults, path.Within)
	}
	// An item that lacks a key of its list is refused as a whole.
	if list := c.at.parent; list != nil && list.updated.schema != nil && slices.Contains(list.updated.schema.XListMapKeys, c.field) {
		path = list.objectPath()
	}
	return slices.ContainsFunc(a.faults, func(fault manifest.Path) bool { return fault.Within(path) })
}

// refusedByRule goes by the rule's own message, since the server's error does not say which rule failed.
func refusedByRule(a answer, path manifest.Path, c change) bool {
	rule := c.celRule
	says := strings.TrimSpace(cmp.Or(rule.Message, rule.Rule))
	// A messageExpression may say anything, and a Duplicate error says nothing.
	unrecognisable := (rule.MessageExpression != "" || rule.Reason != nil) && len(c.at.updated.schema.XValidations) == 1
	for i, detail := range a.details {
		if !a.faults[i].Within(path) {
			continue
		}
		if unrecognisable || strings.Contains(detail, says) {
			return true
		}
		if rule.MessageExpression != "" && saysPartOf(detail, rule.MessageExpression) {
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
