package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
)

var (
	update       = flag.Bool("update", false, "rewrite the output that the docs show")
	consoleBlock = regexp.MustCompile("(?s)```console\n\\$ crdgate (.*?)\n.*?```")
	link         = regexp.MustCompile(`\]\(([^)#:]+)[)#]`)
)

func crdgate(arguments ...string) string {
	command := exec.Command(filepath.Join(binaries, "crdgate"), arguments...)
	command.Dir = testkit.Path()
	output, _ := command.CombinedOutput() // Most examples show a failing check.
	return string(output)
}

func TestDocsShowRealOutput(t *testing.T) {
	for _, page := range append(testkit.Glob(t, "docs/*.md"), testkit.Glob(t, "*.md")...) {
		written := testkit.Read(t, page)
		fresh := consoleBlock.ReplaceAllStringFunc(written, func(block string) string {
			arguments := consoleBlock.FindStringSubmatch(block)[1]
			return "```console\n$ crdgate " + arguments + "\n" + crdgate(strings.Fields(arguments)...) + "```"
		})
		if *update {
			require.NoError(t, os.WriteFile(page, []byte(fresh), 0o644))
		} else {
			assert.Equal(t, fresh, written, "run go test ./e2e -run Docs -update")
		}
		for _, target := range link.FindAllStringSubmatch(written, -1) {
			assert.FileExists(t, filepath.Join(filepath.Dir(page), target[1]))
		}
	}
}

// firstBlock returns a page's first code block in a language.
func firstBlock(t *testing.T, page, language string) string {
	match := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(testkit.Read(t, testkit.Path(page)))
	require.NotNil(t, match)
	return match[1]
}

func TestDocsShowWorkingSamples(t *testing.T) {
	assert.Contains(t, testkit.Read(t, testkit.Path("generator/example_test.go")), firstBlock(t, "docs/adoption.md", "go"))
	for _, page := range []string{"README.md", "docs/configuration.md"} {
		file := filepath.Join(t.TempDir(), "config.yaml")
		require.NoError(t, os.WriteFile(file, []byte(firstBlock(t, page, "yaml")), 0o644))
		assert.Contains(t, crdgate("validate", "--config", file, "testdata/example/crds"), "checked 4 CRDs")
	}
}

func TestEveryHelpHasExamples(t *testing.T) {
	subcommand := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	for pending := [][]string{nil}; len(pending) > 0; pending = pending[1:] {
		help := crdgate(append(pending[0], "--help")...)
		assert.Contains(t, help, "Examples:\n", pending[0])
		for _, match := range subcommand.FindAllStringSubmatch(help, -1) {
			if match[1] != "help" {
				pending = append(pending, append(pending[0][:len(pending[0]):len(pending[0])], match[1]))
			}
		}
	}
}
