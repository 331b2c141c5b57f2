package main

import (
	"fmt"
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
