package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/source"
)

func (a *app) fetchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fetch [ENTRY]",
		Short: "Download what a platform or a chart refers to, so that it can be checked",
		Long: `Download what a platform or a chart refers to: charts, git and OCI sources, remote bases and values schemas.

` + entryHelp + ` With none, it is all that
` + config.FileName + ` names. This is the only command that uses the network. It takes its credentials from Helm and git:
see helm repo add and helm registry login.`,
		Example: `  crdgate fetch clusters/production
  crdgate fetch clusters/production --charts .cache/charts
  crdgate fetch --base origin/main`,
		Args: func(command *cobra.Command, arguments []string) error {
			if len(arguments) == 0 {
				return nil
			}
			return needEntry(command, arguments)
		},
	}
	given := addEntryFlags(command)
	addUpgradeFlag(command, given)
	c := &checking{app: a}
	c.addServerFlags(command).addFluxFlag(command).addArgoFlag(command).addRepoFlag(command)
	flags := command.Flags()
	flags.StringVar(&c.configFile, "config", "", "read this file, not the nearest "+config.FileName)
	base := flags.String("base", "", "also fetch for this git revision, so that the upgrade from it can be checked")
	command.RunE = func(_ *cobra.Command, entries []string) (err error) {
		if err := c.prepare(flags); err != nil {
			return err
		}
		c.plan.AllowEmpty = true
		c.plan.Base = *base
		switch {
		case len(entries) > 0:
			c.plan.Steps = c.platformSteps(source.Finder{}, c.namedPlatform(*given, entries[0]))
		case len(c.config.Platforms)+len(c.config.Charts) == 0:
			return usageError(command, errors.New("name one entry, or list platforms or charts in "+config.FileName))
		default:
			c.compareWith(cmp.Or(*base, c.config.Diff.Base), flags)
			if c.plan.Steps, err = c.configuredSteps(); err != nil {
				return err
			}
		}
		count := 0
		err = pipeline.Fetch(command.Context(), c.plan, func(item remote.Item) {
			count++
			fmt.Fprintln(a.stdout, report.Printable(a.secrets.Hide("fetched "+item.String())))
		})
		fmt.Fprintln(a.stdout, "fetched "+report.Count(count, "item"))
		return err
	}
	return command
}
