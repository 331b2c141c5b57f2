package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/atomicfile"
	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/generate/migrate"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/markers/options"
)

func (a *app) migrateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "migrate PATH...",
		Short: "Move x-cozystack-options out of schemas into annotations, in place",
		Long: `Move x-cozystack-options out of schemas into annotations, in place, changing no other byte.

If any key cannot be moved without loss, no file is changed and the exit status is 1.`,
		Example: `  crdgate options migrate --dry-run .
  crdgate options migrate --format source definitions`,
		Args: needPaths,
	}
	formatName := command.Flags().String("format", string(options.FormatFields), "annotation format: fields, source or both")
	dryRun := command.Flags().Bool("dry-run", false, "say what would move, and write nothing")
	configFile := command.Flags().String("config", "", "take exclude from this file, not the nearest "+config.FileName)
	command.RunE = func(command *cobra.Command, paths []string) error {
		format, err := options.ParseFormat(*formatName)
		if err != nil {
			return err
		}
		settings, err := loadConfig(*configFile)
		if err != nil {
			return err
		}
		return a.migrate(command.Context(), a.finderWithout(settings.Excludes), paths, format, *dryRun)
	}
	return command
}

// finderWithout says what it leaves out.
func (a *app) finderWithout(excludes func(path string) bool) source.Finder {
	return source.Finder{Stdin: a.stdin, Exclude: func(path string) bool {
		if !excludes(path) {
			return false
		}
		if info, err := os.Stat(path); err == nil && (info.IsDir() || source.IsManifestName(path)) {
			a.complain(fmt.Errorf("skipped %s (excluded by %s)", path, config.FileName))
		}
		return true
	}}
}

func (a *app) migrate(ctx context.Context, finder source.Finder, paths []string, format options.Format, dryRun bool) error {
	crds, refusals, err := a.readCRDs(ctx, finder, paths, (*manifest.Object).IsCRD)
	if err != nil {
		a.fail(refusals...)
		return err
	}
	var batch atomicfile.Batch
	var out strings.Builder
	moved := 0
	for _, crd := range slices.CompactFunc(crds, func(a, b foundCRD) bool { return a.file == b.file }) {
		input := crd.file
		if !input.OnDisk() {
			return fmt.Errorf("migrate edits files in place, and %s is not one", input.Name)
		}
		data, err := input.Bytes()
		if err != nil {
			return source.Unreadable(input.Name, err)
		}
		edited, moves, err := migrate.File(input.Name, data, format)
		if err != nil {
			refusals = append(refusals, err)
		} else if len(moves) > 0 {
			batch.Edit(input.Name, data, edited)
			moved += len(moves)
			for _, move := range moves {
				line := fmt.Sprintf("%s: %s: %s:%s", input.Name, move.CRD, move.Path, move.Source)
				out.WriteString(report.Printable(line) + "\n")
			}
		}
	}
	if len(refusals) > 0 {
		a.fail(append(refusals, errors.New("no file was changed"))...)
		return nil
	}
	verb := "would move"
	if !dryRun {
		if err := batch.Commit(); err != nil {
			return err
		}
		verb = "moved"
	}
	fmt.Fprintf(&out, "%s %s in %s\n", verb, report.Count(moved, "key"), report.Count(len(batch.Paths()), "file"))
	_, err = io.WriteString(a.stdout, out.String())
	return err
}
