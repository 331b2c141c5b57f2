package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cozystack/crdgate/internal/change/compare"
	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/source"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "Run all that .crdgate.yaml names, or validate the current folder",
		Long: `Run all that .crdgate.yaml names: validate its paths, check its charts, and compare with its diff.base.

The file is looked for from the working folder up to the repository's root. With none, the current folder is validated.`,
		Example: `  crdgate check
  crdgate check --base origin/main --only-new -o github`,
		Args: noPaths,
	}
	base := command.Flags().String("base", "", "also compare the paths with this git revision, and upgrade the charts from it")
	onlyNew := command.Flags().Bool("only-new", false, "report only the findings that the base revision does not have")
	a.checkingCommand(command, func(ctx context.Context, c *checking, _ []string) (finding.Result, error) {
		if err := c.readBase(command, *base); err != nil {
			return finding.Result{}, err
		}
		unlessGiven(command.Flags(), "only-new", onlyNew, c.config.Diff.OnlyNew && c.plan.Base != "")
		if *onlyNew && c.plan.Base == "" {
			return finding.Result{}, usageError(command, errors.New("--only-new needs --base, or diff.base in "+config.FileName))
		}
		c.plan.OnlyNew = *onlyNew
		return c.runConfigured(ctx)
	}).addConfiguredFlags(command)
	return command
}

func (a *app) planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan --base REF",
		Short: "Show what a change does to the cluster, and check it",
		Long: `Show what a change does to the cluster, for all that .crdgate.yaml names, and check it.

It lists the objects that are created, updated and deleted. Its findings and its exit status are those of check --only-new.`,
		Example: `  crdgate plan --base origin/main
  crdgate plan --base origin/main -o markdown > comment.md`,
		Args: noPaths,
	}
	base := command.Flags().String("base", "", "the git revision that the cluster runs (default: diff.base)")
	a.checkingCommand(command, func(ctx context.Context, c *checking, _ []string) (finding.Result, error) {
		if err := c.readBase(command, *base); err != nil {
			return finding.Result{}, err
		}
		if c.plan.Base == "" {
			return finding.Result{}, usageError(command, errors.New("plan needs --base, or diff.base in "+config.FileName))
		}
		c.plan.OnlyNew = true
		c.plan.Changes = compare.NewLog()
		return c.runConfigured(ctx)
	}).addConfiguredFlags(command)
	return command
}

func noPaths(command *cobra.Command, arguments []string) error {
	if len(arguments) == 0 {
		return nil
	}
	err := fmt.Errorf("%s takes no paths; list them in %s, or run crdgate validate PATH", command.Name(), config.FileName)
	return usageError(command, err)
}

func (c *checking) addConfiguredFlags(command *cobra.Command) {
	c.addServerFlags(command).addFluxFlag(command).addArgoFlag(command).addGoTypesFlag(command).
		addResourcesFlag(command).addRepoFlag(command).addExploreFlag(command).addAlphaFlag(command)
}

func (c *checking) readBase(command *cobra.Command, given string) error {
	if command.Flags().Changed("base") && given == "" {
		return usageError(command, errors.New("--base is empty; name a git revision"))
	}
	c.compareWith(cmp.Or(given, c.config.Diff.Base), command.Flags())
	return nil
}

// runConfigured runs all that the configuration names.
func (c *checking) runConfigured(ctx context.Context) (finding.Result, error) {
	c.nothing = "no CRD or chart"
	steps, err := c.configuredSteps()
	if err != nil {
		return finding.Result{}, err
	}
	if c.plan.OnlyNew {
		// An ignore entry may be for an old finding, or for work that is skipped.
		c.ran = nil
	}
	return c.run(ctx, steps...)
}

// compareWith takes a git revision, or "".
func (c *checking) compareWith(base string, flags *pflag.FlagSet) {
	c.plan.Base = base
	c.plan.MustInstall = true
	c.plan.Home = c.config.Path()
	c.plan.AtBase = func(tree source.Tree) (pipeline.Plan, error) { return c.planIn(tree, flags) }
}

// planIn returns the plan that another tree's configuration gives, under the same flags.
func (c *checking) planIn(tree source.Tree, flags *pflag.FlagSet) (plan pipeline.Plan, err error) {
	old := *c
	if old.config, err = c.config.In(tree); err != nil {
		return plan, err
	}
	if err := old.readSources(flags, tree); err != nil {
		return plan, err
	}
	if err := old.readCluster(flags); err != nil {
		return plan, err
	}
	plan = old.plan
	plan.Excludes = old.config.Excludes
	plan.Judge = old.judge
	unlessGiven(flags, "with", &plan.With, old.config.With)
	if flags.Lookup("go-types") != nil {
		unlessGiven(flags, "go-types", &old.goTypes, old.config.GoTypes)
	}
	unlessGiven(flags, "resources", &old.resources, old.config.Resources)
	plan.Steps = []pipeline.Step{pipeline.Files{Paths: old.config.Targets(), Resources: old.resources}}
	paths := slices.Clone(old.config.Targets())
	for _, entry := range old.config.Charts {
		paths = append(paths, entry.Folder())
		settingsFor := func(chart string) ([]pipeline.Charts, string) {
			if !entry.Selects(chart) {
				return nil, "the entry's pattern does not match it"
			}
			return old.chartReleases(tree, entry, chart)
		}
		plan.Steps = append(plan.Steps, pipeline.Charts{Paths: []string{entry.Folder()}, SettingsFor: settingsFor})
	}
	for _, entry := range old.config.Platforms {
		plan.Steps = append(plan.Steps, old.platformSteps(tree, entry)...)
	}
	plan.Steps = old.withGoTypes(paths, plan.Steps...)
	return plan, nil
}

// configuredSteps also notes which commands the steps stand for.
func (c *checking) configuredSteps() ([]pipeline.Step, error) {
	paths := slices.Clone(c.config.Targets())
	steps := []pipeline.Step{pipeline.Files{Paths: c.config.Targets(), Resources: c.resources}}
	c.ran = []string{"validate"}
	for _, entry := range c.config.Charts {
		step, err := c.chartsStep(entry)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
		paths = append(paths, step.Paths...)
		c.ran = append(c.ran, "chart")
		if c.config.Upgrades(entry) {
			c.ran = append(c.ran, "diff")
		}
	}
	for _, entry := range c.config.Platforms {
		if err := config.RequirePresets([]string{entry.Entry}, entry.Presets); err != nil {
			return nil, err
		}
		steps = append(steps, c.platformSteps(source.Finder{}, entry)...)
		// Its units are charts, and its CRDs are compared if it is upgraded.
		c.ran = append(c.ran, "platform", "chart")
		if entry.UpgradeFrom != "" || c.plan.Base != "" {
			c.ran = append(c.ran, "diff")
		}
	}
	if c.plan.Explore {
		c.ran = append(c.ran, "explore")
	}
	if c.plan.Base != "" && len(paths) > 0 {
		steps = append(steps, pipeline.Changes{Paths: paths, Resources: c.resources, Supplement: true})
		c.ran = append(c.ran, "diff")
	}
	return c.withGoTypes(paths, steps...), nil
}
