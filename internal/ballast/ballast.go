// Package ballast paces the collector. The server's code makes much garbage and keeps little, so a small heap is given
// room. A platform keeps much, so a large one is given less than its own size again.
// Both programs import it for that effect, which begins before the Kubernetes libraries start.
package ballast

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const pieces, pieceSize = 40, 1 << 20

// ballast is never touched, and takes no memory. Unlike a memory limit, it does no harm on large input.
// It is in pieces, because the runtime clears all of an allocation that overlaps a page which has been used before.
var ballast [pieces][]byte

func init() {
	if len(os.Args) <= 1 {
		return // A sandbox's child has no arguments, and its own settings.
	}
	// The server's code links the profiler, which would sample allocations for nobody.
	runtime.MemProfileRate = 0
	percent := debug.SetGCPercent(-1) // Else each doubling on the way would start a collection.
	for i := range ballast {
		ballast[i] = make([]byte, pieceSize)
	}
	debug.SetGCPercent(percent)
	if os.Getenv("GOGC") == "" {
		paceAfterCollection()
	}
}

func paceAfterCollection() {
	// The next collection finds this unreachable.
	runtime.AddCleanup(new([]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(growthOf(live[0].Value.Uint64()))
		paceAfterCollection()
	}, struct{}{})
}

// growthOf returns by how many percent a heap may grow until the next collection.
func growthOf(live uint64) int {
	const room, least, most = 200 << 20, 40, 100
	return int(min(max(100*room/max(live, 1), least), most))
}
