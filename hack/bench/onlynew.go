package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// onlyNew changes a clone of a repository: first a file that is no input, then one chart.
func (b bench) onlyNew() {
	if b.repository == "" || b.leaf == "" {
		fmt.Println("only-new: not measured; give REPOSITORY and LEAF")
		return
	}
	clone := filepath.Join(b.scratch, "clone")
	must(exec.Command("git", "clone", "--quiet", b.repository, clone).Run())
	program, err := filepath.Abs("bin/crdgate")
	must(err)
	home, err := os.Getwd()
	must(err)
	must(os.Chdir(clone))
	full := command{[]string{program, "check", "--base", "HEAD"}, 1}
	onlyNew := command{[]string{program, "check", "--base", "HEAD", "--only-new"}, 1}

	b.add("clone/NOTES.txt", "no input\n")
	costs := measure(3, full, onlyNew)
	b.add(filepath.Join("clone", b.leaf, "values.yaml"), "\n# changed\n")
	costs = append(costs, measure(3, onlyNew)...)
	must(os.Chdir(home))
	fmt.Printf("check --base: %s\n", costs[0])
	for i, change := range []string{"no input", "one chart"} {
		own := costs[i+1]
		fmt.Printf("--only-new, a change to %s: %s; %.2f of its processor time\n", change, own, own.cpuSeconds/costs[0].cpuSeconds)
	}
}
