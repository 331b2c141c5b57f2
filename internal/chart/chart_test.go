package chart_test

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/chart"
	"github.com/cozystack/crdgate/internal/check"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/input"
	"github.com/cozystack/crdgate/internal/kube"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func checkChart(path, upgradeFrom string) finding.Result {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	options := chart.Options{Options: check.Options{Version: kube.Newest}, UpgradeFrom: upgradeFrom, Pool: input.NewPool()}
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
