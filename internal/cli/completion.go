package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cozystack/crdgate/internal/suggest"
)

// completionCommand replaces cobra's own, which has no examples and passes with an unknown shell.
func (a *app) completionCommand(root *cobra.Command) *cobra.Command {
	scripts := map[string]func(io.Writer) error{
		"bash":       func(w io.Writer) error { return root.GenBashCompletionV2(w, true) },
		"fish":       func(w io.Writer) error { return root.GenFishCompletion(w, true) },
		"powershell": root.GenPowerShellCompletionWithDesc,
		"zsh":        root.GenZshCompletion,
	}
	shells := slices.Sorted(maps.Keys(scripts))
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, fish, powershell or zsh",
		Example: `  source <(crdgate completion bash)
  crdgate completion zsh > "${fpath[1]}/_crdgate"`,
		Args: cobra.ExactArgs(1), ValidArgs: shells,
		RunE: func(_ *cobra.Command, arguments []string) error {
			if write, known := scripts[arguments[0]]; known {
				return write(a.stdout)
			}
			return fmt.Errorf("unknown shell %q; %s", arguments[0], suggest.Choices(arguments[0], "shells", shells))
		},
	}
}

// offer completes a flag's value from a fixed list.
func offer(command *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
