package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/config"
	"github.com/cozystack/crdgate/internal/testkit"
)

// loadAmong loads a file from the folder "sub", beside some charts.
func loadAmong(t *testing.T, text string, charts ...string) *config.Config {
	t.Helper()
	files := testkit.Files{config.FileName: text, "sub/keep": ""}
	for _, chart := range charts {
		files[chart+"/Chart.yaml"] = ""
	}
	t.Chdir(files.Write(t) + "/sub")
	c, err := config.Find()
	require.NoError(t, err)
	return c
}

func TestDefaultsEntryAndOverridesAddUp(t *testing.T) {
	c := loadAmong(t, testkit.Read(t, testkit.Path("testdata/formats/v1/crdgate-platforms.yaml")))
	common := []string{"../test/common.yaml"}
	for chart, want := range map[string]config.ChartSettings{
		"apps/redis":           {Values: common, Release: "redis", Namespace: "tenant-root"},
		"apps/redis-1.2.0.tgz": {Values: common, Release: "redis", Namespace: "tenant-root"},
		"system/dns":           {Values: common, Release: "dns", Namespace: "cozy-dns"},
		"system/dns-crds":      {Values: common, Release: "dns-crds", Namespace: "cozy-system"},
		"system/cilium":        {Values: common, Release: "cilium", Namespace: "cozy-cilium", Set: []string{"ipam.mode=kubernetes"}},
		"other/web":            {Values: common, Release: "web"},
	} {
		path := "../packages/" + chart
		settings, skip := c.SettingsOf(c.EntryCovering(path), path)
		assert.Equal(t, want, settings, chart)
		assert.Empty(t, skip, chart)
	}
	_, skip := c.SettingsOf(c.Charts[1], "../packages/system/legacy")
	assert.Equal(t, "Needs values that only the installer knows.", skip)
}

func TestAnEmptyInstalledListReplacesTheDefault(t *testing.T) {
	c := loadAmong(t, "deployer: flux\nchartDefaults: {installed: [a], set: [a=1]}\n"+
		"charts: [{path: x, installed: [], set: [a=2]}]")
	settings, _ := c.SettingsOf(c.Charts[0], "../x")
	assert.Equal(t, config.ChartSettings{Deployer: "flux", Installed: []string{}, Set: []string{"a=1", "a=2"}}, settings)
}

func TestAPlainFolderEntrySpeaksOnlyForTheWholeFolder(t *testing.T) {
	c := loadAmong(t, "charts: [{path: apps, namespace: first}, {path: apps, namespace: second}]", "apps/a")
	entry, found := c.EntryNamed("../apps/")
	assert.True(t, found)
	assert.Equal(t, "first", entry.Settings.Namespace)
	assert.Empty(t, c.EntryCovering("../apps/a").Path)
}

func TestLocate(t *testing.T) {
	for path, want := range map[string][]string{
		"apps":                {"../apps"},
		"apps/*":              {"../apps/a", "../apps/b", "../apps/deep/a"},
		"apps/*/a":            {"../apps/deep/a"},
		"apps/**/a":           {"../apps/a", "../apps/deep/a"},
		"apps/{a,b}":          {"../apps/a", "../apps/b"},
		"apps/[b]/Chart.yaml": {"../apps/b"},
		"*/b":                 {"../apps/b"},
		"odd[1]":              {"../odd[1]"},
		"odd[":                {"../odd["},
	} {
		c := loadAmong(t, "charts: [{path: '"+path+"'}]",
			"apps/a", "apps/a/charts/b", "apps/b", "apps/deep/a", "odd[1]", "odd1", "odd[")
		paths, err := c.Locate(c.Charts[0])
		require.NoError(t, err, path)
		assert.Equal(t, want, paths, path)
	}
}

func TestWhatMatchesNoChartIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"charts:\n- path: apps/x*":                         ":2:3: found no chart in ../apps/x*",
		"charts:\n- path: apps\n  overrides:\n  - path: a": ":4:5: ../a matches no chart in ../apps",
	} {
		c := loadAmong(t, text, "apps/a")
		_, err := c.Locate(c.Charts[0])
		assert.ErrorContains(t, err, want)
	}
}

func TestChartMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"chartDefaults: {path: a}":                                 `unknown key "path"`,
		"chartDefaults: {deployer: argo}":                          "argo",
		"charts: [{path: 'a/[b'}]":                                 "malformed",
		"charts: [{path: a, overrides: [{skip: why}]}]":            "an override needs a path",
		"charts: [{path: a, overrides: [{path: a, skip: false}]}]": "skip takes the reason",
	} {
		_, err := load(t, text)
		assert.ErrorContains(t, err, want)
	}
}
