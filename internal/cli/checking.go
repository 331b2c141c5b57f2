package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/buildinfo"
	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes/mapkeys"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/report/words"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/resolver"
)

// checking is what all commands that report findings share.
type checking struct {
	app                *app
	output, configFile string
	strict, resources  bool

	// failUnchecked says which gaps fail the run, and repos are as --repo gives them.
	failUnchecked string
	repos         []string
	fluxVersion   string
	argoVersion   string
	// verbose turns off the grouping of findings and notes.
	verbose bool

	config *config.Config
	// plan has what the flags and the configuration say. The command adds the steps.
	plan pipeline.Plan
	// goTypes are the patterns of the Go packages that CRDs are generated from.
	goTypes []string
	// sources and sourcesFrom together give the plan's.
	sources     []string
	sourcesFrom string
	// nothing says what was looked for, in case none is found.
	nothing string
	// ran names the commands of a full run, after which unused ignores are reported.
	ran []string
}

// checker does the work of one command.
type checker func(ctx context.Context, c *checking, arguments []string) (finding.Result, error)

// checkingCommand adds the shared flags to a command, and reports what check returns.
func (a *app) checkingCommand(command *cobra.Command, check checker) *checking {
	c := &checking{app: a, nothing: "no CRD"}
	flags := command.Flags()
	flags.StringVarP(&c.output, "output", "o", "text", "report format: "+strings.Join(report.FormatNames(), ", "))
	flags.StringVar(&c.configFile, "config", "", "read this file, not the nearest "+config.FileName)
	flags.BoolVar(&c.strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&c.plan.AllowEmpty, "allow-empty", false, "pass even if there is nothing to check")
	flags.BoolVar(&c.verbose, "verbose", false, "list every finding and note, not one entry for each cause")
	flags.StringVar(&c.failUnchecked, "fail-unchecked", config.FailUnits, "what fails if it cannot be checked: none, units or all")
	flags.Lookup("fail-unchecked").NoOptDefVal = config.FailAll
	offer(command, "fail-unchecked", config.FailNone, config.FailUnits, config.FailAll)
	offer(command, "output", report.FormatNames()...)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		format, err := report.FormatNamed(c.output)
		if err != nil {
			return err
		}
		if err := c.prepare(flags); err != nil {
			return err
		}
		result, err := check(command.Context(), c, arguments)
		if err != nil {
			return err
		}
		return c.finish(format, result)
	}
	return c
}

// addServerFlags adds the flags of the commands that ask the server's code.
func (c *checking) addServerFlags(command *cobra.Command) *checking {
	flags := command.Flags()
	usage := fmt.Sprintf("Kubernetes release to judge as, or a range within %s..%s (default %[2]s)", kube.Oldest, kube.Newest)
	flags.StringVar(&c.plan.KubeVersion, "kube-version", "", usage)
	flags.StringSliceVar(&c.sources, "sources", nil, "the only sources that dropdowns may name")
	flags.StringVar(&c.sourcesFrom, "sources-from", "", "take those from the keys of a Go map, given as FILE.go:NAME")
	flags.StringArrayVar(&c.plan.With, "with", nil, "CRDs, objects or charts that the cluster has, among others; repeatable")
	var versions []string
	for version := kube.Oldest; version <= kube.Newest; version++ {
		versions = append(versions, version.String())
	}
	offer(command, "kube-version", versions...)
	return c
}

func (c *checking) addFluxFlag(command *cobra.Command) *checking {
	usage := fmt.Sprintf("Flux release to judge as, within 2.%d..2.%d (default: the tree's own, or else the newest)",
		profile.OldestFlux, profile.NewestFlux)
	command.Flags().StringVar(&c.fluxVersion, "flux-version", "", usage)
	return c
}

func (c *checking) addArgoFlag(command *cobra.Command) *checking {
	usage := fmt.Sprintf("Argo CD release to judge as, within 3.0..3.%d (default: the tree's own, or else the newest)",
		profile.NewestArgo)
	command.Flags().StringVar(&c.argoVersion, "argo-version", "", usage)
	return c
}

func (c *checking) addResourcesFlag(command *cobra.Command) *checking {
	command.Flags().BoolVar(&c.resources, "resources", false, "also check built-in objects, and custom ones whose CRDs are known")
	return c
}

