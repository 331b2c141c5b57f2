package cli

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gitref"
	"github.com/cozystack/crdgate/internal/source"
)

func (a *app) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff {OLD NEW | --base GITREF PATH...}",
		Short: "Find the CRD changes that break existing users, with an object that each one breaks",
		Example: `  crdgate diff --base origin/main config/crd/bases
  crdgate diff old-crds/ new-crds/
  kubectl get crd widgets.example.com -o yaml | crdgate diff - widgets.yaml`,
	}
	base := command.Flags().String("base", "", "read the old side from this git revision")
	a.checkingCommand(command, func(c *checking, paths []string) (finding.Result, error) {
		switch {
		case command.Flags().Changed("base") && len(paths) > 0 && !slices.Contains(paths, "-"):
			return c.diffWithBase(*base, paths)
		case command.Flags().Changed("base") || len(paths) != 2 || paths[0] == "-" && paths[1] == "-":
			return finding.Result{}, usageError(command, errors.New("give OLD and NEW, or --base GITREF and the paths to compare"))
		}
		old, oldErrs := c.finder.Find(paths[:1])
		updated, newErrs := c.finder.Find(paths[1:])
		// With a side unread, everything would look added or removed.
		if err := errors.Join(append(oldErrs, newErrs...)...); err != nil {
			return finding.Result{}, err
		}
		return diff.Compare(diff.Sides{Old: old, New: updated}, diff.Options{Options: c.options, AllowAlpha: c.allowAlpha}), nil
	}).addServerFlags(command).addAlphaFlag(command)
	return command
}

func (c *checking) diffWithBase(revision string, paths []string) (result finding.Result, err error) {
	snapshot, err := gitref.Open(revision, paths[0])
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, snapshot.Close()) }()
	var sides diff.Sides
	if sides.Old, err = snapshot.Sources(paths); err != nil {
		return result, err
	}
	if sides.Elsewhere, err = snapshot.Deleted(); err != nil {
		return result, err
	}
	sides.Old = slices.DeleteFunc(sides.Old, func(input source.File) bool { return c.config.Excludes(input.Name) })
	// A path that only the revision has is a removal, not a mistake.
	present := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist) && snapshot.Has(path)
	})
	var errs []error
	if sides.New, errs = c.finder.Find(present); len(errs) > 0 {
		return result, errors.Join(errs...)
	}
	return diff.Compare(sides, diff.Options{Options: c.options, AllowAlpha: c.allowAlpha}), nil
}
