package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/input"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "Run all that .crdgate.yaml names, or validate the current folder",
		Long: `Run all that .crdgate.yaml names: validate its paths, check its charts, and compare with its diff.base.

The file is looked for from the working folder up to the repository's root. With none, the current folder is validated.`,
		Example: `  crdgate check
  crdgate check --base origin/main -o github`,
		Args: cobra.NoArgs,
	}
	base := command.Flags().String("base", "", "also compare the paths with this git revision")
	a.checkingCommand(command, func(c *checking, _ []string) (finding.Result, error) {
		return c.checkAll(cmp.Or(*base, c.config.Diff.Base)), nil
	}).addServerFlags(command).addResourcesFlag(command).addAlphaFlag(command)
	return command
}

func (c *checking) checkAll(base string) finding.Result {
	c.nothing, c.ran = "no CRD or chart", []string{"validate"}
	targets := c.config.Targets()
	result := c.validate(targets)
	if base != "" {
		compared := slices.Clone(targets)
		for _, entry := range c.config.Charts {
			compared = append(compared, entry.Path)
		}
		changes, err := c.diffWithBase(base, compared)
		if err != nil {
			result.Fail(err)
		}
		// What validate has reported at a place, diff would say again in other words.
		result.Report(slices.DeleteFunc(changes.Findings, func(f finding.Finding) bool { return slices.ContainsFunc(result.Findings, f.SamePlace) })...)
		result.Failures, c.ran = append(result.Failures, changes.Failures...), append(c.ran, "diff")
	}
	for _, entry := range c.config.Charts {
		charts, err := c.checkCharts(chartRequest{Chart: entry}, []string{entry.Path})
		if err != nil {
			result.Fail(err)
		} else if charts.Charts+len(charts.Skipped)+len(charts.Failures) == 0 {
			result.Failures = append(result.Failures, "found no chart in "+entry.Path)
		}
		result.Add(charts)
		c.ran = append(c.ran, "chart")
		if entry.UpgradeFrom != "" {
			c.ran = append(c.ran, "diff")
		}
		// The templates that validate passed over have now been checked.
		result.Skipped = slices.DeleteFunc(result.Skipped, func(skip finding.Skip) bool {
			return strings.HasPrefix(skip.Command, "crdgate chart ") && input.Within(skip.File, entry.Path)
		})
	}
	return result
}