func (c *checking) addGoTypesFlag(command *cobra.Command) *checking {
	const usage = "Go packages that the CRDs are generated from, to check them too; repeatable"
	command.Flags().StringArrayVar(&c.goTypes, "go-types", nil, usage)
	return c
}

func (c *checking) addRepoFlag(command *cobra.Command) *checking {
	command.Flags().StringArrayVar(&c.repos, "repo", nil, "URL=DIR: the folder that stands for a git or OCI source; repeatable")
	return c
}

// readRepos adds those of the flags to those of the configuration.
func (c *checking) readRepos() error {
	c.plan.Repos = map[string]string{}
	maps.Copy(c.plan.Repos, c.config.Repos)
	for _, given := range c.repos {
		url, folder, _ := strings.Cut(given, "=")
		if url == "" || folder == "" {
			return errors.New("--repo takes URL=DIR")
		}
		maps.DeleteFunc(c.plan.Repos, func(other, _ string) bool { return resolver.Address(other) == resolver.Address(url) })
		c.plan.Repos[url] = folder
	}
	return nil
}

func (c *checking) addExploreFlag(command *cobra.Command) *checking {
	command.Flags().BoolVar(&c.plan.Explore, "explore", false, "also look for values under which a chart stops installing")
	return c
}

func (c *checking) addAlphaFlag(command *cobra.Command) {
	const usage = "report breaking changes to alpha versions as warnings"
	command.Flags().BoolVar(&c.plan.Options.AllowAlpha, "allow-alpha", false, usage)
}

func (c *checking) prepare(flags *pflag.FlagSet) (err error) {
	if c.config, err = loadConfig(c.configFile); err != nil {
		return err
	}
	if err := c.readCluster(flags); err != nil {
		return err
	}
	if err := c.readSources(flags, source.Finder{}); err != nil {
		return err
	}
	unlessGiven(flags, "with", &c.plan.With, c.config.With)
	unlessGiven(flags, "strict", &c.strict, c.config.Strict)
	unlessGiven(flags, "resources", &c.resources, c.config.Resources)
	unlessGiven(flags, "allow-alpha", &c.plan.Options.AllowAlpha, c.config.Diff.AllowAlpha)
	if flags.Lookup("go-types") != nil {
		unlessGiven(flags, "go-types", &c.goTypes, c.config.GoTypes)
	}
	if flags.Lookup("explore") != nil {
		unlessGiven(flags, "explore", &c.plan.Explore, c.config.Explore)
	}
	c.plan.Stdin = c.app.stdin
	c.plan.Options.Secrets = c.app.secrets
	c.plan.Excludes = c.config.Excludes
	c.plan.ExcludedBy = config.FileName
	if isTerminal(c.app.stderr) {
		c.plan.Progress = c.showProgress
	}
	return nil
}

// readCluster gives the plan what the flags or the configuration say of the cluster, and of what cannot be checked.
func (c *checking) readCluster(flags *pflag.FlagSet) (err error) {
	unlessGiven(flags, "kube-version", &c.plan.KubeVersion, c.config.KubeVersion)
	unlessGiven(flags, "fail-unchecked", &c.failUnchecked, c.config.FailUnchecked)
	c.plan.Options.ReportsUnchecked = c.failUnchecked == config.FailAll
	c.plan.Options.NodePorts = c.config.NodePorts()
	c.plan.Options.APIs = c.config.APIs
	unlessGiven(flags, "flux-version", &c.fluxVersion, c.config.FluxVersion)
	if c.plan.FluxVersion, err = profile.ParseFlux(c.fluxVersion); err != nil {
		return err
	}
	unlessGiven(flags, "argo-version", &c.argoVersion, c.config.ArgoVersion)
	if c.plan.ArgoVersion, err = profile.ParseArgo(c.argoVersion); err != nil {
		return err
	}
	c.plan.Releases, err = kube.ParseRange(c.plan.KubeVersion)
	return errors.Join(err, config.CheckFailUnchecked(c.failUnchecked), c.readRepos())
}

