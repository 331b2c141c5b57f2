package rules_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/testkit"
)

func checkText(t *testing.T, text string, version kube.Version) []finding.Finding {
	t.Helper()
	_, findings := rules.CRD(testkit.Object(t, text), rules.Options{Version: version})
	return finding.Sorted(findings)
}

func sample(t *testing.T, name string) string {
	t.Helper()
	return testkit.Read(t, testkit.Path("testdata", "crds", name+".yaml"))
}

// To test a rule, add a file to testdata/crds with "# want SEVERITY RULE" on the offending line.
func TestFindingsAreWhereWanted(t *testing.T) {
	for _, path := range testkit.Glob(t, "testdata/crds/*.yaml") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			findings := checkText(t, testkit.Read(t, path), 34)
			for i := range findings {
				findings[i].File = path
			}
			testkit.AssertWanted(t, path, findings)
		})
	}
}

func TestHints(t *testing.T) {
	for name, want := range map[string]string{
		"vendor-key":                "+cozystack:options:source=tiers, or run: crdgate options migrate test.yaml",
		"under-items-wrong-case":    `did you mean "maxLength"?`,
		"under-items-lost-property": `indent it under "properties"`,
		"v1beta1-validation":        "spec.versions[].schema",
		"yaml-flow-comma":           "a comma ends",
		"yaml-default-off":          `quote it: "off"`,
		"name-mismatch":             "name it widgets.example.com",
		"cel-field-misspelt":        `did you mean "memory"?`,
		"cel-smart-quote":           "curly quotes",
		"cel-cost-unbounded":        "maxLength: 1024 on spec.tags[] and maxItems: 1024 on spec.tags",
		"cel-total-cost":            "within budget with maxItems: 4096 on spec.list1 and maxItems: 4096 on spec.list10,",
		"options-unresolved":        "correct the path",
	} {
		assert.Contains(t, checkText(t, sample(t, name), 34)[0].Hint, want, name)
	}
}

func TestFollowingTheCostHintWorks(t *testing.T) {
	const bounds = "items: {type: string, maxLength: 1024}\n                  maxItems: 1024"
	bounded := strings.Replace(sample(t, "cel-cost-unbounded"), "items: {type: string}", bounds, 1)
	assert.Empty(t, checkText(t, bounded, 34))
}

func TestEachReleaseHasItsOwnVerdict(t *testing.T) {
	for name, first := range map[string]kube.Version{
		"ver-optional-old-self": 30, "ver-pattern-named-group": 30, "ver-selectable-fields": 31, "ver-cel-ip": 31,
		"ver-cel-format": 32, "ver-cel-reserved-word": 32, "ver-cel-semver": 34, "ver-cel-list-sort": 35,
	} {
		for version := kube.Oldest; version <= kube.Newest; version++ {
			t.Run(name+"/"+version.String(), func(t *testing.T) {
				t.Parallel()
				findings := checkText(t, sample(t, name), version)
				if version >= first {
					assert.Empty(t, findings)
					return
				}
				require.Len(t, findings, 1)
				assert.Contains(t, findings[0].Message, first.String()+" is the first")
			})
		}
	}
}

func TestNamesAreShortOnlyFrom137(t *testing.T) {
	assert.Len(t, checkText(t, sample(t, "cel-name-cost"), 36), 1)
	assert.Empty(t, checkText(t, sample(t, "cel-name-cost"), 37))
}

func TestSizeLimits(t *testing.T) {
	for _, test := range []struct {
		description string
		versions    int
		want        string
	}{
		{strings.Repeat("x", 250_000), 1, "^$"},
		{strings.Repeat("<", 50_000), 1, "^client-side-size"},
		{strings.Repeat("x", 1_600_000), 1, "^too-large.*etcd"},
		{strings.Repeat("x", 1_000_000), 2, "^client-side-size"}, // Equal schemas are stored once.
		{strings.Repeat("x", 1_100_000), 3, "^too-large.*requests"},
	} {
		crd := testkit.CRD(map[string]any{"type": "object", "description": test.description})
		schema, _ := manifest.VersionPath(0).Key("schema").Get(crd)
		var versions []any
		for i := range test.versions {
			versions = append(versions, map[string]any{"name": fmt.Sprint("v", i+1), "served": true, "storage": i == 0, "schema": schema})
		}
		manifest.Keys("spec", "versions").Set(crd, versions)
		text, err := json.Marshal(crd)
		require.NoError(t, err)
		got := ""
		for _, found := range checkText(t, string(text), kube.Newest) {
			got += found.Rule + " " + found.Message
		}
		assert.Regexp(t, test.want, got)
	}
}

var schemaLine = regexp.MustCompile(`(?s)^.*?\nspec:\n`)

func TestDamagedCRDsGiveTheSameFindingsEveryTime(t *testing.T) {
	paths := testkit.Glob(t, "testdata/crds/*")
	testkit.Seeds(t, 1500, func(t *testing.T, r *testkit.Random) {
		text := testkit.Read(t, testkit.Pick(r, paths...))
		head := schemaLine.FindString(text)
		file, err := manifest.NewFile("f", []byte(head+r.Damage(text[len(head):])))
		require.NoError(t, err)
		objects, _ := file.Objects()
		for _, object := range objects {
			definition, first := rules.CRD(object, rules.Options{Version: kube.Newest})
			_, second := rules.CRD(object, rules.Options{Version: kube.Newest})
			assert.Equal(t, finding.Sorted(first), finding.Sorted(second))
			assert.True(t, !definition.Refused || finding.HasError(first), "refused, but no error says why:\n%s", file.Text)
		}
	})
}
