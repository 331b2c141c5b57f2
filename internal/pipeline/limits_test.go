package pipeline_test

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/pipeline"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/testkit"
)

const (
	kustomizationOf = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %q, namespace: flux-system}
spec: {interval: 1h, prune: true, path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}, %s}
`
	releaseOf = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app, namespace: flux-system}
spec: {interval: 1h, chart: {spec: {chart: ./c0, sourceRef: {kind: GitRepository, name: flux-system}}}, %s}
`
	mapInFlux = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: flux-system}\n"
)

func chartFile(name, dependencies string) string {
	return fmt.Sprintf("{apiVersion: v2, name: %s, version: 1.0.0, dependencies: [%s]}", name, dependencies)
}

func inRelease(files testkit.Files) testkit.Files {
	all := testkit.Files{"cluster/a.yaml": fmt.Sprintf(releaseOf, ""), "c0/Chart.yaml": chartFile("c0", "")}
	maps.Copy(all, files)
	return all
}

func inKustomization(settings string, files testkit.Files) testkit.Files {
	files["cluster/a.yaml"] += fmt.Sprintf(kustomizationOf, "apps", settings)
	return files
}

// repeated fills in a format with each number below a count, and the next.
func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.NewReplacer("THIS", strconv.Itoa(i), "NEXT", strconv.Itoa(i+1)).Replace(format))
	}
	return text.String()
}

func aliasedSubcharts() testkit.Files {
	files := testkit.Files{}
	folder := "c0"
	for level := range 12 {
		next := fmt.Sprint("c", level+1)
		aliases := repeated(9, "{name: "+next+", version: 1.0.0, alias: aTHIS},")
		files[folder+"/Chart.yaml"] = chartFile(fmt.Sprint("c", level), aliases)
		folder += "/charts/" + next
		files[folder+"/Chart.yaml"] = chartFile(next, "")
	}
	return inRelease(files)
}

func dependenciesThatMultiply() testkit.Files {
	return inRelease(testkit.Files{
		"c0/Chart.yaml": chartFile("c", repeated(100, "{name: nTHIS, version: 1.0.0, repository: 'file://../c1'},")),
		"c1/Chart.yaml": chartFile("c", ""),
		"c1/big":        strings.Repeat("a", 1<<20),
	})
}

func TestWhatRunsAwayIsStopped(t *testing.T) {
	schema := repeated(40, `"dTHIS": {"allOf": [{"$ref": "#/$defs/dNEXT"}, {"$ref": "#/$defs/dNEXT"}]},`)
	for name, files := range map[string]testkit.Files{
		"a loop":     inRelease(testkit.Files{"c0/templates/a.yaml": "{{ range 9000000000000 }}{{ end }}"}),
		"lookups":    inRelease(testkit.Files{"c0/templates/a.yaml": `{{ range 9000 }}{{ lookup "v1" "Pod" "a" (print .) }}{{ end }}`}),
		"objects":    inRelease(testkit.Files{"c0/templates/a.yaml": "{{ range 2000 }}\n" + mapInFlux + "{{ end }}"}),
		"a schema":   inRelease(testkit.Files{"c0/values.schema.json": `{"$ref": "#/$defs/d0", "$defs": {` + schema + `"d40": {}}}`}),
		"aliases":    aliasedSubcharts(),
		"file://":    dependenciesThatMultiply(),
		"an anchor":  inKustomization("", testkit.Files{"apps/a.yaml": mapInFlux + "x: &x {y: *x}"}),
		"a big file": inKustomization("", testkit.Files{"apps/a.yaml": strings.Repeat(mapInFlux, 2000)}),
		"a patch": inKustomization("", testkit.Files{
			"apps/a.yaml":             mapInFlux + "data: {a: b}",
			"apps/kustomization.yaml": "{resources: [a.yaml], patches: [{target: {kind: ConfigMap}, path: p.yaml}]}",
			"apps/p.yaml":             repeated(40, "- {op: copy, from: /data, path: /data/kTHIS}\n"),
		}),
		"a variable": inKustomization("postBuild: {substitute: {a: "+strings.Repeat("a", 1<<20)+"}}",
			testkit.Files{"apps/a.yaml": mapInFlux + "data:\n  a: " + strings.Repeat("${a}", 3000)}),
		"a targetPath": inRelease(testkit.Files{
			"cluster/a.yaml": fmt.Sprintf(releaseOf, "valuesFrom: [{kind: ConfigMap, name: a, valuesKey: a, targetPath: a}]") +
				mapInFlux + "data: {a: 'b" + repeated(5000, ",kTHIS[65000]=c") + "'}",
		}),
	} {
		t.Run(name, func(t *testing.T) {
			limits := sandbox.Limits{Time: time.Second, MemoryBytes: 256 << 20, OutputBytes: 8 << 20, Questions: 100, Objects: 1000}
			assertStopped(sandbox.WithLimits(t.Context(), limits), t, files)
		})
	}
}

func TestUnitsThatBringMoreOfThemselvesAreStopped(t *testing.T) {
	const generate = "postBuild: {substitute: {p: '${p}%s'}}"
	children := ""
	for _, suffix := range strings.Split("abcdefgh", "") {
		children += fmt.Sprintf(kustomizationOf, "${p}"+suffix, fmt.Sprintf(generate, suffix))
	}
	assertStopped(t.Context(), t, inKustomization("postBuild: {substitute: {p: a}}", testkit.Files{"apps/a.yaml": children}))
}

func assertStopped(ctx context.Context, t *testing.T, files testkit.Files) {
	t.Helper()
	folder := files.Write(t)
	step := pipeline.Platform{Root: folder, Entry: filepath.Join(folder, "cluster"), Charts: folder}
	result, err := pipeline.Run(ctx, pipeline.Plan{Steps: []pipeline.Step{step}, Options: rules.Options{Version: kube.Newest}})
	require.NoError(t, err)
	assert.Empty(t, result.Failures)
	result.Findings = finding.WithoutExplained(result.Findings)
	require.Equal(t, []string{"render-limit"}, rulesOf(result), "%v", result.Findings)
	assert.Less(t, len(result.Findings[0].Message), 200)
}

func TestStandInsStaySmall(t *testing.T) {
	fields := repeated(30, repeated(30, "{{ .fTHIS.fOTHER }}"))
	for i := range 30 {
		fields = strings.Replace(fields, "OTHER", strconv.Itoa(i), 30)
	}
	files := testkit.Chart(`{{ if lookup "v1" "Secret" "a" "b" }}` + "\n" + mapInFlux + "{{ end }}")
	files["templates/_h.tpl"] = `{{ define "unused" }}` + fields + "{{ end }}"
	assert.Equal(t, []string{"skipped-on-install"}, rulesOf(checkChart(t, files.Write(t), "")))
}

func TestAnUnusableTemporaryFolderIsAFailure(t *testing.T) {
	folder := testkit.Files{"cluster/a.yaml": mapInFlux}.Write(t)
	t.Setenv("TMPDIR", filepath.Join(folder, "absent"))
	result := run(t, pipeline.Plan{Steps: []pipeline.Step{pipeline.Platform{Root: folder, Entry: filepath.Join(folder, "cluster")}}})
	assert.Empty(t, result.Findings)
	require.Len(t, result.Failures, 1)
	assert.Contains(t, result.Failures[0], "TMPDIR")
}
