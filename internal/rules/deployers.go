package rules

import (
	"fmt"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// IsRepeatedKey reports whether a finding is about a key that is written twice.
func IsRepeatedKey(f finding.Finding) bool {
	return f.Rule == manifest.DuplicateKeyRule.Name
}

// RepeatedKeys reports each key that is written twice as an error, for a deployer whose YAML reader takes none.
func RepeatedKeys(object *manifest.Object, consequence string) (findings []finding.Finding) {
	for _, misreading := range object.Misreadings() {
		if misreading.Kind == manifest.KeyReplaced || misreading.Kind == manifest.KeyRepeated {
			message := fmt.Sprintf("%q is also on line %d; %s", misreading.Written, misreading.OtherLine, consequence)
			findings = append(findings, object.MisreadingFinding(manifest.DuplicateKeyRule, misreading, message, "remove one"))
		}
	}
	return findings
}

// CRDConflict reports a field of a CRD that another manager owns.
func CRDConflict(crd *manifest.Object, conflict apiserver.Conflict) []finding.Finding {
	p := newPass(crd, "CRD", Options{})
	p.reportConflicts([]apiserver.Conflict{conflict})
	return p.findings
}

// IsAboutServerSideApply reports whether a finding holds only for server-side apply.
func IsAboutServerSideApply(f finding.Finding) bool {
	return f.Rule == listItemRule.Name || f.Rule == fieldConflictRule.Name
}
