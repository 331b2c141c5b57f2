// Package collector tunes the garbage collector. Its path sorts before those of the Kubernetes libraries and it imports
// none of them, so it is initialised first, and their start-up gains too.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// ballast keeps the collector from running all the time, since the server's code makes much garbage and keeps little.
// It is never touched, and takes no memory; unlike a memory limit, it does no harm on large input.
var ballast = make([]byte, 48<<20)

func init() {
	if os.Getenv("GOGC") == "" {
		limitGrowth()
	}
}

// limitGrowth keeps a large heap, such as a platform's, from doubling between cycles. It runs again after each cycle.
func limitGrowth() {
	const room, leastPercent, usualPercent = 160 << 20, 45, 100
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), uint64(len(ballast)))
	debug.SetGCPercent(min(max(int(100*room/live), leastPercent), usualPercent))
	// Nothing refers to this, so the next cycle frees it.
	runtime.AddCleanup(new([16]int), func(struct{}) { limitGrowth() }, struct{}{})
}
