package sandbox

import (
	"syscall"
	"time"
)

// processorTime returns what this process has used so far, on all cores.
func processorTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	// Neither fails for the process itself.
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	const tick = 100 * time.Nanosecond
	ticks := func(t syscall.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return (ticks(kernel) + ticks(user)) * tick
}
