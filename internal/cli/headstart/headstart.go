// Package headstart does what must come before the Kubernetes libraries start, which takes most of a small run.
// Go initialises packages in the order of their paths, as far as their imports allow. A test holds this one to that.
package headstart

import (
	"os"

	"github.com/cozystack/crdgate/internal/sandbox/process"
)

func init() {
	// No flag has been parsed yet. Without this, a small chart would wait for two start-ups, one after the other.
	if len(os.Args) > 1 && os.Args[1] == "chart" {
		process.Warm("helm")
	}
}
