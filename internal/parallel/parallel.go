// Package parallel runs independent checks on all cores.
package parallel

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each runs work for 0 to count-1, as many at a time as there are cores. Calls may nest.
func Each(count int, work func(i int)) {
	if count == 1 {
		work(0)
		return
	}
	var group errgroup.Group
	var next atomic.Int64
	// Workers last, since the server's code needs a deep stack, which each new goroutine would have to grow.
	for range min(count, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
			return nil
		})
	}
	_ = group.Wait() // No work returns an error.
}

// Map returns what work gives for each input, in the order of the inputs.
func Map[In, Out any](inputs []In, work func(In) Out) []Out {
	outputs := make([]Out, len(inputs))
	Each(len(inputs), func(i int) { outputs[i] = work(inputs[i]) })
	return outputs
}

// Guard turns a panic in the linked libraries into an error, so that one input cannot hide the others' findings.
func Guard(name string, work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot check %s: internal error: %v", name, cause)
		}
	}()
	work()
	return nil
}
