package sandbox

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// The limits of one render. The largest public charts take about a second, 100 MiB and 5 MiB of output.
const (
	MaxTime        = 20 * time.Second
	maxMemoryBytes = 1 << 30
	maxOutputBytes = 64 << 20
	// maxStackBytes has room for the 1,000 nested includes that Helm allows.
	maxStackBytes = 64 << 20
)

// LimitError says that a render was stopped.
type LimitError struct {
	// Limit is one of time, memory, output and depth.
	Limit   string
	problem string
}

func (e *LimitError) Error() string {
	return e.problem
}

var (
	errTime   = &LimitError{"time", fmt.Sprintf("its templates run past the limit of %.0f seconds", MaxTime.Seconds())}
	errMemory = &LimitError{"memory", fmt.Sprintf("its templates take more than the limit of %d GiB of memory", maxMemoryBytes>>30)}
	errOutput = &LimitError{"output", fmt.Sprintf("its templates write more than the limit of %d MiB", maxOutputBytes>>20)}
	errDepth  = &LimitError{"depth", "its templates call themselves without end, or print a map that contains itself"}
)

// limitProcess sets the limits that the runtime enforces.
func limitProcess() {
	debug.SetMaxStack(maxStackBytes)
	// The collector works hard before the limit, so that garbage does not count.
	debug.SetMemoryLimit(maxMemoryBytes * 3 / 4)
}

// watch ends the process if it passes a limit before done is closed.
func watch(done <-chan struct{}) {
	// The parent keeps the time. This is for a child that has lost it.
	abandoned := time.After(MaxTime + time.Second)
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for {
		select {
		case <-done:
			return
		case <-abandoned:
			die(errTime)
		case <-ticker.C:
			if metrics.Read(heap); heap[0].Value.Uint64() > maxMemoryBytes {
				die(errMemory)
			}
		}
	}
}

// die leaves the cause where the runtime leaves its own.
func die(cause error) {
	fmt.Fprintln(os.Stderr, cause)
	os.Exit(1)
}
