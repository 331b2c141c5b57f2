package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
)

// goCommand runs the go command, which must pass, and returns the lines that it prints.
func goCommand(t *testing.T, folder string, arguments ...string) []string {
	t.Helper()
	dependOnSource(t)
	var stderr strings.Builder
	command := exec.Command("go", arguments...)
	command.Dir = folder
	command.Env = append(os.Environ(), "GOWORK=off")
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, stderr.String())
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestGeneratorLinksNothingOfKubernetes(t *testing.T) {
	modules := goCommand(t, testkit.Path(), "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "./cmd/crdgate-gen")
	assert.Contains(t, modules, "sigs.k8s.io/controller-tools")
	assert.NotContains(t, modules, "k8s.io/kubernetes")
}

// k8s.io/kubernetes requires its staging modules at v0.0.0, which does not exist, so go.mod must raise every one.
func TestEveryModuleResolves(t *testing.T) {
	modules := goCommand(t, testkit.Path(), "list", "-m", "all")
	assert.Greater(t, len(modules), 1)
	for _, module := range modules {
		assert.False(t, strings.HasSuffix(module, " v0.0.0"), module)
	}
}

func TestAnImporterNeedsNoPins(t *testing.T) {
	const module = "github.com/cozystack/crdgate"
	source := "package importer\n"
	for _, public := range []string{"generator", "markers", "markers/options", "validate"} {
		source += fmt.Sprintf("import _ \"%s/%s\"\n", module, public)
	}
	folder := testkit.Files{
		"go.mod":      fmt.Sprintf("module example.com/importer\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, testkit.Path()),
		"go.sum":      testkit.Read(t, testkit.Path("go.sum")),
		"importer.go": source,
	}.Write(t)
	goCommand(t, folder, "mod", "tidy")
	goCommand(t, folder, "build", "./...")
	assert.Contains(t, goCommand(t, folder, "list", "-m", "-f", "{{.Path}}", "all"), "k8s.io/kubernetes")
}
