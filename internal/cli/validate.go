package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
)

func (a *app) validateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate PATH...",
		Short: "Check that the API server takes each CRD and stores what was written",
		Long: `Check that the API server takes each CRD and stores what was written.

A PATH is a YAML or JSON file, a folder to search, or - for standard input.`,
		Example: `  crdgate validate .
  crdgate validate --kube-version 1.31 --resources config/crd/bases config/samples
  kubectl kustomize config/crd | crdgate validate -`,
		Args: needPaths,
	}
	a.checkingCommand(command, func(ctx context.Context, c *checking, paths []string) (finding.Result, error) {
		return c.run(ctx, c.withGoTypes(paths, pipeline.Files{Paths: paths, Resources: c.resources})...)
	}).addServerFlags(command).addGoTypesFlag(command).addResourcesFlag(command)
	return command
}
