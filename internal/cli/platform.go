package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/suggest"
)

const entryHelp = `ENTRY is a Flux cluster folder, a folder or file with Argo CD Applications, a kustomize folder,
or a chart that renders the rest.`

func (a *app) platformCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "platform ENTRY",
		Short: "Check that a whole Flux or Argo CD repository comes up on an empty cluster, and upgrades",
		Long: `Check that a whole Flux or Argo CD repository comes up on an empty cluster, and upgrades.

` + entryHelp + ` No cluster or network is used:
crdgate fetch downloads what is remote.`,
		Example: `  crdgate platform clusters/production
  crdgate platform bootstrap/root-application.yaml
  crdgate platform clusters/production --upgrade-from ../released
  crdgate platform clusters/production -o mermaid`,
		Args: needEntry,
	}
	given := addEntryFlags(command)
	addUpgradeFlag(command, given)
	a.checkingCommand(command, func(ctx context.Context, c *checking, entries []string) (finding.Result, error) {
		c.nothing = "no object"
		return c.run(ctx, c.platformSteps(source.Finder{}, c.namedPlatform(*given, entries[0]))...)
	}).addServerFlags(command).addFluxFlag(command).addArgoFlag(command).addRepoFlag(command).
		addExploreFlag(command).addAlphaFlag(command)
	return command
}

func needEntry(command *cobra.Command, arguments []string) error {
	if len(arguments) != 1 {
		return usageError(command, errors.New("name one entry"))
	}
	return nil
}

func addUpgradeFlag(command *cobra.Command, given *config.Platform) {
	command.Flags().StringVar(&given.UpgradeFrom, "upgrade-from", "", "an old copy of the root, to upgrade from")
}

func addEntryFlags(command *cobra.Command) *config.Platform {
	var given config.Platform
	flags := command.Flags()
	flags.StringVar(&given.Root, "root", "", "where the entry's source starts (default: the root of its repository)")
	flags.StringVar(&given.Charts, "charts", "", "the folder of what has been fetched (default: in the user's cache)")
	flags.StringSliceVarP(&given.Values, "values", "f", nil, "values file for an entry that is a chart; repeatable")
	flags.StringArrayVar(&given.Set, "set", nil, "set its values, as key=value")
	flags.StringArrayVar(&given.SetString, "set-string", nil, "set its string values, as key=value")
	flags.StringArrayVar(&given.SetJSON, "set-json", nil, "set its values, as key=JSON or as a JSON object")
	flags.StringVarP(&given.Namespace, "namespace", "n", "", `its release's namespace (default "default")`)
	flags.StringVar(&given.Release, "release", "", `its release's name (default "release-name")`)
	return &given
}

// namedPlatform fills in what the flags leave open from the configuration's entry for the same path.
func (c *checking) namedPlatform(given config.Platform, path string) config.Platform {
	var entry config.Platform
	isEntry := func(entry config.Platform) bool { return entry.HasEntry(path) }
	if index := slices.IndexFunc(c.config.Platforms, isEntry); index >= 0 {
		entry = c.config.Platforms[index]
	}
	entry.Entry = path
	entry.Root = cmp.Or(given.Root, entry.Root)
	entry.UpgradeFrom = cmp.Or(given.UpgradeFrom, entry.UpgradeFrom)
	entry.Charts = cmp.Or(given.Charts, entry.Charts)
	entry.Namespace = cmp.Or(given.Namespace, entry.Namespace)
	entry.Release = cmp.Or(given.Release, entry.Release)
	if given.Values != nil {
		entry.Values = given.Values
		entry.Set = nil
		entry.Presets = nil
	}
	entry.Set = slices.Concat(entry.Set, given.Set)
	entry.SetString = given.SetString
	entry.SetJSON = given.SetJSON
	return entry
}

func valuesOf(entry config.Platform) helm.ValueFlags {
	return helm.ValueFlags{ValueFiles: entry.Values, Values: entry.Set, StringValues: entry.SetString, JSONValues: entry.SetJSON}
}

// platformSteps returns one for each of the entry's presets in a tree, or else just one.
func (c *checking) platformSteps(tree source.Tree, entry config.Platform) (steps []pipeline.Step) {
	for _, preset := range config.FindPresets(tree, entry.Entry, entry.Presets) {
		own := entry
		own.Values = append(slices.Clip(entry.Values), preset)
		step := c.platformStep(own)
		step.Preset = preset
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		steps = append(steps, c.platformStep(entry))
	}
	return steps
}

func (c *checking) platformStep(entry config.Platform) pipeline.Platform {
	step := pipeline.Platform{
		Entry:        entry.Entry,
		Root:         entry.Root,
		UpgradeFrom:  entry.UpgradeFrom,
		Charts:       entry.Charts,
		With:         entry.With,
		Release:      entry.Release,
		Namespace:    entry.Namespace,
		Values:       valuesOf(entry),
		FetchCommand: c.fetchCommandLine(entry),
	}
	for _, provides := range entry.Provides {
		step.Provisions = append(step.Provisions, platform.Provision{Unit: provides.Unit, Matches: func(need deploy.Need) bool {
			if !need.Kind.Empty() {
				return provides.MatchesKind(need.Kind.GroupKind())
			}
			return provides.MatchesObject(need.Object.GroupKind.Kind, need.Object.Namespace, need.Object.Name)
		}})
	}
	return step
}

// fetchCommandLine leaves out --set, whose values may be secret.
func (c *checking) fetchCommandLine(entry config.Platform) string {
	words := []string{"crdgate", "fetch", suggest.Argument(entry.Entry)}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, suggest.Argument(value))
			}
		}
	}
	add("--config", c.configFile)
	add("--root", entry.Root)
	add("--upgrade-from", entry.UpgradeFrom)
	add("--base", c.plan.Base)
	add("--charts", entry.Charts)
	add("--repo", c.repos...)
	add("-n", entry.Namespace)
	add("--release", entry.Release)
	add("-f", entry.Values...)
	add("--with", c.plan.With...)
	return strings.Join(words, " ")
}
