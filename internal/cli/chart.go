package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

func (a *app) chartCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "chart CHART...",
		Short: "Check that a Helm chart installs on a fresh cluster, and upgrades without losing data",
		Long: `Check that a Helm chart installs on a fresh cluster, and upgrades without losing data.

A CHART is a chart's folder, a .tgz file, or a folder to search for charts. No cluster or network is used.`,
		Example: `  crdgate chart packages
  crdgate chart charts/app -f prod.yaml --set crds.enabled=true -n apps
  crdgate chart charts/app --upgrade-from app-1.2.0.tgz --installed cluster-crds/`,
		Args: needPaths,
	}
	var given pipeline.Charts
	flags := command.Flags()
	flags.StringSliceVarP(&given.Values.ValueFiles, "values", "f", nil, "values file; repeatable")
	flags.StringArrayVar(&given.Values.Values, "set", nil, "set values, as key=value")
	flags.StringArrayVar(&given.Values.StringValues, "set-string", nil, "set string values, as key=value")
	flags.StringArrayVar(&given.Values.JSONValues, "set-json", nil, "set values, as key=JSON or as a JSON object")
	flags.StringVarP(&given.Namespace, "namespace", "n", "", `the release's namespace (default "default")`)
	flags.StringVar(&given.Release, "release", "", `the release's name (default "release-name")`)
	flags.StringArrayVar(&given.Installed, "installed", nil,
		"CRDs and objects that the cluster has; anything else then counts as missing")
	flags.StringVar(&given.UpgradeFrom, "upgrade-from", "", "the installed version of the chart, or a folder of old charts")
	flags.StringVar((*string)(&given.Deployer), "deployer", "", `what deploys the chart: helm or flux (default "helm")`)
	offer(command, "deployer", string(profile.HelmCLI), string(profile.HelmController))
	isServerSide := flags.Bool("server-side", true, "as Helm's flag; false applies client-side, as Helm 3 does")
	a.checkingCommand(command, func(ctx context.Context, c *checking, paths []string) (finding.Result, error) {
		if flags.Changed("server-side") {
			given.Method = profile.MethodOf(*isServerSide)
		}
		c.nothing = "no chart"
		return c.run(ctx, c.namedChartSteps(given, paths)...)
	}).addServerFlags(command).addFluxFlag(command).addExploreFlag(command).addAlphaFlag(command)
	return command
}

// namedChartSteps gives each chart the settings of its first entry in the configuration, or else the defaults there.
func (c *checking) namedChartSteps(given pipeline.Charts, paths []string) (steps []pipeline.Step) {
	// A lone path that holds no chart fails as any run that checks nothing does.
	several := len(paths) > 1
	step := func(paths []string, entryOf func(chart string) config.Chart) pipeline.Charts {
		return pipeline.Charts{Paths: paths, EachRequired: several, SettingsFor: func(chart string) ([]pipeline.Charts, string) {
			releases, skip := c.chartReleases(source.Finder{}, entryOf(chart), chart)
			if slices.ContainsFunc(paths, func(path string) bool { return source.Within(source.ChartRoot(path), chart) }) {
				skip = "" // The user asks for this very chart.
			}
			if given.Values.ValueFiles != nil || c.plan.Rendered != nil {
				releases = releases[:1]
			}
			for i, configured := range releases {
				releases[i] = withDefaults(given, configured)
			}
			return releases, skip
		}}
	}
	var others []string
	for _, path := range paths {
		if entry, found := c.config.EntryNamed(path); found {
			steps = append(steps, step([]string{path}, func(string) config.Chart { return entry }))
		} else {
			others = append(others, path)
		}
	}
	if len(others) > 0 {
		steps = append(steps, step(others, c.config.EntryCovering))
	}
	return steps
}

// chartsStep tries all the charts of an entry in the configuration.
func (c *checking) chartsStep(entry config.Chart) (pipeline.Charts, error) {
	paths, err := c.config.Locate(entry)
	settingsFor := func(chart string) ([]pipeline.Charts, string) { return c.chartReleases(source.Finder{}, entry, chart) }
	return pipeline.Charts{Paths: paths, Required: true, SettingsFor: settingsFor}, err
}

// chartReleases returns one for each of the chart's presets in a tree, or else just one.
func (c *checking) chartReleases(tree source.Tree, entry config.Chart, chart string) (releases []pipeline.Charts, skip string) {
	settings, skip := c.config.SettingsOf(entry, chart)
	var method profile.Method
	if settings.ServerSide != nil {
		method = profile.MethodOf(*settings.ServerSide)
	}
	plain := pipeline.Charts{
		Method:      method,
		Release:     settings.Release,
		Namespace:   settings.Namespace,
		Values:      helm.ValueFlags{ValueFiles: settings.Values, Values: settings.Set},
		Deployer:    profile.Deployer(settings.Deployer),
		Installed:   settings.Installed,
		UpgradeFrom: settings.UpgradeFrom,
	}
	for _, preset := range config.FindPresets(tree, chart, settings.Presets) {
		own := plain
		own.Preset = preset
		own.Values.ValueFiles = append(slices.Clip(settings.Values), preset)
		releases = append(releases, own)
	}
	if len(releases) == 0 {
		releases = append(releases, plain)
	}
	return releases, skip
}

// withDefaults fills in what the flags leave open from a chart's entry in the configuration.
func withDefaults(given, entry pipeline.Charts) pipeline.Charts {
	given.Release = cmp.Or(given.Release, entry.Release)
	given.Namespace = cmp.Or(given.Namespace, entry.Namespace)
	given.Deployer = cmp.Or(given.Deployer, entry.Deployer)
	given.Method = cmp.Or(given.Method, entry.Method)
	given.UpgradeFrom = cmp.Or(given.UpgradeFrom, entry.UpgradeFrom)
	if given.Installed == nil {
		given.Installed = entry.Installed
	}
	if given.Values.ValueFiles == nil {
		given.Preset = entry.Preset
		given.Values.ValueFiles = entry.Values.ValueFiles
		given.Values.Values = slices.Concat(entry.Values.Values, given.Values.Values)
	}
	return given
}
