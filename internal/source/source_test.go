package source_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

func TestCollectKeepsInputOrderAndAccountsForEachFile(t *testing.T) {
	folder := testkit.Files{
		"a.yaml":                 "kind: A\n",
		"b.yaml":                 "kind: B\n---\nkind: List\nitems: [{kind: C}, {kind: D}]\n---\nkind: Panics\n",
		"notes.txt":              "kind: NoManifest\n",
		"chart/Chart.yaml":       "name: chart\n",
		"chart/templates/a.yaml": "kind: {{ .Values.kind }}\n",
	}.Write(t)
	files, errs := source.Finder{}.Find([]string{folder, filepath.Join(folder, "missing")})
	require.Len(t, errs, 1)
	scan := source.Scan{Everything: true}
	kinds, result := source.Collect(t.Context(), scan, files, func(object *manifest.Object, _ *source.File) (string, bool) {
		if object.Kind() == "Panics" {
			panic("in a library")
		}
		return object.Kind(), object.Kind() != ""
	})
	assert.Equal(t, []string{"A", "B", "C", "D"}, kinds)
	assert.Equal(t, 3, result.Files)
	assert.Len(t, result.Failures, 1)
	require.Len(t, result.Skipped, 1)
	assert.True(t, result.Skipped[0].IsTemplate)
}
