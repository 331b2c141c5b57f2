package source

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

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

// Pool shares the cores among nested loops, so that many small files and one large one both use them all.
type Pool struct {
	spare atomic.Int64
}

// NewPool returns a pool in which the caller holds one core.
func NewPool() *Pool {
	pool := &Pool{}
	pool.spare.Store(int64(runtime.GOMAXPROCS(0) - 1))
	return pool
}

// Each runs work for 0 to count-1, in the caller and on any core that is or becomes free.
func (p *Pool) Each(count int, work func(i int)) {
	var next atomic.Int64
	var helpers sync.WaitGroup
	var loop func()
	loop = func() {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			if spare := p.spare.Load(); i+1 < count && spare > 0 && p.spare.CompareAndSwap(spare, spare-1) {
				helpers.Go(func() {
					defer p.spare.Add(1)
					loop()
				})
			}
			work(i)
		}
	}
	loop()
	p.spare.Add(1) // The caller's core is free while it waits.
	helpers.Wait()
	p.spare.Add(-1)
}
