package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// explore measures one more variant of each chart against a plain run, in wall time.
func (b bench) explore() {
	if b.charts == "" {
		fmt.Println("explore: not measured; give CHARTS")
		return
	}
	for chart := range strings.FieldsSeq(b.charts) {
		explored := crdgate("chart", chart, "--explore", "-o", "json")
		output, _ := exec.Command(explored.words[0], explored.words[1:]...).Output() // Findings make the status 1.
		var report struct {
			Summary struct {
				Variants int `json:"variants"`
			} `json:"summary"`
		}
		must(json.Unmarshal(output, &report))
		costs := measure(5, crdgate("chart", chart), explored)
		each := (costs[1].seconds - costs[0].seconds) / float64(report.Summary.Variants)
		fmt.Printf("explore %s: %s, in %d renders, %.1f cores busy; one takes %.3f of a plain run (%s)\n", filepath.Base(chart),
			costs[1], report.Summary.Variants, costs[1].cpuSeconds/costs[1].seconds, each/costs[0].seconds, costs[0])
	}
}
