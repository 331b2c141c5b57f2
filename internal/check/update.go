package check

import (
	"fmt"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/server"
)

// Update checks that a release lets a CRD replace an established one.
func Update(old *server.CRD, updated Definition, options Options) []finding.Finding {
	p := newPass(updated.Object, "CRD", options)
	for _, err := range p.locateCRDErrors(updated.CRD, server.UpdateCRD(old, updated.CRD, options.Version)) {
		subject, hint := subjectOf(err.path), p.crdErrorHint(updated.CRD, err)
		if strings.HasPrefix(err.Field, "status.") {
			subject = err.Field
		}
		if isCostError(err) {
			hint = p.costHint(err.path)
		}
		p.report(updateRefusedRule, err.path, fmt.Sprintf("the API server refuses to update this CRD: %s: %s", subject, errorBody(err.Error)), hint)
	}
	return p.findings
}

var updateRefusedRule = finding.Define(finding.Rule{
	Name: "update-refused", Severity: finding.Error,
	Summary: "The server refuses to replace the old CRD with the new one.",
	Reason:  "Scope and kind are immutable, and a version that has been the storage version must stay until its objects are migrated.",
})
