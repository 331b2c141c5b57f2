package process

import (
	"os"
	"slices"
	"sync"
)

var pool struct {
	mutex sync.Mutex
	// idle are those that wait for a job, the most recently used last.
	all, idle []*Child
}

// Take returns a waiting child of a worker, if possible one whose last job had the key, or starts one.
func Take(worker, key string) (*Child, error) {
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	var taken *Child
	for _, c := range slices.Backward(pool.idle) {
		if c.worker == worker && (taken == nil || c.lastKey == key && taken.lastKey != key) {
			taken = c
		}
	}
	if taken == nil {
		started, err := startChild(worker)
		if err != nil {
			return nil, err
		}
		taken = started
		pool.all = append(pool.all, started)
	}
	pool.idle = without(pool.idle, taken)
	taken.lastKey = key
	return taken, nil
}

// Put keeps a child for the next job.
func Put(c *Child) {
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	if slices.Contains(pool.all, c) {
		pool.idle = append(pool.idle, c)
	}
}

// Stop ends a child that has been taken. It returns how that ended, and the start of its standard error.
func Stop(c *Child) (state *os.ProcessState, lastWords string) {
	c.stop()
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	pool.all = without(pool.all, c)
	return c.command.ProcessState, string(c.stderr.text)
}

func without(all []*Child, c *Child) []*Child {
	return slices.DeleteFunc(all, func(other *Child) bool { return other == c })
}

// Warm starts a child if none is waiting, so that it gets ready while the caller does other work.
func Warm(worker string) {
	// The first job reports a child that cannot start.
	if c, err := Take(worker, ""); err == nil {
		Put(c)
	}
}

// Close ends all children. They would also end with the program, but after it.
func Close() {
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	for _, c := range pool.all {
		c.stop()
	}
	pool.all = nil
	pool.idle = nil
}
