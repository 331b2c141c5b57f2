package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	// For their rules.
	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/testkit"
)

func load(t *testing.T, text string) (*config.Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile(config.FileName, []byte(text), 0o644))
	return config.Find()
}

func TestFormatVersion1OpensWhole(t *testing.T) {
	c, err := load(t, testkit.Read(t, testkit.Path("testdata/formats/v1/crdgate.yaml")))
	require.NoError(t, err)
	assert.Equal(t, []string{"config", "packages"}, c.Targets())
	assert.Equal(t, "1.31", c.KubeVersion)
	assert.Equal(t, []string{"backupclass", "plan"}, c.Sources)
	assert.True(t, c.Resources)
	assert.False(t, c.Strict)
	assert.Equal(t, "off", c.Rules["client-side-size"])
	require.Len(t, c.Charts, 1)
	assert.Equal(t, "charts/app", c.Charts[0].Path)
	assert.Equal(t, config.ChartSettings{
		Values: []string{"charts/app/ci/production.yaml"}, Set: []string{"crds.enabled=true"},
		Namespace: "apps", Release: "app", Installed: []string{"test/cluster"}, UpgradeFrom: "released/app-1.2.0.tgz",
	}, c.Charts[0].Settings)
	assert.Equal(t, config.Diff{Base: "origin/main", AllowAlpha: true}, c.Diff)
	assert.Len(t, c.Ignore, 2)
	for path, excluded := range map[string]bool{
		"testdata": true, "a/b/testdata/c.yaml": true, "a/testdata.yaml": false, "../testdata": false,
	} {
		assert.Equal(t, excluded, c.Excludes(path), path)
	}
}

func TestOrdinaryForms(t *testing.T) {
	for _, text := range []string{"kubeVersion: 1.30", "\ufeff---\r\nkubeVersion: '1.30'\r\npaths:\r\n", `{"kubeVersion": "1.30"}`} {
		c, err := load(t, text)
		require.NoError(t, err, text)
		assert.Equal(t, "1.30", c.KubeVersion)
	}
	c, err := load(t, "# Nothing yet.\n")
	require.NoError(t, err)
	assert.Equal(t, []string{"."}, c.Targets())
}

func TestMistakesHaveLines(t *testing.T) {
	for text, want := range map[string]string{
		"paths: []\nkube-version: 1.30":          `:2:1: unknown key "kube-version"; did you mean "kubeVersion"?`,
		"charts:\n- path: a\n  value: [b]":       `:3:3: unknown key "value"`,
		"paths: config":                          ":1:1: paths must be a list",
		"paths:\n- ":                             "paths[0] must be text",
		"rules:\n  droped-key: off":              `:2:3: unknown rule "droped-key"; did you mean "dropped-key"?`,
		"rules:\n  syntax: warn":                 `:2:3: unknown severity "warn"`,
		"ignore:\n- rule: syntax":                ":2:3: an ignore entry needs a reason",
		"ignore:\n- reason: why":                 "needs a rule, file, object or path",
		"ignore:\n- reason: why\n  rule: nope":   `:3:3: unknown rule "nope"`,
		"exclude: ['[a']":                        "malformed",
		"kubeVersion: 1.3":                       "unsupported Kubernetes version",
		"strict: true\nstrict: false":            `:2:1: "strict" is written twice`,
		"version: 2\nlater: key":                 "needs a newer crdgate",
		"paths: [a\n":                            "did not find expected",
		"paths: [a]\n---\nexclude: [b]\n":        "one map of settings",
		"charts:\n- namespace: without-any-path": "a chart needs a path",
	} {
		_, err := load(t, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestIgnoreSelectors(t *testing.T) {
	found := finding.Finding{
		Rule: "syntax", Severity: finding.Error, File: "vendor/a/b.yaml", Object: "Kind/a.example.com", Path: ".spec.size[0]",
	}
	for selectors, ignored := range map[string]bool{
		"rule: syntax": true, "file: vendor": true, "file: ./vendor/": true, "file: '**/b.yaml'": true, "file: 'vendor/*.yaml'": false,
		"file: '*/a'": true, "file: '*/vendor'": false,
		"object: a.example.com": true, "object: 'Kind/*'": true, "object: a": false,
		"path: .spec.size": true, "path: spec": true, "path: .spec.si": false, "rule: syntax, file: other": false,
	} {
		c, err := load(t, "ignore: [{reason: why, "+selectors+"}]")
		require.NoError(t, err)
		result := c.Apply(finding.Result{Findings: []finding.Finding{found}}, []string{"validate"})
		assert.Equal(t, ignored, result.Ignored == 1 && len(result.Findings) == 0, selectors)
		assert.Equal(t, !ignored, result.Count(finding.Warning) == 1, "an unused entry is a warning: %s", selectors)
	}
}

func TestUnusedIgnoresAreKeyedByTheirSelectors(t *testing.T) {
	keys := func(entries string) (keys []finding.Key) {
		c, err := load(t, "ignore: ["+entries+"]")
		require.NoError(t, err)
		for _, f := range c.Apply(finding.Result{}, []string{"validate"}).Findings {
			keys = append(keys, f.Key())
		}
		return keys
	}
	before := keys("{rule: syntax, file: a, reason: why}, {rule: syntax, file: b, reason: why}, {file: c, reason: why}")
	require.Len(t, before, 3)
	assert.NotEqual(t, before[0], before[1])
	assert.ElementsMatch(t, before,
		keys("{file: c, reason: reworded}, {rule: syntax, file: b, reason: why}, {rule: syntax, file: a, reason: why}"))
}

func FuzzLoad(f *testing.F) {
	testkit.Fuzz(f, 200, func(t *testing.T, random *testkit.Random) {
		sample := testkit.Pick(random, testkit.Glob(t, "testdata/formats/*/crdgate*.yaml")...)
		text := random.Spoil(testkit.Read(t, sample))
		folder := testkit.Files{config.FileName: text}.Write(t)
		if _, err := config.Load(filepath.Join(folder, config.FileName)); err != nil {
			require.ErrorContains(t, err, config.FileName, text)
		}
	})
}
