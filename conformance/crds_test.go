//go:build conformance

package conformance

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	gatecluster "github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
	"github.com/cozystack/crdgate/markers/options"
)

func compareCRD(t *testing.T, manifestText string) verdict {
	t.Helper()
	want, why := serverVerdict(t, crdsPath, parse(t, manifestText))
	definition, findings := rules.CRD(testkit.Object(t, manifestText), optionsFor(t, manifestText, why))
	// That rule says that the verdict depends on how the server was built.
	if len(findings) == 0 || findings[0].Rule != "pattern-portability" {
		assert.Equal(t, want, gateVerdict(findings, definition.Refused), "%s\nserver: %s\ncrdgate: %+v", manifestText, why, findings)
	}
	return want
}

func TestSampleCRDs(t *testing.T) {
	for _, path := range testkit.Glob(t, "testdata/crds/*") {
		t.Run(filepath.Base(path), func(t *testing.T) { compareCRD(t, testkit.Read(t, path)) })
	}
}

func TestMutatedCRDs(t *testing.T) {
	keywords, rules := parse(t, plausibleKeywords), parse(t, plausibleRules)["rules"].([]any)
	var valid []map[string]any
	for _, pattern := range []string{
		"testdata/crds/ok-*", "testdata/example/crds/*", "testdata/resources/crd.yaml",
		"testdata/crds/ver-selectable-*", "testdata/crds/ca-bundle-*",
	} {
		for _, path := range testkit.Glob(t, pattern) {
			valid = append(valid, parse(t, testkit.Read(t, path)))
		}
	}
	seen := map[verdict]int{}
	for seed := range uint64(4000) {
		r := testkit.NewRandom(seed)
		crd := runtime.DeepCopyJSON(testkit.Pick(r, valid...))
		if r.OneIn(2) {
			crd = testkit.CRD(r.Schema(4))
		}
		for range testkit.Pick(r, 1, 1, 1, 2) {
			if r.OneIn(2) {
				mutate(r, crd)
			} else {
				mutateSchema(r, crd, keywords, rules)
			}
		}
		seen[compareCRD(t, encode(t, crd))]++
	}
	requireAllVerdicts(t, seen)
}

func requireAllVerdicts(t *testing.T, seen map[verdict]int) {
	t.Helper()
	t.Log(seen)
	for _, each := range []verdict{refused, trimmed, whole} {
		require.Greater(t, seen[each], 20, "too few mutations were %s", each)
	}
}

func TestExampleIsStoredWithItsAnnotations(t *testing.T) {
	for _, path := range testkit.Glob(t, "testdata/example/crds/*") {
		crd := parse(t, testkit.Read(t, path))
		require.Equal(t, "True", install(t, crd))
		stored, err := get(crdsPath, text(crd, "metadata", "name"))
		require.NoError(t, err)
		written := text(crd, "metadata", "annotations", options.FieldsKey)
		assert.NotEmpty(t, written)
		assert.Equal(t, written, text(stored, "metadata", "annotations", options.FieldsKey))
	}
}

// A dry run stops before etcd, so these are real writes.
func TestStorageLimit(t *testing.T) {
	for size, fits := range map[int]bool{1_570_000: true, 1_573_000: false} {
		crd := testkit.CRD(map[string]any{"type": "object", "description": strings.Repeat("x", size)})
		_, findings := rules.CRD(testkit.Object(t, encode(t, crd)), live.options)
		assert.Equal(t, !fits, finding.HasError(findings))
		t.Run("", func(t *testing.T) {
			if fits {
				assert.Equal(t, "True", install(t, crd))
			} else {
				_, err := apply(t, crdsPath, crd, false)
				assert.ErrorContains(t, err, "too large")
			}
		})
	}
}

func TestNameConflicts(t *testing.T) {
	first := testkit.CRD(map[string]any{"type": "object"})
	manifest.Keys("spec", "names", "shortNames").Set(first, []any{"wd"})
	install(t, first)
	for _, names := range []string{
		"kind: Gadget", "kind: Widget", "kind: WidgetList", "{kind: Gadget, singular: widget}", "{kind: Gadget, listKind: Widget}",
		"{kind: Gadget, shortNames: [wd]}", "{kind: Gadget, shortNames: [widgets]}", "{kind: Wd, singular: gadget}",
	} {
		t.Run(names, func(t *testing.T) {
			second, claimed := testkit.CRD(map[string]any{"type": "object"}), parse(t, names)
			claimed["plural"] = "gadgets"
			manifest.Keys("spec", "names").Set(second, claimed)
			manifest.Keys("metadata", "name").Set(second, "gadgets.example.com")
			sources := []source.File{source.FromBytes("a", []byte(encode(t, first))), source.FromBytes("b", []byte(encode(t, second)))}
			env := deploy.Env{Cluster: gatecluster.New(live.options)}
			findings := plain.Files{Sources: sources}.Deploy(t.Context(), env).Result.Findings
			assert.Equal(t, install(t, second) == "False", finding.HasError(findings))
		})
	}
}

// No object of this kind is created, so the server never calls the webhook, which is on loopback anyway.
func TestPlaceholderCABundle(t *testing.T) {
	sample := testkit.Read(t, testkit.Path("testdata/crds/ca-bundle-placeholder.yaml"))
	manifestText := strings.ReplaceAll(sample, "example.com", "ca.example.com")
	_, findings := rules.CRD(testkit.Object(t, manifestText), live.options)
	// It is left in place: before 1.31, such a CRD never finishes being deleted.
	_, err := apply(t, crdsPath, parse(t, manifestText), false)
	require.NoError(t, err)
	assert.Equal(t, condition(t, "widgets.ca.example.com", "Established") == "False", len(findings) > 0)
}
