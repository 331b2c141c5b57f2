// Package headstart does what must come before the Kubernetes libraries start, which takes most of a small run.
// Go initialises packages in the order of their paths, as far as their imports allow. A test holds this one to that.
package headstart

import (
	"os"

	"github.com/cozystack/crdgate/internal/sandbox/process"
)

// ballast keeps the collector from running all the time, since the server's code makes much garbage and keeps little.
// It is never touched, and takes no memory; unlike a memory limit, it does no harm on large input.
var ballast []byte //nolint:unused // Only the collector looks at it.

func init() {
	// No flag has been parsed yet. Without this, a small chart would wait for two start-ups, one after the other.
	if len(os.Args) > 1 && os.Args[1] == "chart" {
		process.Warm("helm")
	}
	const ballastBytes = 40 << 20
	if len(os.Args) > 1 { // A child has no arguments, and its own settings.
		ballast = make([]byte, ballastBytes)
	}
}
