package cli

import (
	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gate"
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
	a.checkingCommand(command, func(c *checking, paths []string) (finding.Result, error) {
		return c.validate(paths), nil
	}).addServerFlags(command).addResourcesFlag(command)
	return command
}

func (c *checking) validate(paths []string) finding.Result {
	sources, result := c.find(paths)
	result.Add(gate.Validate(sources, gate.Options{Options: c.options, Resources: c.resources}))
	return result
}
