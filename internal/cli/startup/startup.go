// Package startup does what must come before the Kubernetes libraries start, which takes most of a small run.
// Its path sorts before theirs and it imports none of them, so it is initialised first.
package startup

import (
	"os"

	"github.com/cozystack/crdgate/internal/render/helm/sandbox/process"
)

func init() {
	// No flag has been parsed yet. This only decides how fast a command runs.
	command := ""
	if len(os.Args) > 1 {
		command = os.Args[1]
	}
	if command == "chart" {
		process.Warm()
	}
	switch {
	case os.Getenv("GOGC") != "":
	case command == "platform":
		startCollector(platformGrowth)
	default:
		startCollector(usualGrowth)
	}
	ballast = make([]byte, ballastBytes)
}
