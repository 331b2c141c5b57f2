package release

import (
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
)

// checkNextUpgrade upgrades the release to the same chart, if its templates can tell the difference.
func (d *deployment) checkNextUpgrade() {
	chart := d.release.chart
	hasHooks := len(d.rendering.Hooks(helmrelease.HookPreUpgrade))+len(d.rendering.Hooks(helmrelease.HookPostUpgrade)) > 0
	mayDiffer := d.rendering.LooksUp() || chart.IsUnrepeatable() || chart.Uses("IsInstall", "IsUpgrade", "Revision", "APIVersions")
	if !hasHooks && !mayDiffer {
		return
	}
	next := d.release.newDeployment(d.cluster.Fork())
	next.sameChart = true
	switch err := next.run(); {
	case err == nil:
		// What the install has reported, the upgrade would only say again in other words.
		for _, found := range finding.Without(next.result.Findings, d.result.Findings) {
			found.Circumstances.AnyUpgrade = found.About == finding.AboutStored
			d.result.Report(found)
		}
		d.result.Notes = append(d.result.Notes, next.result.Notes...)
	case next.rendering.LooksUp() && !helm.IsPastLimit(err) || helm.IsRefusal(err):
		// A lookup may find more in a real cluster, and "required" or "fail" may ask for other values on an upgrade.
		d.note(finding.Inconclusive, "its own next upgrade does not render offline: "+helm.OneLine(err))
	default:
		failure := chart.Failure(err, next.rendering)
		failure.Circumstances.AnyUpgrade = true
		d.result.Report(failure)
	}
}

// blameRandomValues adds the likely cause to a change that the server does not allow.
func (d *deployment) blameRandomValues(findings []finding.Finding) {
	for i, found := range findings {
		if found.About == finding.AboutStored && d.release.chart.IsUnrepeatable() {
			findings[i].Hint += "; a value from randAlphaNum, now or the like is new in each render, so keep the stored one with lookup"
		}
	}
}
