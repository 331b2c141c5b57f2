package input

import (
	"fmt"
	"runtime"
	"sync"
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

// Pool runs work on all cores. Work may add more work.
type Pool struct {
	slots chan struct{}
	group sync.WaitGroup
}

// NewPool returns an idle pool.
func NewPool() *Pool {
	return &Pool{slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// Go runs work on a free core or, if there is none, in the caller: a queue would hold every input at once.
func (p *Pool) Go(work func()) {
	select {
	case p.slots <- struct{}{}:
		p.group.Go(func() {
			defer func() { <-p.slots }()
			work()
		})
	default:
		work()
	}
}

// Wait returns once all work is done.
func (p *Pool) Wait() {
	p.group.Wait()
}
