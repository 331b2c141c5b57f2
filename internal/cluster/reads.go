package cluster

import (
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Read is one thing that was asked of a cluster, whatever the answer. At most one field is set, and with none it is everything.
type Read struct {
	// Object is a list if it has no name.
	Object ID
	// API is a question to discovery. It has no version if any counts, and no kind if it is about a whole group.
	API    schema.GroupVersionKind
	Record UnitID
}

type readLog struct {
	mutex sync.Mutex
	seen  map[Read]bool
}

func (l *readLog) add(read Read) {
	if l == nil {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.seen[read] = true
}

// Watch notes what is read of the cluster and of the forks that are made of it, until stop returns that.
func (c *Cluster) Watch() (stop func() map[Read]bool) {
	log := &readLog{seen: map[Read]bool{}}
	c.reads = log
	return func() map[Read]bool {
		c.reads = nil
		log.mutex.Lock()
		defer log.mutex.Unlock()
		return maps.Clone(log.seen)
	}
}
