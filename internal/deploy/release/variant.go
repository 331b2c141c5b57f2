package release

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/render/helm"
)

// variable takes the cluster that the release has been installed on.
func (r *Release) variable(installed *cluster.Cluster) *deploy.Variable {
	install := func(ctx context.Context, env deploy.Env, variant helm.Variant) (deploy.Outcome, *helm.Rendering, error) {
		chart, err := r.chart.With(ctx, variant)
		if err != nil {
			return deploy.Refused(r.loaded.Failure(err)), &helm.Rendering{}, err
		}
		varied := *r
		varied.chart = chart
		varied.definitions = maps.Clone(r.definitions)
		varied.stamped = maps.Clone(r.stamped)
		if variant.Release != "" {
			clear(varied.stamped)
		}
		varied.settings.Name = cmp.Or(variant.Release, r.settings.Name)
		if !slices.Equal(chart.Subcharts(), r.chart.Subcharts()) {
			varied.crdsFolder, varied.folderProblems = chart.CRDsFolder(r.settings.Actions.Install.SkipsEmptyCRDFiles)
		}
		d := varied.newDeployment(env)
		d.variant = &variant
		if !variant.IsExact {
			d.unvaried = installed
		}
		if err = d.run(ctx); err != nil {
			d.outcome.Add(deploy.Refused(chart.Failure(err, d.rendering)))
		} else {
			d.checkRunning()
		}
		return d.outcome, d.rendering, err
	}
	return &deploy.Variable{Chart: r.chart, Install: install}
}