// readSources gives the plan those that the flags or the configuration name, as a tree has them.
func (c *checking) readSources(flags *pflag.FlagSet, tree source.Tree) (err error) {
	if flags.Lookup("sources") == nil {
		return nil
	}
	unlessGiven(flags, "sources", &c.sources, c.config.Sources)
	unlessGiven(flags, "sources-from", &c.sourcesFrom, c.config.SourcesFrom)
	c.plan.SourcesFile, _, _ = mapkeys.Split(c.sourcesFrom)
	c.plan.Options.Sources, err = config.AllSources(c.sources, c.sourcesFrom, tree)
	return err
}

// withGoTypes adds the step that checks the Go behind the CRDs at some paths, if any is named.
func (c *checking) withGoTypes(paths []string, steps ...pipeline.Step) []pipeline.Step {
	if len(c.goTypes) == 0 {
		return steps
	}
	return append(steps, &pipeline.GoTypes{Patterns: c.goTypes, Paths: paths})
}

// loadConfig reads the named file or, for "", the nearest.
func loadConfig(path string) (*config.Config, error) {
	if path == "" {
		return config.Find()
	}
	return config.Load(path)
}

func unlessGiven[T any](flags *pflag.FlagSet, name string, setting *T, configured T) {
	if !flags.Changed(name) {
		*setting = configured
	}
}

func (c *checking) showProgress(done, total int) {
	const clearLine = "\r\x1b[K"
	if done == total {
		fmt.Fprintf(c.app.stderr, "%s", clearLine)
		return
	}
	fmt.Fprintf(c.app.stderr, clearLine+"checked %d of %d", done, total)
}

func (c *checking) run(ctx context.Context, steps ...pipeline.Step) (finding.Result, error) {
	c.plan.Steps = steps
	c.plan.Judge = c.judge
	result, err := pipeline.Run(ctx, c.plan)
	var versions []kube.Version
	for _, release := range c.plan.Releases {
		versions = append(versions, release.Version)
	}
	result.KubeVersion = kube.Describe(versions)
	return result, err
}

// judge gives the findings their severities, and takes out those that are ignored.
func (c *checking) judge(result finding.Result) finding.Result {
	result.Findings = slices.Clone(result.Findings)
	for i, found := range result.Findings {
		if found.Consequence == finding.NotKnown && c.failUnchecked == config.FailNone {
			result.Findings[i] = found.AsWarning()
		}
	}
	return c.config.Apply(result, c.ran)
}

func (c *checking) finish(format report.Format, result finding.Result) error {
	checked := result.CRDs + result.Applications + result.Resources + result.Charts + result.Objects + result.Unchanged + result.Old
	checked += result.Ignored
	if checked+len(result.Findings)+len(result.Failures) == 0 && !c.plan.AllowEmpty {
		result.Failures = []string{"found " + c.nothing + " to check; pass --allow-empty if that is expected"}
	}
	if !c.plan.OnlyNew {
		result = c.judge(result)
	}
	result.Findings = finding.WithoutExplained(result.Findings)
	result = result.Sorted()
	result = words.Result(result)
	c.app.secrets.HideIn(&result)
	hideOutsideFiles(&result)
	if result.Count(finding.Error) > 0 || c.strict && len(result.Findings) > 0 {
		c.app.status = statusFailed
	}
	var failures []error
	for _, failure := range result.Failures {
		failures = append(failures, errors.New(failure))
	}
	r := report.Report{
		Result:    result,
		Strict:    c.strict,
		Verbose:   c.verbose,
		Version:   buildinfo.Version(),
		Colour:    isTerminal(c.app.stdout) && os.Getenv("NO_COLOR") == "",
		Workspace: os.Getenv("GITHUB_WORKSPACE"),
	}
	if c.plan.Changes != nil {
		r.Plan = c.plan.Changes.Plan()
		r.Plan.Hide(c.app.secrets.ForObjects(), c.app.secrets.ForNames())
	}
	if err := format(c.app.stdout, r); err != nil {
		failures = append(failures, fmt.Errorf("cannot write the report: %w", err))
	}
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" && c.output == "github" {
		failures = append(failures, appendTo(path, report.JobSummary(r)))
	}
	return errors.Join(failures...)
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err == nil {
		_, err = file.WriteString(text)
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write the job summary: %w", err)
	}
	return nil
}

func needPaths(command *cobra.Command, arguments []string) error {
	if len(arguments) == 0 {
		return usageError(command, errors.New("name what to read"))
	}
	return nil
}
