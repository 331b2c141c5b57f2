package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// onlyNew changes a clone of a repository: first a file beside the charts that nothing reads, then one chart.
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
	plain := command{[]string{program, "check"}, 1}
	onlyNew := command{[]string{program, "check", "--base", "HEAD", "--only-new"}, 1}
	plan := command{[]string{program, "plan", "--base", "HEAD"}, 1}
	for _, change := range []struct{ name, file string }{
		{"a file that nothing reads", filepath.Join(filepath.Dir(b.leaf), "unread.yaml")},
		{"one chart", filepath.Join(b.leaf, "values.yaml")},
	} {
		b.add(filepath.Join("clone", change.file), "\n# changed\n")
		costs := measure(9, plain, onlyNew, plan)
		fmt.Printf("a change to %s: check %s\n", change.name, costs[0])
		for i, name := range []string{"--only-new", "plan"} {
			fmt.Printf("  %s: %s; %.2f times the processor time\n", name, costs[i+1], costs[i+1].cpuSeconds/costs[0].cpuSeconds)
		}
	}
	must(os.Chdir(home))
}
