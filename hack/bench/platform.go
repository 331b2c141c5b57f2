package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// platform measures against the last release's validate on the corpus, a yardstick that does not move.
func (b bench) platform() {
	if b.platformArguments == "" || b.released == "" {
		fmt.Println("platform: not measured; give PLATFORM and RELEASED")
		return
	}
	yardstick := command{[]string{b.released, "validate", b.corpus}, 1}
	whole := crdgate(append([]string{"platform"}, strings.Fields(b.platformArguments)...)...)
	costs := measure(7, yardstick, whole)
	fmt.Printf("platform: %s, %.1f cores busy; %.1f times the processor time of the last release's validate\n",
		costs[1], costs[1].cpuSeconds/costs[1].seconds, costs[1].cpuSeconds/costs[0].cpuSeconds)
}

// overlayApplication deploys to another cluster, so that the Applications among its objects are not followed.
const overlayApplication = `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: overlay}, spec: {
  project: default, source: {repoURL: "https://example.com/tree", path: %q}, destination: {name: other, namespace: default}}}`

// overlay measures a run that does little but build one folder of a clone, against kustomize itself.
func (b bench) overlay() {
	if b.overlayFolder == "" {
		fmt.Println("overlay: not measured; give OVERLAY")
		return
	}
	output, err := exec.Command("git", "-C", b.overlayFolder, "rev-parse", "--show-toplevel", "--show-prefix").Output()
	must(err)
	root, within, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	entry := filepath.Join(b.scratch, "application.yaml")
	must(os.WriteFile(entry, fmt.Appendf(nil, overlayApplication, within), 0o600))
	own := crdgate("platform", entry, "--repo", "https://example.com/tree="+root)
	costs := measure(7, b.peer("kustomize", 0, "build", b.overlayFolder), own)
	fmt.Printf("overlay: %s; %.1f times the processor time of kustomize build\n", costs[1], costs[1].cpuSeconds/costs[0].cpuSeconds)
}
