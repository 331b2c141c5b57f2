package rules_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestWordingMatchesTheGoldenFile(t *testing.T) {
	var got strings.Builder
	for _, path := range testkit.Glob(t, "testdata/crds/*.yaml") {
		for _, f := range checkText(t, testkit.Read(t, path), 34) {
			fmt.Fprintf(&got, "%s:%d:%d: %s: %s [%s]\n", filepath.Base(path), f.Line, f.Column, f.Severity, f.Message, f.Rule)
			fmt.Fprintf(&got, "  hint: %s\n", f.Hint)
		}
	}
	golden := testkit.Path("testdata", "crds.golden")
	if *update {
		require.NoError(t, os.WriteFile(golden, []byte(got.String()), 0o644))
	}
	assert.Equal(t, testkit.Read(t, golden), got.String(), "if the change is meant, run: go test ./internal/rules -update")
}
