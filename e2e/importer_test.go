//go:build dist

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/testkit"
)

// A module that imports the public packages needs no pins of its own. Tidying it downloads modules.
func TestPackagingForAnImporter(t *testing.T) {
	const module = "github.com/cozystack/crdgate"
	source := "package importer\n"
	for _, public := range []string{"generator", "markers", "markers/options", "validate"} {
		source += fmt.Sprintf("import _ \"%s/%s\"\n", module, public)
	}
	folder := testkit.Files{
		"go.mod":      fmt.Sprintf("module importer\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, testkit.Path()),
		"go.sum":      testkit.Read(t, testkit.Path("go.sum")),
		"importer.go": source,
	}.Write(t)
	goCommand(t, folder, "mod", "tidy")
	goCommand(t, folder, "build", "./...")
	assert.Contains(t, goCommand(t, folder, "list", "-m", "-f", "{{.Path}}", "all"), "k8s.io/kubernetes")
}
