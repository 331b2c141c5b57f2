package e2e

import (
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
