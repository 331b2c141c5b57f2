//go:build unix

package sandbox

import (
	"syscall"
	"time"
)

// processorTime returns what this process has used so far, on all cores.
func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for other arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
