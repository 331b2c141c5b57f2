//go:build unix

// Command bench times crdgate beside its peers, and prints the ratios. Run it with "make bench".
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

type bench struct {
	overlayFolder                 string
	corpus, small, tools, scratch string
	// platformArguments follow "crdgate platform", and released is a crdgate of the last release.
	platformArguments, released string
	// repository has a committed .crdgate.yaml, and leaf is one of its charts.
	repository, leaf string
	// schemas is a folder of JSON schemas for kubeconform, and charts are real ones to time the tools on.
	schemas, charts string
}

func main() {
	var b bench
	flag.StringVar(&b.corpus, "corpus", "", "folder of CRDs, one a file")
	flag.StringVar(&b.small, "small", "testdata/example/crds", "folder of a few CRDs, for start-up time")
	flag.StringVar(&b.tools, "tools", ".tools/bench", "folder that holds the peers")
	flag.StringVar(&b.platformArguments, "platform", "", "the arguments of crdgate platform, with no spaces within one")
	flag.StringVar(&b.overlayFolder, "overlay", "", "a kustomize folder, to build beside kustomize")
	flag.StringVar(&b.released, "released", "", "a crdgate of the last release, to measure beside this one")
	flag.StringVar(&b.repository, "repository", "", "a git repository with a committed .crdgate.yaml, for --only-new")
	flag.StringVar(&b.leaf, "leaf", "", "the chart to change in it, from its root")
	flag.StringVar(&b.schemas, "schemas", "", "a folder of strict, standalone JSON schemas, for kubeconform")
	flag.StringVar(&b.charts, "charts", "", "the folders of real charts, with spaces between them")
	only := flag.String("only", "", "run only the benchmarks whose names match this")
	flag.Parse()
	if b.corpus == "" {
		log.Fatal("name a folder of CRDs: make bench CORPUS=DIR")
	}
	var err error
	b.scratch, err = os.MkdirTemp("", "crdgate-bench")
	must(err)
	for _, each := range []struct {
		name string
		run  func()
	}{
		{"validate", b.validate}, {"scale", b.scale}, {"generate", b.generate}, {"diff", b.diff}, {"chart", b.chart},
		{"platform", b.platform}, {"only-new", b.onlyNew}, {"growth", b.growth}, {"compare", b.compare},
		{"overlay", b.overlay}, {"explore", b.explore},
	} {
		if regexp.MustCompile(*only).MatchString(each.name) {
			each.run()
		}
	}
	must(os.RemoveAll(b.scratch))
}

func crdgate(words ...string) command {
	return command{append([]string{"bin/crdgate"}, words...), 1}
}

func (b bench) peer(name string, maxStatus int, words ...string) command {
	return command{append([]string{filepath.Join(b.tools, name)}, words...), maxStatus}
}

// corpusFiles calls visit with the name and text of each file.
func (b bench) corpusFiles(visit func(name, text string)) {
	must(fs.WalkDir(os.DirFS(b.corpus), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !source.IsManifestName(name) {
			return err
		}
		data, err := os.ReadFile(filepath.Join(b.corpus, name))
		visit(name, string(data))
		return err
	}))
}

