package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/ready"
)

func (a *app) readyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ready PATH...",
		Short: "Fail unless every object is Ready (a CRD: Established) at its current generation",
		Example: `  kubectl get helmreleases -A -o json | crdgate ready -
  kubectl get crd -o json | crdgate ready -`,
		Args: needPaths,
	}
	a.checkingCommand(command, func(c *checking, paths []string) (finding.Result, error) {
		c.nothing = "no object"
		sources, result := c.find(paths)
		for _, input := range sources {
			file, err := input.Read()
			if err != nil {
				result.Fail(err)
				continue
			}
			objects, unreadable := file.Objects()
			for _, err := range unreadable {
				result.Fail(err)
			}
			// An empty file is what a failed kubectl leaves, even if other files are fine.
			if len(sources) > 1 && len(file.Documents()) == 0 && !c.allowEmpty {
				result.Fail(fmt.Errorf("%s is empty", file.Name))
			}
			objects = slices.DeleteFunc(objects, func(object *manifest.Object) bool { return object.Kind() == "" })
			result.Add(finding.Result{Findings: ready.Check(objects), Counts: finding.Counts{Files: 1, Objects: len(objects)}})
		}
		return result, nil
	})
	return command
}
