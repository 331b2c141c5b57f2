//go:build unix

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

const correctChart = "testdata/compare"

// faults each replace some text of the correct chart.
var faults = []struct{ name, old, planted string }{
	{"None", "", ""},
	{"A misspelt field of a Deployment", "replicas:", "replcas:"},
	{"A quoted number", "replicas: 2", `replicas: "2"`},
	{"An API that was removed", "apps/v1", "apps/v1beta2"},
	{"A name with capitals", "web-server", "WebServer"},
	{"A port above 65535", "8080", "80800"},
	{"A selector that misses its own pods", "matchLabels: {app: web}", "matchLabels: {app: api}"},
	{"`x-cozystack-options` in a CRD", "{type: string}", "{type: string, x-cozystack-options: {source: class}}"},
	{"A misspelt bound beneath `items`", "maximum:", "max:"},
	{"A CEL rule that does not compile", "self.class", "self.klass"},
	{"A resource that breaks its CRD", "[3]", "[24]"},
	{"A selector that changes in an upgrade", "{app: web}", "{app: api}"},
}

var checkerNames = []string{"crdgate", "kubectl-validate", "kubeconform", "helm lint"}

// checkers returns the command of each of checkerNames for a chart. Each tool gets all the input that it can use.
func (b bench) checkers(chart string, crdgateFlags ...string) []command {
	afterHelm := func(tool string, flags ...string) command {
		const script = `"$1" template --include-crds "$2" > "$3" && "$4" "${@:5}" "$3"`
		rendered := filepath.Join(b.scratch, "rendered.yaml")
		words := []string{"bash", "-c", script, "bash", filepath.Join(b.tools, "helm"), chart, rendered, filepath.Join(b.tools, tool)}
		return command{append(words, flags...), 1}
	}
	validateFlags := []string{"--version", "1.30"}
	if _, err := os.Stat(filepath.Join(chart, "crds")); err == nil {
		validateFlags = append(validateFlags, "--local-crds", filepath.Join(chart, "crds"))
	}
	schemas := filepath.Join(b.schemas, "{{.ResourceKind}}{{.KindSuffix}}.json")
	return []command{
		crdgate(append([]string{"chart", chart}, crdgateFlags...)...),
		afterHelm("kubectl-validate", validateFlags...),
		afterHelm("kubeconform", "-strict", "-skip", "CustomResourceDefinition,Plan", "-schema-location", schemas),
		b.peer("helm", 1, "lint", "--strict", "--kube-version", "1.30", chart),
	}
}

// compare prints which tool finds which fault, and how long each takes on real charts.
func (b bench) compare() {
	if b.schemas == "" {
		fmt.Println("compare: not measured; give SCHEMAS")
		return
	}
	fmt.Printf("| Fault | %s |\n", strings.Join(checkerNames, " | "))
	for i, fault := range faults {
		chart := filepath.Join(b.scratch, fmt.Sprint("fault", i), "app")
		plant(chart, fault.old, fault.planted)
		row := []string{fault.name}
		for _, checker := range b.checkers(chart, "--upgrade-from", correctChart) {
			verdict := "passes"
			if checker.run().status != 0 {
				verdict = "**fails**"
			}
			row = append(row, verdict)
		}
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
	for chart := range strings.FieldsSeq(b.charts) {
		costs := measure(11, b.checkers(chart)...)
		for i, name := range checkerNames {
			fmt.Printf("%s, %s: %s; %.1f times crdgate's time\n", filepath.Base(chart), name, costs[i], costs[i].seconds/costs[0].seconds)
		}
	}
}

// plant writes a copy of the correct chart with some text replaced.
func plant(chart, old, planted string) {
	must(os.CopyFS(chart, os.DirFS(correctChart)))
	isPlanted := old == ""
	for _, name := range []string{"crds/plans.yaml", "templates/app.yaml"} {
		file := filepath.Join(chart, name)
		text, err := os.ReadFile(file)
		must(err)
		isPlanted = isPlanted || strings.Contains(string(text), old)
		must(os.WriteFile(file, []byte(strings.ReplaceAll(string(text), old, planted)), 0o644))
	}
	if !isPlanted {
		log.Fatalf("%s does not have %q", correctChart, old)
	}
}
