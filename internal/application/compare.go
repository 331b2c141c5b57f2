package application

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Compare reports what a new definition breaks for the users of an old one, and the errors that it brings.
func Compare(oldObject, newObject *manifest.Object, settings rules.Options) []finding.Finding {
	application := manifest.Keys("spec", "application")
	before, _ := application.Get(oldObject.Value)
	after, _ := application.Get(newObject.Value)
	if reflect.DeepEqual(before, after) {
		return nil
	}
	old, updated := Read(oldObject), Read(newObject)
	findings := finding.Without(updated.Check(settings).Findings, old.Check(settings).Findings)
	findings = slices.DeleteFunc(findings, func(found finding.Finding) bool { return found.Severity != finding.Error })
	switch {
	case updated.crd == nil:
	case old.crd == nil:
		const message = "the old schema cannot be read, so the two cannot be compared"
		const hint = "compare them by hand"
		findings = append(findings, newObject.Finding(rules.UndecidedChange, manifest.ApplicationSchema, message, hint))
	default:
		findings = slices.Concat(findings, compareNames(old, updated), compareDropdowns(old, updated))
		findings = append(findings, diff.Definitions(old.definition(), updated.definition(), settings)...)
	}
	for i := range findings {
		findings[i].FromOutside = oldObject.IsOutside()
	}
	return findings
}

// Removal reports a definition that only the old side has.
func Removal(old *manifest.Object, settings rules.Options) finding.Finding {
	message := fmt.Sprintf("the application %s is removed, so its objects can no longer be read or changed", old.Name())
	const hint = "keep it until its objects are gone, or accept the removal with an ignore entry in .crdgate.yaml"
	found := old.Finding(rules.CRDRemoved, manifest.Keys("metadata", "name"), message, hint)
	if settings.AllowAlpha {
		return found.AsWarning()
	}
	return found
}

func compareNames(old, updated *Schema) (findings []finding.Finding) {
	for _, key := range []string{"kind", "plural"} {
		was, is := old.object.Text("spec", "application", key), updated.object.Text("spec", "application", key)
		if was != is {
			message := fmt.Sprintf("the application's %s changes from %q to %q, so its clients get 404", key, was, is)
			const hint = "keep it, and define the new name as another application"
			found := updated.object.Finding(rules.CRDRemoved, manifest.Keys("spec", "application", key), message, hint)
			findings = append(findings, found.Because(was))
		}
	}
	return findings
}

func compareDropdowns(old, updated *Schema) (findings []finding.Finding) {
	kept := updated.Dropdowns()
	for _, before := range old.Dropdowns() {
		index := slices.IndexFunc(kept, func(other Dropdown) bool { return slices.Equal(other.Path, before.Path) })
		_, hasField := before.at.Parent().Parent().Get(updated.object.Value)
		switch {
		case index < 0 && hasField:
			message := fmt.Sprintf("%s is no longer a dropdown of %q", before.Path, before.Source)
			found := old.object.Finding(rules.DropdownChanged, before.at, message, "restore it, if a form should still offer choices")
			findings = append(findings, found.Because(before.Source))
		case index >= 0 && kept[index].Source != before.Source:
			message := fmt.Sprintf("the dropdown of %s changes its source from %q to %q", before.Path, before.Source, kept[index].Source)
			const hint = "check that the new source exists, and offers the values in use"
			found := updated.object.Finding(rules.DropdownChanged, kept[index].at, message, hint)
			findings = append(findings, found.Because(before.Source, kept[index].Source))
		}
	}
	return findings
}

// definition gives the application as a CRD, whose findings are those of the application.
func (s *Schema) definition() rules.Definition {
	object := &manifest.Object{Value: s.asCRD(), Document: s.object.Document, Origin: asApplication{s.object.Object}}
	isStructural := len(apiserver.StructuralErrors(crdschema.Of(s.crd.Spec.Versions[0]))) == 0
	return rules.Definition{Object: object, CRD: s.crd, Refused: !isStructural}
}

// asApplication is the origin of such a CRD.
type asApplication struct {
	object *manifest.Object
}

func (a asApplication) Trace(path manifest.Path) manifest.Spot {
	return manifest.Spot{Object: a.object, Path: fromCRD(path)}
}

func (a asApplication) Amend(found finding.Finding, path manifest.Path) finding.Finding {
	own := a.object.Finding(finding.Rule{}, fromCRD(path), "", "")
	found.Object, found.Path = own.Object, own.Path
	found.Subject, found.Field = own.Subject, own.Field
	return found
}