// add appends to a file in the scratch folder. Nothing large is held, because a child starts with its parent's peak of memory.
func (b bench) add(name, text string) {
	path := filepath.Join(b.scratch, name)
	must(os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	must(err)
	_, err = file.WriteString(text)
	must(err)
	must(file.Close())
}

func (b bench) validate() {
	for _, each := range []struct {
		folder string
		rounds int
	}{{b.corpus, 5}, {b.small, 21}} {
		commands := []command{crdgate("validate", each.folder), b.peer("kubectl-validate", 1, "--version", "1.30", each.folder)}
		if b.released != "" {
			commands = append(commands, command{[]string{b.released, "validate", each.folder}, 1})
		}
		costs := measure(each.rounds, commands...)
		fmt.Printf("validate %s: crdgate %s; kubectl-validate %s; %.1f times its speed\n",
			each.folder, costs[0], costs[1], costs[1].seconds/costs[0].seconds)
		if b.released != "" {
			fmt.Printf("  the last release: %s; crdgate takes %.2f times its time\n", costs[2], costs[0].seconds/costs[2].seconds)
		}
	}
}

func (b bench) scale() {
	b.corpusFiles(func(name, text string) {
		b.add("one.yaml", "---\n"+strings.TrimSuffix(text, "\n")+"\n")
		for i := range 10 {
			b.add(filepath.Join("ten", fmt.Sprint(i), name), text)
		}
	})
	tenfold, oneFile := filepath.Join(b.scratch, "ten"), filepath.Join(b.scratch, "one.yaml")
	costs := measure(5, crdgate("validate", b.corpus), crdgate("validate", tenfold), crdgate("validate", oneFile))
	fmt.Printf("ten times the corpus: %s; %.1f times the time, %.2f times the memory\n",
		costs[1], costs[1].seconds/costs[0].seconds, costs[1].mebibytes/costs[0].mebibytes)
	fmt.Printf("the corpus as one file: %s; %.1f cores busy\n", costs[2], costs[2].cpuSeconds/costs[2].seconds)
}

func (b bench) generate() {
	for _, packages := range []string{"./testdata/example/api/...", "k8s.io/api/batch/v1"} {
		words := []string{"crd", "paths=" + packages, "output:crd:dir=" + filepath.Join(b.scratch, "crds")}
		costs := measure(11, command{append([]string{"bin/crdgate-gen"}, words...), 0}, b.peer("controller-gen", 0, words...))
		fmt.Printf("generate %s: crdgate-gen %s; controller-gen %s; %.2f times its time\n",
			packages, costs[0], costs[1], costs[0].seconds/costs[1].seconds)
	}
}

// diff bounds one string in each of ten CRDs, spread evenly over the corpus.
func (b bench) diff() {
	text := regexp.MustCompile(`(?ms)^ +spec:$.*?^( +)type: string$`)
	count, seen, changed := 0, 0, 0
	b.corpusFiles(func(string, string) { count++ })
	b.corpusFiles(func(name, crd string) {
		if at := text.FindStringSubmatchIndex(crd); at != nil && changed*count <= seen*10 {
			crd = crd[:at[1]] + "\n" + crd[at[2]:at[3]] + "not: {enum: [a]}" + crd[at[1]:]
			changed++
		}
		seen++
		b.add(filepath.Join("changed", name), crd)
	})
	costs := measure(5, crdgate("diff", b.corpus, filepath.Join(b.scratch, "changed")), crdgate("validate", b.corpus))
	fmt.Printf("diff with %d changed CRDs: %s; %.2f times one validate\n", changed, costs[0], costs[0].seconds/costs[1].seconds)
}

// chart renders a tenth of the corpus from files, beside templates that look things up.
func (b bench) chart() {
	seen := 0
	b.corpusFiles(func(_, crd string) {
		seen++
		if seen%10 == 0 {
			b.add(fmt.Sprintf("chart/definitions/%d.yaml", seen), crd)
		}
	})
	b.add("chart/Chart.yaml", "{apiVersion: v2, name: bench, version: 0.1.0}")
	b.add("chart/templates/crds.yaml",
		"{{- range $path, $_ := .Files.Glob \"definitions/*\" }}\n---\n{{ $.Files.Get $path }}\n{{- end }}\n")
	for i := range 40 {
		b.add(fmt.Sprintf("chart/templates/%d.yaml", i), fmt.Sprintf(`{{- $old := lookup "v1" "Secret" .Release.Namespace "login-%d" }}
apiVersion: v1
kind: Secret
metadata: {name: login-%[1]d}
data:
  password: {{ dig "data" "password" (randAlphaNum 12 | b64enc) $old }}
`, i))
	}
	large := filepath.Join(b.scratch, "chart")
	for folder, crds := range map[string]string{large: filepath.Join(large, "definitions"), "testdata/charts/probe": ""} {
		commands := []command{crdgate("chart", folder), b.peer("helm", 0, "template", folder)}
		if crds != "" {
			commands = append(commands, crdgate("validate", crds))
		}
		costs := append(measure(9, commands...), cost{})
		fmt.Printf("chart %s: crdgate %s; helm template %s; validate %.3f s\n",
			filepath.Base(folder), costs[0], costs[1], costs[2].seconds)
	}
}
