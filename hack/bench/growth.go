//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/manifest"
)

// growthCase writes an input of a size into a folder of the scratch folder, and returns crdgate's arguments for it.
type growthCase struct {
	name  string
	size  int
	write func(b bench, size int) []string
}

var growthCases = []growthCase{
	{"invalid resources in a List", 1000, func(b bench, size int) []string {
		item := "- apiVersion: example.com/v1\n  kind: Widget\n  metadata:\n    name: w%d\n  spec:\n    size: big\n    size: bigger\n"
		crd := b.put("crd.json", widgetCRD(`"size": {"type": "integer"}`))
		return []string{"validate", "--resources", crd, b.put("list.yaml", listHead+numbered(size, item, ""))}
	}},
	{"unready objects", 800, func(b bench, size int) []string {
		item := `{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w%d"}, "status": {}}`
		return []string{"ready", b.put("list.json", `{"kind": "List", "items": [`+numbered(size, item, ", ")+"]}")}
	}},
	{"invalid defaults", 500, func(b bench, size int) []string {
		fields := numbered(size, `"f%d": {"type": "integer", "maximum": 1, "default": 2}`, ",\n")
		return []string{"validate", b.put("crd.json", widgetCRD(fields))}
	}},
	{"findings in minified JSON", 500, func(b bench, size int) []string {
		return []string{"validate", b.put("crd.json", widgetCRD(numbered(size, `"f%d":{"type":"integer","max":1}`, ",")))}
	}},
	{"values of an enum that loses one", 1000, func(b bench, size int) []string {
		withEnum := func(count int) string {
			return widgetCRD(`"mode": {"type": "string", "enum": [` + numbered(count, `"v%d"`, ",\n") + "]}")
		}
		return []string{"diff", b.put("old.json", withEnum(size)), b.put("new.json", withEnum(size-1))}
	}},
	{"undeclared keys in one map", 3000, func(b bench, size int) []string {
		return []string{"validate", b.put("crd.json", widgetCRD(`"a": {"type": "string",`+numbered(size, `"key%d": 1`, ",\n")+"}"))}
	}},
	{"objects in a chart", 200, func(b bench, size int) []string {
		b.put("templates/all.yaml", fmt.Sprintf("{{- range until %d }}\n%s{{- end }}\n", size, fmt.Sprintf(appObjects, "{{ . }}")))
		return []string{"chart", filepath.Dir(b.put("Chart.yaml", chartFile))}
	}},
	{"units in a platform", 100, func(b bench, size int) []string {
		b.put("app/Chart.yaml", chartFile)
		b.put("app/templates/all.yaml", fmt.Sprintf(appObjects, "{{ .Release.Name }}"))
		releases := fmt.Sprintf(helmRelease, 0, "")
		for i := 1; i < size; i++ {
			releases += fmt.Sprintf(helmRelease, i, fmt.Sprintf("{name: app%d}", i/2))
		}
		return []string{"platform", "--root", b.scratch, filepath.Dir(b.put("cluster/releases.yaml", releases))}
	}},
	{"objects, each with a patch", 15, func(b bench, size int) []string {
		b.put("app/all.yaml", numbered(size, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, data: {}}\n", ""))
		kustomization := "resources: [all.yaml]\npatches:\n" + numbered(size, "- target: {name: c%d}\n"+addingPatch, "")
		return []string{"platform", "--root", b.scratch, filepath.Dir(b.put("app/kustomization.yaml", kustomization))}
	}},
	{"overlays that patch one CRD", 25, func(b bench, size int) []string {
		b.put("base/crd.json", widgetCRD(`"size": {"type": "integer"}`))
		b.put("base/kustomization.yaml", "resources: [crd.json]")
		for i := range size {
			const overlay = "resources: [../base]\npatches:\n- target: {kind: CustomResourceDefinition}\n" + addingPatch
			b.put(fmt.Sprintf("overlay%d/kustomization.yaml", i), overlay)
		}
		return []string{"validate", b.scratch}
	}},
}

const (
	listHead    = "apiVersion: v1\nkind: List\nitems:\n"
	addingPatch = `  patch: '[{"op": "add", "path": "/metadata/labels", "value": {"a": "b"}}]'` + "\n"
	chartFile   = "{apiVersion: v2, name: app, version: 0.1.0}"
	appObjects  = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%s
spec:
  selector:
    matchLabels: {app: a}
  template:
    metadata:
      labels: {app: a}
    spec:
      containers: [{name: a, image: a}]
`
	helmRelease = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app%d, namespace: flux-system}
spec:
  interval: 1h
  chart: {spec: {chart: ./app, sourceRef: {kind: GitRepository, name: flux-system}}}
  dependsOn: [%s]
`
)

func widgetCRD(fields string) string {
	return `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
"metadata": {"name": "widgets.example.com"},
"spec": {"group": "example.com", "names": {"kind": "Widget", "plural": "widgets"}, "scope": "Namespaced",
"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema":
{"type": "object", "properties": {"spec": {"type": "object", "properties": {` + fields + "}}}}}}]}}"
}

func numbered(count int, format, separator string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, separator)
}

// put is add that returns the file's path.
func (b bench) put(name, text string) string {
	b.add(name, text)
	return filepath.Join(b.scratch, name)
}

// growth gives each case ten times the input.
func (b bench) growth() {
	for i, each := range growthCases {
		var commands []command
		for _, size := range []int{each.size, 10 * each.size} {
			own := b
			own.scratch = filepath.Join(b.scratch, fmt.Sprintf("growth-%d-%d", i, size))
			commands = append(commands, crdgate(each.write(own, size)...))
		}
		costs := measure(3, commands...)
		fmt.Printf("%d %s: %s; ten times as many: %s; %.1f times the time\n",
			each.size, each.name, costs[0], costs[1], costs[1].seconds/costs[0].seconds)
	}
	b.corpusInOneFile()
}

// corpusInOneFile measures what costs nothing as folders: resources beside their CRDs, and a List as kubectl prints it.
func (b bench) corpusInOneFile() {
	list := b.put("corpus-list.yaml", listHead)
	withResources := b.put("corpus-resources.yaml", "")
	b.corpusFiles(func(name, text string) {
		crds, _ := (&manifest.File{Name: name, Text: text}).Objects() // What does not parse is no CRD.
		for _, crd := range crds {
			item, err := yaml.Marshal([]map[string]any{crd.Value})
			must(err)
			b.add("corpus-list.yaml", string(item))

			versionPath := manifest.VersionPath(0).Key("name")
			version, _ := versionPath.Get(crd.Value)
			b.add("corpus-resources.yaml", fmt.Sprintf("---\n%s\n---\napiVersion: %s/%s\nkind: %s\nmetadata: {name: a}\n",
				crd.Document.Text, crd.Text("spec", "group"), version, crd.Text("spec", "names", "kind")))
		}
	})
	costs := measure(3, crdgate("validate", b.corpus), crdgate("validate", "--resources", withResources),
		crdgate("diff", b.corpus, b.corpus), crdgate("diff", list, b.corpus))
	fmt.Printf("the corpus as one file, with a resource for each CRD: %s; %.1f times one validate\n",
		costs[1], costs[1].seconds/costs[0].seconds)
	fmt.Printf("diff against the corpus as a List: %s; as folders: %s\n", costs[3], costs[2])
}
