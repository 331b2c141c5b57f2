package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/manifest"
)

func (p *pass) unstoredFields() []catalog.Field {
	return catalog.Unstored(p.object.GVK(), p.value, p.options.Version)
}

// checkReleaseFields takes the fields of a built-in object on which the release's typed patch and the linked one differ.
func (p *pass) checkReleaseFields() {
	for _, unstored := range p.unstoredFields() {
		path := unstored.Path
		switch history := unstored.History; {
		case !history.DeclaredIn(p.options.Version):
			p.refuseUndeclared(unstored)
			p.remove(path)
		case history.Last < kube.Newest:
			// The linked types have no place for it, and no release stored it.
			if !isEmpty(p.get(path)) && !path.Within(manifest.Keys("status")) {
				p.reportDropped(path)
			}
			p.remove(path)
		}
	}
}

func (p *pass) refuseUndeclared(unstored catalog.Field) {
	history := unstored.History
	message := fmt.Sprintf("Kubernetes %s does not know %q, and refuses this %s", p.options.Version, unstored.Path.LastKey(), p.noun)
	hint := storedHint(history)
	if p.options.Version < history.First {
		message += fmt.Sprintf("; %s is the first to have it", history.First)
	} else {
		hint = fmt.Sprintf("remove it; Kubernetes %s was the last to have it", history.Last)
	}
	p.refuse(UndeclaredKey, unstored.Path, message, hint)
}

func storedHint(history catalog.History) string {
	if history.Stored == 0 {
		return fmt.Sprintf("remove it; no release up to %s stores it by default", kube.Newest)
	}
	return fmt.Sprintf("it needs Kubernetes %s or later; remove it, or raise --kube-version", history.Stored)
}

func (p *pass) reportDropped(path manifest.Path) {
	message := fmt.Sprintf("the API server drops %q from this %s without a warning", path.LastKey(), p.noun)
	hint := "remove it, or set the field beside it that it depends on"
	for _, unstored := range p.unstoredFields() {
		if slices.Equal(unstored.Path, path) {
			const gated = "Kubernetes %s has %q behind a feature gate that is off; the API server drops it without a warning"
			message = fmt.Sprintf(gated, p.options.Version, path.LastKey())
			hint = storedHint(unstored.History)
		}
	}
	p.report(DroppedKey, path, message, hint)
}

// checkEmptiedByGates explains the refusal of what lost its only content to a gate, such as a hook that only sleeps.
func (p *pass) checkEmptiedByGates(errs field.ErrorList) {
	if len(errs) == 0 {
		return
	}
	for _, unstored := range p.unstoredFields() {
		parent := unstored.Path.Parent()
		siblings, _ := p.get(parent).(map[string]any)
		isAtParent := func(err *field.Error) bool { return "."+err.Field == parent.String() }
		if len(siblings) == 1 && slices.ContainsFunc(errs, isAtParent) {
			p.reportDropped(unstored.Path)
			p.explain(parent)
		}
	}
}
