package chart_test

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/chart"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func checkChart(path, upgradeFrom string) finding.Result {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	options := chart.Options{Options: rules.Options{Version: kube.Newest}, UpgradeFrom: upgradeFrom, Pool: source.NewPool()}
	return report.Sorted(chart.Check(chart.Location{Path: path, Named: true}, options))
}

// The conformance test holds these same charts against real Helm.
func TestSampleCharts(t *testing.T) {
	t.Chdir(testkit.Path("testdata"))
	var got strings.Builder
	describe := func(title string, result finding.Result) {
		assert.Empty(t, result.Failures)
		fmt.Fprintln(&got, title)
		for _, f := range result.Findings {
			fmt.Fprintf(&got, "  %s:%d %s %s %s\n", strings.TrimPrefix(f.File, title+"/"), f.Line, f.Severity, f.Rule, f.Object)
		}
		for _, note := range result.Notes {
			fmt.Fprintf(&got, "  %s: %s: %s\n", note.Kind, filepath.Base(note.File), note.Message)
		}
	}
	for _, path := range testkit.Glob(t, "testdata/charts/*") {
		path = filepath.Join("charts", filepath.Base(path))
		describe(path, checkChart(path, ""))
	}
	for _, path := range testkit.Glob(t, "testdata/upgrades/*") {
		path = filepath.Join("upgrades", filepath.Base(path))
		describe(path, checkChart(path+"/new", path+"/old"))
	}
	if *update {
		require.NoError(t, os.WriteFile("charts.golden", []byte(got.String()), 0o644))
	}
	assert.Equal(t, testkit.Read(t, "charts.golden"), got.String())
}

func TestReleaseSize(t *testing.T) {
	for _, test := range testkit.BulkyCharts {
		result := checkChart(test.Write(t), "")
		assert.Equal(t, !test.Fits, len(result.Findings) == 1 && result.Findings[0].Rule == "release-too-large", "%+v", test)
		assert.Equal(t, test.Fits, len(result.Findings) == 0, "%+v", test)
	}
}

func TestOneTemplate(t *testing.T) {
	object := func(name string) string {
		return "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
	}
	const secret, end = `{{ $s := lookup "v1" "Secret" "default" "creds" }}`, "{{ end }}"
	for _, test := range []struct{ template, want string }{
		{`{{ if has "example.com/v1" .Capabilities.APIVersions }}` + object("a") + end, "skipped-on-install"},
		{`{{ with .Capabilities.APIVersions }}{{ if .Has "example.com/v1" }}` + object("a") + end + end, "skipped-on-install"},
		{`{{ if (.Capabilities.APIVersions).Has "route.openshift.io/v1" }}` + object("a") + end, ""},
		{secret + "{{ if $s }}" + object("real") + "{{ else }}" + object("placeholder") + end, "skipped-on-install"},
		{secret + object(`{{ if $s }}a{{ else }}b{{ end }}`), ""},
		{secret + `{{ if gt (int (dig "data" "count" 0 $s)) 0 }}` + object("a") + end + object("always"), "inconclusive"},
		{`{{ $_ := (lookup "v1" "Service" "default" "kubernetes").spec.clusterIP }}` + object("a"), ""},
		{`{{ if lookup "example.com/v1" "Issuer" "" "a" }}` + strings.NewReplacer("v1", "example.com/v1", "ConfigMap", "Issuer").Replace(object("a")) + end, "prerequisite"},
		{"{{ if .Release.IsUpgrade }}{{ .Values.no.such }}" + end + object("a"), "chart-render"},
		{`{{ if .Release.IsUpgrade }}{{ required "give the password" .Values.password }}` + end + object("a"), "inconclusive"},
	} {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, fstest.MapFS{
			"Chart.yaml":       {Data: []byte("{apiVersion: v2, name: one, version: 1.0.0}")},
			"templates/a.yaml": {Data: []byte(test.template)},
		}))
		var got []string
		result := checkChart(folder, "")
		for _, f := range result.Findings {
			got = append(got, f.Rule)
		}
		for _, note := range result.Notes {
			got = append(got, string(note.Kind))
		}
		assert.Equal(t, test.want, strings.Join(got, " "), test.template)
	}
}
