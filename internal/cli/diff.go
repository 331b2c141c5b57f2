package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
)

func (a *app) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff {OLD NEW | --base GITREF PATH...}",
		Short: "Find the CRD changes that break existing users, with an object that each one breaks",
		Example: `  crdgate diff --base origin/main config/crd/bases
  crdgate diff old-crds/ new-crds/
  kubectl get crd widgets.example.com -o yaml | crdgate diff - widgets.yaml`,
	}
	base := command.Flags().String("base", "", "read the old side from where the branch left this git revision")
	a.checkingCommand(command, func(ctx context.Context, c *checking, paths []string) (finding.Result, error) {
		hasBase := command.Flags().Changed("base")
		switch {
		case hasBase && len(paths) > 0 && !slices.Contains(paths, "-"):
			c.plan.Base = *base
			return c.run(ctx, c.withGoTypes(paths, pipeline.Changes{Paths: paths, Resources: c.resources})...)
		case hasBase || len(paths) != 2 || paths[0] == "" || paths[0] == "-" && paths[1] == "-":
			return finding.Result{}, usageError(command, errors.New("give OLD and NEW, or --base GITREF and the paths to compare"))
		}
		return c.run(ctx, c.withGoTypes(paths[1:], pipeline.Changes{Old: paths[0], Paths: paths[1:], Resources: c.resources})...)
	}).addServerFlags(command).addGoTypesFlag(command).addResourcesFlag(command).addAlphaFlag(command)
	return command
}
