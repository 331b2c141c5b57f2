package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/source/revision"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/internal/survey"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a .crdgate.yaml for what the working folder holds",
		Long: `Write a .crdgate.yaml for what the working folder holds: CRDs with their Go packages, charts with their ci/ values,
Flux cluster folders and Argo CD roots. It never overwrites a file.`,
		Example: "  crdgate init",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			for _, name := range []string{config.FileName, ".crdgate.yml"} {
				if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
					return fmt.Errorf("%s is there already, and stays as it is; to start again, delete it first", name)
				}
			}
			found, err := survey.Take(command.Context())
			if err != nil {
				return err
			}
			if found.IsEmpty() {
				return errors.New("found no CRD, chart, Flux cluster folder or Argo CD root here; run this at the top of your repository")
			}
			if err := writeNew(config.FileName, found.Configuration()); err != nil {
				return fmt.Errorf("cannot write %s: %w", config.FileName, err)
			}
			lines := append(choicesOf(found), nextSteps(found, revision.MainBranch(command.Context()))...)
			for _, line := range lines {
				fmt.Fprintln(a.stdout, report.Printable(line))
			}
			return nil
		},
	}
}

func writeNew(path, text string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return cmp.Or(err, file.Close())
}

func choicesOf(found survey.Survey) []string {
	lines := []string{"wrote " + config.FileName + ", which names:"}
	for _, path := range found.Paths {
		lines = append(lines, "  the CRDs in "+path)
	}
	for _, pattern := range found.GoTypes {
		lines = append(lines, "  their Go types in "+pattern)
	}
	for _, entry := range found.Charts {
		line := fmt.Sprintf("  %s in %s", report.Count(entry.Count, "chart"), entry.Path)
		if len(entry.Presets) > 0 {
			line += ", with each values file in ci/"
		}
		lines = append(lines, line)
	}
	for _, platform := range found.Platforms {
		lines = append(lines, fmt.Sprintf("  %s, an entry of %s", platform.Entry, platform.Deployer))
	}
	for _, text := range found.LeftOut {
		lines = append(lines, "left out: "+text)
	}
	return lines
}

func nextSteps(found survey.Survey, branch string) []string {
	const mostListed = 3
	lines := []string{"", "next, run:"}
	var unbuilt []string
	for _, entry := range found.Charts {
		unbuilt = append(unbuilt, entry.Unbuilt...)
	}
	for _, chart := range unbuilt[:min(len(unbuilt), mostListed)] {
		lines = append(lines, "  helm dependency build "+suggest.Argument(chart))
	}
	if len(unbuilt) > mostListed {
		lines = append(lines, fmt.Sprintf("  # and so for %d more, which the check names", len(unbuilt)-mostListed))
	}
	if len(found.Platforms) > 0 {
		lines = append(lines, "  crdgate fetch")
	}
	lines = append(lines, "  crdgate check", "", "and add this job to a GitHub workflow that runs on pull requests:")
	job := `  crdgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}`
	if len(found.GoTypes) > 0 {
		job += "\n      - uses: actions/setup-go@v5\n        with: {go-version-file: go.mod}"
	}
	if len(unbuilt) > 0 {
		job += "\n      # Run helm dependency build here."
	}
	job += "\n      - uses: YOUR-ORG/crdgate@TAG\n        with:\n          args: plan --base origin/" + branch
	if len(found.Platforms) > 0 {
		job += "\n          fetch: --base origin/" + branch
	}
	return append(lines, strings.Split(job, "\n")...)
}
