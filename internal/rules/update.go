package rules

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var updateRefusedRule = finding.Rule{
	Name: "update-refused", Severity: finding.Error, Command: "diff",
	Summary: "The server refuses to replace the old CRD with the new one.",
	Reason: "Scope and kind are immutable, " +
		"and a version that has been the storage version must stay until its objects are migrated.",
}

// Replacement is CRD for an object that is applied over an established CRD.
func Replacement(old *apiserver.CRD, object *manifest.Object, options Options) (Definition, []finding.Finding) {
	p := newPass(object, "CRD", options)
	p.replaces = true
	crd := p.read()
	if crd != nil {
		validate := func(updated *apiserver.CRD) field.ErrorList {
			return apiserver.UpdateCRD(old, updated, options.Version)
		}
		p.reportCRDErrors(crd, p.withHiddenErrors(crd, validate(crd), validate))
		p.checkCRDSize(crd)
		p.runLints(crd)
	}
	return Definition{Object: object, CRD: crd, Refused: p.refused}, p.findings
}

// UpdateRefusals is the part of Replacement that concerns only the update, for a CRD that the server would create.
func UpdateRefusals(old *apiserver.CRD, updated Definition, options Options) []finding.Finding {
	p := newPass(updated.Object, "CRD", options)
	p.replaces = true
	// Schemas take nearly all the time, and have no part in these refusals.
	p.reportCRDErrors(updated.CRD, apiserver.UpdateCRD(withoutSchemas(old), withoutSchemas(updated.CRD), options.Version))
	return slices.DeleteFunc(p.findings, func(f finding.Finding) bool { return f.Rule != updateRefusedRule.Name })
}

func withoutSchemas(crd *apiserver.CRD) *apiserver.CRD {
	bare := *crd
	bare.Spec.Versions = slices.Clone(crd.Spec.Versions)
	for i := range bare.Spec.Versions {
		bare.Spec.Versions[i].Schema = nil
	}
	return &bare
}

// BestReading decodes a CRD as a cluster would hold it, without the keys that the server does not know. If no
// cluster could hold that, misspelt keys are taken as they were meant. It returns nil if too much is wrong.
func BestReading(object *manifest.Object) *apiserver.CRD {
	p := newPass(object, "CRD", Options{Version: kube.Newest})
	p.literal = true
	crd := p.read()
	if crd == nil || !p.refused {
		return crd
	}
	if errs, _ := apiserver.CreateCRD(crd.DeepCopy(), p.options.Version); len(errs) == 0 {
		return crd
	}
	return newPass(object, "CRD", Options{Version: kube.Newest}).read()
}
