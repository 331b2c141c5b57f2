package rules

import (
	"fmt"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

var servedOmittedLint = lint{
	rule: finding.Rule{
		Name: "served-omitted", Severity: finding.Warning,
		Summary: "A version does not say whether it is served.",
		Reason:  "It is stored as not served, so requests for it get 404.",
	},
	crd: func(l linter, crd *apiserver.CRD) {
		for i, version := range crd.Spec.Versions {
			if served := manifest.VersionPath(i).Key("served"); l.pass.get(served) == nil {
				message := fmt.Sprintf(`version %s has no "served", so it is stored as not served`, version.Name)
				l.flag(served, message, `add "served: true", or false if that is meant`)
			}
		}
	},
}

var nullSubresourceLint = lint{
	rule: finding.Rule{
		Name: "null-subresource", Severity: finding.Error,
		Summary: "`subresources.status` or `subresources.scale` is null.",
		Reason:  "A key with nothing after it is null, which the server drops, so the subresource is off.",
	},
	crd: func(l linter, crd *apiserver.CRD) {
		hints := map[string]string{
			"status": `write "status: {}"`,
			"scale":  "give specReplicasPath and statusReplicasPath, or remove the key",
		}
		for i := range crd.Spec.Versions {
			for name, hint := range hints {
				if path := manifest.VersionPath(i).Key("subresources", name); l.pass.has(path) && l.pass.get(path) == nil {
					l.flag(path, fmt.Sprintf("%q is null, so the API server drops it and serves no /%s", name, name), hint)
				}
			}
		}
	},
}
