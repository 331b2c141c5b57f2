package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/ready"
	"github.com/cozystack/crdgate/internal/source"
)

func (a *app) readyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ready PATH...",
		Short: "Fail unless every object that kubectl printed is ready, as Flux judges that",
		Example: `  kubectl get helmreleases -A -o json | crdgate ready -
  kubectl get crd -o json | crdgate ready -`,
		Args: needPaths,
	}
	a.checkingCommand(command, func(_ context.Context, c *checking, paths []string) (finding.Result, error) {
		c.nothing = "no object"
		files, errs := source.Finder{Stdin: a.stdin}.Find(paths)
		result := ready.CheckFiles(files, c.plan.AllowEmpty)
		result.Fail(errs...)
		return result, nil
	})
	return command
}
