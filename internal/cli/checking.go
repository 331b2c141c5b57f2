package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/buildinfo"
	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// checking is what all commands that report findings share.
type checking struct {
	*app
	output, configFile, kubeVersion           string
	sources                                   []string
	strict, allowEmpty, resources, allowAlpha bool

	config   *config.Config
	options  rules.Options
	finder   source.Finder
	excluded []finding.Skip
	// nothing says what was looked for, in case none is found.
	nothing string
	// ran names the commands of a full run, after which unused ignores are reported.
	ran []string
}

// checkingCommand adds the shared flags to a command, and reports what run returns.
func (a *app) checkingCommand(command *cobra.Command, run func(c *checking, arguments []string) (finding.Result, error)) *checking {
	c := &checking{app: a, nothing: "no CRD"}
	flags := command.Flags()
	flags.StringVarP(&c.output, "output", "o", "text", "report format: "+strings.Join(report.FormatNames(), ", "))
	flags.StringVar(&c.configFile, "config", "", "read this file, not the nearest "+config.FileName)
	flags.BoolVar(&c.strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&c.allowEmpty, "allow-empty", false, "pass even if there is nothing to check")
	offer(command, "output", report.FormatNames()...)
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		format, err := report.FormatNamed(c.output)
		if err != nil {
			return err
		}
		if err := c.prepare(flags); err != nil {
			return err
		}
		result, err := run(c, arguments)
		if err != nil {
			return err
		}
		return c.finish(format, result)
	}
	return c
}

// addServerFlags adds the flags of the commands that ask the server's code.
func (c *checking) addServerFlags(command *cobra.Command) *checking {
	command.Flags().StringVar(&c.kubeVersion, "kube-version", "", fmt.Sprintf("Kubernetes release to judge as, %s to %s (default %[2]s)", kube.Oldest, kube.Newest))
	command.Flags().StringSliceVar(&c.sources, "sources", nil, "the only option sources that annotations may name")
	var versions []string
	for version := kube.Oldest; version <= kube.Newest; version++ {
		versions = append(versions, version.String())
	}
	offer(command, "kube-version", versions...)
	return c
}

func (c *checking) addResourcesFlag(command *cobra.Command) *checking {
	command.Flags().BoolVar(&c.resources, "resources", false, "also check the custom resources whose CRDs are among the inputs")
	return c
}

func (c *checking) addAlphaFlag(command *cobra.Command) {
	command.Flags().BoolVar(&c.allowAlpha, "allow-alpha", false, "report breaking changes to alpha versions as warnings")
}

func (c *checking) prepare(flags *pflag.FlagSet) (err error) {
	if c.configFile != "" {
		c.config, err = config.Load(c.configFile)
	} else {
		c.config, err = config.Find()
	}
	if err != nil {
		return err
	}
	unlessGiven(flags, "kube-version", &c.kubeVersion, c.config.KubeVersion)
	unlessGiven(flags, "sources", &c.sources, c.config.Sources)
	unlessGiven(flags, "strict", &c.strict, c.config.Strict)
	unlessGiven(flags, "resources", &c.resources, c.config.Resources)
	unlessGiven(flags, "allow-alpha", &c.allowAlpha, c.config.Diff.AllowAlpha)
	c.finder = source.Finder{Stdin: c.stdin, Exclude: c.exclude}
	c.options.Sources = c.sources
	c.options.Version, err = kube.ParseVersion(c.kubeVersion)
	return err
}

func unlessGiven[T any](flags *pflag.FlagSet, name string, setting *T, configured T) {
	if !flags.Changed(name) {
		*setting = configured
	}
}

func (c *checking) exclude(path string) bool {
	if !c.config.Excludes(path) {
		return false
	}
	if info, err := os.Stat(path); err == nil && (info.IsDir() || source.IsManifestName(path) || strings.HasSuffix(path, ".tgz")) {
		c.excluded = append(c.excluded, finding.Skip{File: path, Reason: "excluded by " + config.FileName})
	}
	return true
}

// find returns the sources under the paths, and a result that holds the unreadable ones.
func (c *checking) find(paths []string) ([]source.File, finding.Result) {
	var result finding.Result
	sources, errs := c.finder.Find(paths)
	for _, err := range errs {
		result.Fail(err)
	}
	return sources, result
}

func (c *checking) finish(format report.Format, result finding.Result) error {
	if result.CRDs+result.Charts+result.Objects+len(result.Findings)+len(result.Failures) == 0 && !c.allowEmpty {
		result.Failures = []string{"found " + c.nothing + " to check; pass --allow-empty if that is expected"}
	}
	result.Skipped = append(result.Skipped, c.excluded...)
	r := report.Report{
		Result: report.Sorted(c.config.Apply(result, c.ran)), Strict: c.strict, Version: buildinfo.Version(),
		Colour: isTerminal(c.stdout) && os.Getenv("NO_COLOR") == "", Workspace: os.Getenv("GITHUB_WORKSPACE"),
	}
	if r.Count(finding.Error) > 0 || c.strict && len(r.Findings) > 0 {
		c.status = statusFailed
	}
	var failures []error
	for _, failure := range r.Failures {
		failures = append(failures, errors.New(failure))
	}
	if err := format(c.stdout, r); err != nil {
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
