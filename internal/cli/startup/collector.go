package startup

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// ballast keeps the collector from running all the time, since the server's code makes much garbage and keeps little.
// It is never touched, and takes no memory; unlike a lasting memory limit, it does no harm on large input.
var ballast []byte //nolint:unused // Only the collector looks at it.

const ballastBytes = 40 << 20

// growth says by how many percent the heap may grow before the next cycle.
type growth func(live int) int

const leastPercent = 38

// usualGrowth keeps a large heap from doubling between cycles.
func usualGrowth(live int) int {
	const room, mostPercent = 160 << 20, 100
	return min(max(100*room/live, leastPercent), mostPercent)
}

// platformGrowth takes early the memory that a platform needs in the end, since its cluster only grows.
func platformGrowth(live int) int {
	const heap, mostPercent = 520 << 20, 200
	return min(max(100*(heap-live)/live, leastPercent), mostPercent)
}

// startCollector puts off the first cycle, which the ballast would set off at once, so that a small run has none.
// A memory limit does that safely: if it is lifted late, cycles come sooner, and the heap does not swell.
func startCollector(percent growth) {
	const firstLimit = 3 * ballastBytes
	usersLimit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(firstLimit, usersLimit))
	debug.SetGCPercent(-1)
	afterNextCycle(func() {
		limitGrowth(percent)
		debug.SetMemoryLimit(usersLimit)
	})
}

// limitGrowth runs again after each cycle.
func limitGrowth(percent growth) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	debug.SetGCPercent(percent(max(int(sample[0].Value.Uint64()), ballastBytes)))
	afterNextCycle(func() { limitGrowth(percent) })
}

func afterNextCycle(work func()) {
	// Nothing refers to the array, so the next cycle frees it.
	runtime.AddCleanup(new([16]int), func(work func()) { work() }, work)
}
