package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gitref"
	"github.com/cozystack/crdgate/internal/source"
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
			if len(arguments) > 0 {
				return usageError(command, errors.New("check takes no paths; list them in "+config.FileName+", or run crdgate validate PATH"))
			}
			return nil
		},
	}
	base := command.Flags().String("base", "", "also compare the paths with this git revision, and upgrade the charts from it")
	a.checkingCommand(command, func(c *checking, _ []string) (finding.Result, error) {
		if command.Flags().Changed("base") && *base == "" {
			return finding.Result{}, usageError(command, errors.New("--base is empty; name a git revision"))
		}
		return c.checkAll(cmp.Or(*base, c.config.Diff.Base)), nil
	}).addServerFlags(command).addResourcesFlag(command).addAlphaFlag(command)
	return command
}

func (c *checking) checkAll(base string) finding.Result {
	c.nothing, c.ran = "no CRD or chart", []string{"validate"}
	targets := c.config.Targets()
	result := c.validate(targets)
	for _, entry := range c.config.Charts {
		charts, err := c.checkEntry(entry, base)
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
			return strings.HasPrefix(skip.Command, "crdgate chart ") && source.Within(skip.File, entry.Path)
		})
	}
	if base != "" {
		c.addChanges(&result, base, targets)
	}
	return result
}

// checkEntry upgrades from the base revision's chart, unless the entry names another to upgrade from.
func (c *checking) checkEntry(entry config.Chart, base string) (result finding.Result, err error) {
	request := chartRequest{Chart: entry}
	if base == "" || entry.UpgradeFrom != "" {
		return c.checkCharts(request, []string{entry.Path})
	}
	if filepath.Base(entry.Path) == "Chart.yaml" {
		request.Path = filepath.Dir(entry.Path)
	}
	snapshot, err := gitref.Open(base, request.Path)
	if err != nil {
		// The comparison of the files reports that.
		return c.checkCharts(request, []string{request.Path})
	}
	defer func() { err = errors.Join(err, snapshot.Close()) }()
	if request.baseCopy, err = snapshot.Tree(request.Path); err != nil {
		return result, err
	}
	result, err = c.checkCharts(request, []string{request.Path})
	for i := range result.Findings {
		f := &result.Findings[i]
		if name, isOld := snapshot.Original(f.File); isOld {
			f.File, f.Revision = name, base
		}
		f.Message, f.Hint = snapshot.Reword(f.Message), snapshot.Reword(f.Hint)
	}
	for i, note := range result.Notes {
		result.Notes[i].Message = snapshot.Reword(note.Message)
	}
	return result, err
}

// addChanges compares the plain files of the paths and charts, and adds what has not been said in other words.
func (c *checking) addChanges(result *finding.Result, base string, paths []string) {
	for _, entry := range c.config.Charts {
		paths = append(slices.Clip(paths), entry.Path)
	}
	changes, err := c.diffWithBase(base, paths)
	if err != nil {
		result.Fail(err)
	}
	result.Report(slices.DeleteFunc(changes.Findings, func(f finding.Finding) bool {
		return slices.ContainsFunc(result.Findings, func(known finding.Finding) bool {
			return f.SameKey(known) || known.Rule == "crd-deleted" && f.Rule == "crd-removed" && f.Object == known.Object
		})
	})...)
	result.Failures, c.ran = append(result.Failures, changes.Failures...), append(c.ran, "diff")
}
