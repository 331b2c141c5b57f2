// Package cli is crdgate's command line: it owns the flags, the streams and the exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cozystack/crdgate/internal/buildinfo"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/sandbox/process"
	"github.com/cozystack/crdgate/internal/scratch"
	"github.com/cozystack/crdgate/internal/secret"
)

// The exit statuses.
const (
	statusPassed      = 0
	statusFailed      = 1
	statusCannotCheck = 2
)

// app is the state of one run.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	status         int
	secrets        *secret.Set
}

// Main runs crdgate with the arguments after the program's name, and returns its exit status.
func Main(arguments []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// Helm logs each symbolic link and each unusual value to the process's standard error.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	// Through a link, the shell's name for the working folder has another parent than the folder itself.
	_ = os.Unsetenv("PWD") // It cannot fail for a valid name.
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, secrets: secret.NewSet()}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, arguments...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := runUntilInterrupted(root); err != nil {
		a.complain(err)
		return statusCannotCheck
	}
	return a.status
}

// runUntilInterrupted leaves no child and no temporary file, however the command ends.
func runUntilInterrupted(root *cobra.Command) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		// Some work cannot be stopped, such as a read of standard input.
		const patience = time.Second
		select {
		case <-done: //nolint:errcheck // The signal is the cause.
		case <-time.After(patience):
		}
		err = context.Cause(ctx)
	}
	process.Close()
	return errors.Join(err, scratch.RemoveAll())
}

func (a *app) rootCommand() *cobra.Command {
	root := group("crdgate", "Check that a cluster will take your CRDs and store what you wrote", `  crdgate validate .
  crdgate diff --base origin/main config/crd/bases
  crdgate chart charts/app
  crdgate platform clusters/production
  crdgate init && crdgate check
  crdgate plan --base origin/main`)
	root.Long = root.Short + `.

Exit status: 0 no errors; 1 errors (with --strict, warnings too); 2 could not check.`
	root.SilenceUsage, root.SilenceErrors = true, true
	root.SetFlagErrorFunc(usageError)
	root.Version = buildinfo.Version()
	root.SetVersionTemplate(versionText())
	root.AddCommand(
		a.initCommand(), a.checkCommand(), a.planCommand(), a.renderCommand(),
		a.validateCommand(), a.chartCommand(), a.platformCommand(), a.fetchCommand(),
		a.diffCommand(), a.readyCommand(),
		a.optionsCommand(), a.rulesCommand(), a.versionCommand(), a.completionCommand(root),
	)
	return root
}

// group returns a command that only holds others. Run alone it fails, as a gate that did nothing must.
func group(use, short, example string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: example, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2,
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) == 0 {
				command.PrintErrln(command.UsageString())
				return errors.New("name a command")
			}
			err := fmt.Errorf("unknown command %q", arguments[0])
			if near := command.SuggestionsFor(arguments[0]); len(near) > 0 {
				err = fmt.Errorf("%w; did you mean %q?", err, near[0])
			}
			return usageError(command, err)
		},
	}
}

func usageError(command *cobra.Command, err error) error {
	return fmt.Errorf("%w (see %s --help)", err, command.CommandPath())
}

// complain prints each of several joined errors on a line of its own.
func (a *app) complain(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			a.complain(each)
		}
		return
	}
	fmt.Fprintln(a.stderr, "crdgate: "+report.Printable(a.secrets.Hide(strings.TrimSpace(err.Error()))))
}

func isTerminal(stream io.Writer) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
