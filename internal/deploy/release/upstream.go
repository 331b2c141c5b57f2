package release

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// sumUpUpstream makes one warning of what has changed in the CRDs that are someone else's, since nobody here can undo that.
func (d *deployment) sumUpUpstream() {
	if !d.isUpgrade() {
		return
	}
	isUpstream := map[string]bool{}
	for _, crd := range d.shippedCRDs() {
		isUpstream[crd.Subject()] = d.release.settings.IsRemote || crd.InSubchart
	}
	var crds, keys []string
	var first finding.Finding
	result := &d.outcome.Result
	result.Findings = slices.DeleteFunc(finding.Sorted(result.Findings), func(found finding.Finding) bool {
		if !isUpstream[found.Subject] || !rules.IsUpstreamChange(found) {
			return false
		}
		if first.Rule == "" || first.Severity != finding.Error && found.Severity == finding.Error {
			first = found
		}
		_, name, _ := strings.Cut(found.Object, "/")
		crds = append(crds, name)
		keys = append(keys, found.Key().String())
		return true
	})
	for i, found := range result.Findings {
		if isUpstream[found.Subject] {
			result.Findings[i].Example = "" // It is for whoever would change the schema.
		}
	}
	if len(keys) == 0 {
		return
	}
	crds = slices.Compact(slices.Sorted(slices.Values(crds)))
	message := fmt.Sprintf("changes to upstream CRDs that may break objects outside this tree: %d, in %s; for one, %s",
		len(keys), suggest.List(crds, 3), first.Message)
	const hint = "read the upstream release notes; crdgate diff on the old and the new CRDs lists each change"
	summary := d.release.chart.Finding(rules.UpstreamChange, message, hint)
	summary.Secrets = first.Secrets
	result.Report(summary.Because(slices.Sorted(slices.Values(keys))...))
}
