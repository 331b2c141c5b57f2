// Package ballast keeps the collector from running all the time, since the server's code makes much garbage and keeps
// little. Both programs import it for that effect, which begins before the Kubernetes libraries start.
package ballast

import "os"

const size = 40 << 20

// ballast is never touched, and takes no memory. Unlike a memory limit, it does no harm on large input.
var ballast []byte //nolint:unused // Only the collector looks at it.

func init() {
	if len(os.Args) > 1 { // A sandbox's child has no arguments, and its own settings.
		ballast = make([]byte, size)
	}
}
