package pipeline_test

import (
	"cmp"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/report"
	"github.com/cozystack/crdgate/internal/report/words"
	"github.com/cozystack/crdgate/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// tryRun runs a plan without the libraries' logs, on the newest Kubernetes unless the plan names another.
func tryRun(t *testing.T, plan pipeline.Plan) (finding.Result, error) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	plan.Options.Version = cmp.Or(plan.Options.Version, kube.Newest)
	return pipeline.Run(t.Context(), plan)
}

func run(t *testing.T, plan pipeline.Plan) finding.Result {
	t.Helper()
	result, err := tryRun(t, plan)
	require.NoError(t, err)
	result.Findings = finding.WithoutExplained(result.Findings)
	return words.Result(result.Sorted())
}

func checkChart(t *testing.T, path, upgradeFrom string) finding.Result {
	t.Helper()
	return run(t, pipeline.Plan{Steps: []pipeline.Step{pipeline.Charts{Paths: []string{path}, UpgradeFrom: upgradeFrom}}})
}

// describe writes all of a result, so that nothing can become unchecked, or change its key, without a golden file changing.
func describe(t *testing.T, out *strings.Builder, title string, result finding.Result) {
	t.Helper()
	assert.Empty(t, result.Failures)
	fmt.Fprintf(out, "%s\n  %s\n", title, report.Summary(result))
	for _, node := range result.Graph {
		fmt.Fprintf(out, "  unit %s: from %q, waits for %v, should wait for %v\n", node.Name, node.Parent, node.Waits, node.Missing)
	}
	for _, f := range result.Findings {
		fmt.Fprintf(out, "  %s:%d %s %s %s\n", strings.TrimPrefix(f.File, title+"/"), f.Line, f.Severity, f.Key(), f.Object)
		fmt.Fprintf(out, "    in %s\n    %s\n    hint: %s\n", f.Unit, f.Message, f.Hint)
	}
	for _, skip := range result.Skipped {
		fmt.Fprintf(out, "  skipped: %s: %s\n", strings.TrimPrefix(skip.File, title+"/"), skip.Reason)
	}
	for _, note := range result.Notes {
		fmt.Fprintf(out, "  %s: %s: %s\n", note.Kind, filepath.Base(note.File), note.Message)
	}
}

func assertGolden(t *testing.T, name, got string) {
	t.Helper()
	path := testkit.Path("testdata", name)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
	}
	assert.Equal(t, testkit.Read(t, path), got)
}

// The conformance test holds these same charts against real Helm.
func TestSampleCharts(t *testing.T) {
	t.Chdir(testkit.Path("testdata"))
	var got strings.Builder
	for _, path := range testkit.Glob(t, "testdata/charts/*") {
		path = filepath.Join("charts", filepath.Base(path))
		describe(t, &got, path, checkChart(t, path, ""))
	}
	for _, path := range testkit.Glob(t, "testdata/upgrades/*") {
		path = filepath.Join("upgrades", filepath.Base(path))
		describe(t, &got, path, checkChart(t, path+"/new", path+"/old"))
	}
	assertGolden(t, "charts.golden", got.String())
}

func TestSampleReleases(t *testing.T) {
	t.Chdir(t.TempDir())
	var got strings.Builder
	for _, sample := range testkit.SampleReleases(t, ".") {
		describe(t, &got, sample.Name, checkChart(t, sample.New, sample.Old))
	}
	assertGolden(t, "releases.golden", got.String())
}

func TestSampleReleasesClientSide(t *testing.T) {
	t.Chdir(t.TempDir())
	var got strings.Builder
	for _, sample := range testkit.SampleReleases(t, ".") {
		step := pipeline.Charts{Paths: []string{sample.New}, UpgradeFrom: sample.Old, Method: profile.ClientSide}
		describe(t, &got, sample.Name, run(t, pipeline.Plan{Steps: []pipeline.Step{step}}))
	}
	assertGolden(t, "releases-client-side.golden", got.String())
}

func TestReleaseSize(t *testing.T) {
	for _, test := range testkit.BulkyCharts {
		result := checkChart(t, test.Write(t), "")
		isTooLarge := len(result.Findings) == 1 && result.Findings[0].Rule == "release-too-large"
		assert.Equal(t, !test.Fits, isTooLarge, "%+v", test)
		assert.Equal(t, test.Fits, len(result.Findings) == 0, "%+v", test)
	}
}

func TestOneTemplate(t *testing.T) {
	object := func(name string) string {
		return "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
	}
	const secret, end = `{{ $s := lookup "v1" "Secret" "default" "creds" }}`, "{{ end }}"
	issuer := strings.NewReplacer("v1", "example.com/v1", "ConfigMap", "Issuer").Replace(object("a"))
	for _, test := range []struct{ template, want string }{
		{`{{ if has "example.com/v1" .Capabilities.APIVersions }}` + object("a") + end, "skipped-on-install"},
		{`{{ with .Capabilities.APIVersions }}{{ if .Has "example.com/v1" }}` + object("a") + end + end, "skipped-on-install"},
		{`{{ if (.Capabilities.APIVersions).Has "route.openshift.io/v1" }}` + object("a") + end, ""},
		{secret + "{{ if $s }}" + object("real") + "{{ else }}" + object("placeholder") + end, "skipped-on-install"},
		{secret + object(`{{ if $s }}a{{ else }}b{{ end }}`), ""},
		{secret + `{{ if gt (int (dig "data" "count" 0 $s)) 0 }}` + object("a") + end + object("always"), "inconclusive"},
		{`{{ $_ := (lookup "v1" "Service" "default" "kubernetes").spec.clusterIP }}` + object("a"), ""},
		{`{{ if lookup "example.com/v1" "Issuer" "" "a" }}` + issuer + end, "prerequisite"},
		{"{{ if .Release.IsUpgrade }}{{ .Values.no.such }}" + end + object("a"), "chart-render"},
		{`{{ if .Release.IsUpgrade }}{{ required "give the password" .Values.password }}` + end + object("a"), "inconclusive"},
	} {
		var got []string
		result := checkChart(t, testkit.Chart(test.template).Write(t), "")
		for _, f := range result.Findings {
			got = append(got, f.Rule)
		}
		for _, note := range result.Notes {
			got = append(got, string(note.Kind))
		}
		assert.Equal(t, test.want, strings.Join(got, " "), test.template)
	}
}
