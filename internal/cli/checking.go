package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/check"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/input"
	"github.com/cozystack/crdgate/internal/kube"
	"github.com/cozystack/crdgate/internal/report"
)

// checking is what all commands that report findings share.
type checking struct {
	*app
	output, kubeVersion string
	sources             []string
	strict, allowEmpty  bool

	options check.Options
	finder  input.Finder
	// nothing says what was looked for, in case none is found.
	nothing string
}

// checkingCommand adds the shared flags to a command, and reports what run returns.
func (a *app) checkingCommand(command *cobra.Command, run func(c *checking, arguments []string) (finding.Result, error)) *checking {
	c := &checking{app: a, nothing: "no CRD"}
	flags := command.Flags()
	flags.StringVarP(&c.output, "output", "o", "text", "report format: "+strings.Join(report.FormatNames(), ", "))
	flags.BoolVar(&c.strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&c.allowEmpty, "allow-empty", false, "pass even if there is nothing to check")
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		format, err := report.FormatNamed(c.output)
		if err != nil {
			return err
		}
		if err := c.prepare(); err != nil {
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
func (c *checking) addServerFlags(command *cobra.Command) {
	command.Flags().StringVar(&c.kubeVersion, "kube-version", "", fmt.Sprintf("Kubernetes release to judge as, %s to %s (default %[2]s)", kube.Oldest, kube.Newest))
	command.Flags().StringSliceVar(&c.sources, "sources", nil, "the only option sources that annotations may name")
}

func (c *checking) prepare() (err error) {
	c.finder = input.Finder{Stdin: c.stdin}
	c.options.Sources = c.sources
	c.options.Version, err = kube.ParseVersion(c.kubeVersion)
	return err
}

// find returns the sources under the paths, and a result that holds the unreadable ones.
func (c *checking) find(paths []string) ([]input.Source, finding.Result) {
	var result finding.Result
	sources, errs := c.finder.Find(paths)
	for _, err := range errs {
		result.Fail(err)
	}
	return sources, result
}

func (c *checking) finish(format report.Format, result finding.Result) error {
	empty := result.CRDs+result.Charts+result.Objects+len(result.Findings)+len(result.Failures) == 0
	result = report.Sorted(result)
	r := report.Report{Result: result, Strict: c.strict, Colour: isTerminal(c.stdout) && os.Getenv("NO_COLOR") == ""}
	if empty && !c.allowEmpty {
		r.Failures = []string{"found " + c.nothing + " to check; pass --allow-empty if that is expected"}
	}
	if err := format(c.stdout, r); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	if r.Count(finding.Error) > 0 || c.strict && len(r.Findings) > 0 {
		c.status = statusFailed
	}
	var failures []error
	for _, failure := range r.Failures {
		failures = append(failures, errors.New(failure))
	}
	return errors.Join(failures...)
}

func needPaths(command *cobra.Command, arguments []string) error {
	if len(arguments) == 0 {
		return usageError(command, errors.New("name a file or folder, or - for standard input"))
	}
	return nil
}
