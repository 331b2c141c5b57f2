package release

import (
	"context"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// checkNextUpgrade upgrades the release to the same chart.
func (d *deployment) checkNextUpgrade(ctx context.Context) {
	chart := d.release.chart
	next := d.release.newDeployment(d.env.On(d.cluster.Fork()))
	next.sameChart = true
	switch err := next.runAfter(ctx, d); {
	case err == nil:
		// What the install has reported, the upgrade would only say again in other words.
		for _, found := range finding.Without(next.outcome.Result.Findings, d.outcome.Result.Findings) {
			found.Circumstances.AnyUpgrade = found.About == finding.AboutStored
			d.outcome.Result.Report(found)
		}
		d.outcome.Result.Notes = append(d.outcome.Result.Notes, next.outcome.Result.Notes...)
	case next.rendering.LooksUp() && !sandbox.IsPastLimit(err) || helm.IsRefusal(err) || helm.IsFromUnknown(err):
		// A lookup may find more in a real cluster, and "required" or "fail" may ask for other values on an upgrade.
		d.note(finding.Inconclusive, "its own next upgrade does not render offline: "+helm.OneLine(err))
	default:
		failure := chart.Failure(err, next.rendering)
		failure.Circumstances.AnyUpgrade = true
		d.outcome.Result.Report(failure)
	}
}

// runAfter is run for the upgrade that follows an install. It takes the install's render if the templates cannot tell
// the two apart, but applies it all the same, since admission may answer otherwise now.
func (d *deployment) runAfter(ctx context.Context, install *deployment) error {
	chart := d.release.chart
	mayDiffer := install.rendering.LooksUp() || chart.IsUnrepeatable() ||
		chart.Uses("IsInstall", "IsUpgrade", "Revision", "APIVersions")
	if mayDiffer {
		return d.run(ctx)
	}
	d.prepare(ctx)
	d.rendering = install.rendering
	d.applyRendering(ctx)
	return nil
}
