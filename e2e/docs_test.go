package e2e

import (
	"flag"
	"os"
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
	subcommand   = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	link         = regexp.MustCompile(`\]\(([^)#:]+)[)#]`)
)

func TestDocsShowRealOutput(t *testing.T) {
	for _, page := range append(testkit.Glob(t, "docs/*.md"), testkit.Glob(t, "*.md")...) {
		written := testkit.Read(t, page)
		fresh := consoleBlock.ReplaceAllStringFunc(written, func(block string) string {
			arguments := consoleBlock.FindStringSubmatch(block)[1]
			return "```console\n$ crdgate " + arguments + "\n" + run(t, "crdgate", strings.Fields(arguments)...) + "```"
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
	const providers = `package pkg
var All = map[string]int{"appkind": 1, "schedule": 2, "snapshot": 3, "storageclass": 4, "vault": 5, "zone": 6}`
	for _, page := range []string{"README.md", "docs/configuration.md"} {
		files := testkit.Files{
			"config.yaml":           firstBlock(t, page, "yaml"),
			"pkg/all.go":            providers,
			"test/neighbours/.keep": "",
		}
		file := filepath.Join(files.Write(t), "config.yaml")
		assert.Contains(t, run(t, "crdgate", "validate", "--config", file, "testdata/example/crds"), "checked 4 CRDs")
	}
}

func TestEveryHelpHasExamples(t *testing.T) {
	for command, page := range helpPages(t) {
		if command != "crdgate help" {
			assert.Contains(t, page, "Examples:\n", command)
		}
	}
}

// helpPages returns the help of every command of crdgate, by names such as "crdgate options list".
func helpPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for pending := []string{"crdgate"}; len(pending) > 0; pending = pending[1:] {
		command := pending[0]
		words := strings.Fields(command + " --help")
		pages[command] = run(t, words[0], words[1:]...)
		for _, match := range subcommand.FindAllStringSubmatch(pages[command], -1) {
			pending = append(pending, command+" "+match[1])
		}
	}
	return pages
}
