package cluster

import (
	"maps"
	"slices"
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
	// outer is the log of a watch that began earlier, or nil.
	outer *readLog
}

func (l *readLog) add(read Read) {
	if l == nil {
		return
	}
	l.outer.add(read)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.seen[read] = true
}

// Watch notes what is read of the cluster and of the forks that are made of it, until stop returns that.
func (c *Cluster) Watch() (stop func() map[Read]bool) {
	log := &readLog{seen: map[Read]bool{}, outer: c.reads}
	c.reads = log
	return func() map[Read]bool {
		c.reads = log.outer
		log.mutex.Lock()
		defer log.mutex.Unlock()
		return maps.Clone(log.seen)
	}
}

// Sight is what a cluster showed to some reads.
type Sight struct {
	objects  map[Read][]*Object
	records  map[UnitID]Record
	seen     map[schema.GroupVersionKind]bool
	complete bool
}

// SightOf returns what the cluster has for some reads.
func (c *Cluster) SightOf(reads map[Read]bool) Sight {
	sight := Sight{objects: map[Read][]*Object{}, records: map[UnitID]Record{}, seen: c.seen, complete: c.complete}
	for read := range reads {
		if read.Record == (UnitID{}) {
			sight.objects[read] = c.objectsFor(read)
		} else {
			sight.records[read.Record] = c.Record(read.Record)
		}
	}
	return sight
}

// Shows reports whether this cluster gives the same answers. The objects may come from other files.
func (c *Cluster) Shows(sight Sight) bool {
	for read, objects := range sight.objects {
		if !slices.EqualFunc(objects, c.objectsFor(read), (*Object).IsLike) {
			return false
		}
	}
	for unit, record := range sight.records {
		own := c.Record(unit)
		isSame := own.Revision == record.Revision && maps.Equal(own.Facts, record.Facts)
		if !isSame || !slices.EqualFunc(own.Objects, record.Objects, isWrittenAlike) {
			return false
		}
	}
	return c.complete == sight.complete && maps.Equal(c.seen, sight.seen)
}

func (c *Cluster) objectsFor(read Read) []*Object {
	switch id := read.Object; {
	case read == Read{}:
		return c.All()
	case id == ID{}:
		return c.servers(read.API)
	case id.Name == "":
		return c.List(id.GroupKind, id.Namespace)
	}
	if object := c.Get(read.Object); object != nil {
		return []*Object{object}
	}
	return nil
}

// servers returns the CRDs that a question to discovery is about.
func (c *Cluster) servers(api schema.GroupVersionKind) (crds []*Object) {
	c.reads.add(Read{API: api})
	if api.Kind != "" {
		if crd := c.crds.get(api.GroupKind()); crd != nil {
			return []*Object{crd}
		}
		return nil
	}
	for kind, crd := range c.crds.all() {
		if kind.Group == api.Group {
			crds = append(crds, crd)
		}
	}
	slices.SortFunc(crds, func(a, b *Object) int { return a.ID.compare(b.ID) })
	return crds
}
