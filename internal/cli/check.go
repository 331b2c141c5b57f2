package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "Run all that .crdgate.yaml names, or validate the current folder",
		Long: `Run all that .crdgate.yaml names: validate its paths, check its charts, and compare with its diff.base.

The file is looked for from the working folder up to the repository's root. With none, the current folder is validated.`,
		Example: `  crdgate check
  crdgate check --base origin/main -o github`,
		Args: func(command *cobra.Command, arguments []string) error {
			if len(arguments) == 0 {
				return nil
			}
			err := errors.New("check takes no paths; list them in " + config.FileName + ", or run crdgate validate PATH")
			return usageError(command, err)
		},
	}
	base := command.Flags().String("base", "", "also compare the paths with this git revision, and upgrade the charts from it")
	a.checkingCommand(command, func(c *checking, _ []string) (finding.Result, error) {
		if command.Flags().Changed("base") && *base == "" {
			return finding.Result{}, usageError(command, errors.New("--base is empty; name a git revision"))
		}
		c.nothing = "no CRD or chart"
		c.plan.Base = cmp.Or(*base, c.config.Diff.Base)
		steps, err := c.configuredSteps()
		if err != nil {
			return finding.Result{}, err
		}
		return c.run(steps...)
	}).addServerFlags(command).addGoTypesFlag(command).addResourcesFlag(command).addAlphaFlag(command)
	return command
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
		steps = append(steps, c.platformStep(entry))
		// Its units are charts, and its CRDs are compared if it is upgraded.
		c.ran = append(c.ran, "platform", "chart")
		if entry.UpgradeFrom != "" || c.plan.Base != "" {
			c.ran = append(c.ran, "diff")
		}
	}
	if c.plan.Base != "" && len(paths) > 0 {
		steps = append(steps, pipeline.Changes{Paths: paths, Resources: c.resources, Supplement: true})
		c.ran = append(c.ran, "diff")
	}
	return steps, nil
}
