// Package cluster is the one model of a cluster: the kinds that it serves, and the objects that it stores.
package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/btree"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/admission"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Cluster is what a cluster holds at one moment. It may be read and forked from several goroutines, but changed from only one.
type Cluster struct {
	options  rules.Options
	complete bool
	// forking guards the trees, whose Clone marks the nodes that are now shared.
	forking sync.Mutex
	objects *btree.BTreeG[*Object]
	crds    forkable[schema.GroupKind, *Object]
	// seen are the kinds of the objects that were there from the start, which shows that something serves them.
	seen    map[schema.GroupVersionKind]bool
	records forkable[UnitID, Record]
	journal []Change
	chain   *admission.Chain
	// reads is nil unless someone watches.
	reads *readLog
}

// ID is what makes two objects the same one.
type ID struct {
	GroupKind       schema.GroupKind
	Namespace, Name string
}

func (id ID) String() string {
	return id.GroupKind.Kind + " " + strings.TrimPrefix(id.Namespace+"/"+id.Name, "/")
}

func (id ID) compare(other ID) int {
	return cmp.Or(
		compareKinds(id.GroupKind, other.GroupKind),
		strings.Compare(id.Namespace, other.Namespace),
		strings.Compare(id.Name, other.Name),
	)
}

// New returns an open cluster with what every API server starts with.
func New(options rules.Options) *Cluster {
	c := &Cluster{
		options: options,
		chain:   &admission.Chain{},
		objects: btree.NewG(treeDegree, func(a, b *Object) bool { return a.ID.compare(b.ID) < 0 }),
		crds:    newForkable[schema.GroupKind, *Object](compareKinds),
		seen:    map[schema.GroupVersionKind]bool{},
		records: newForkable[UnitID, Record](compareUnits),
	}
	c.bootstrap()
	return c
}

// Fork returns a copy that changes on its own. The objects are shared, so its cost does not grow with their number.
func (c *Cluster) Fork() *Cluster {
	c.forking.Lock()
	defer c.forking.Unlock()
	return &Cluster{
		options:  c.options,
		complete: c.complete,
		objects:  c.objects.Clone(),
		crds:     c.crds.fork(),
		seen:     maps.Clone(c.seen),
		records:  c.records.fork(),
		chain:    c.chain,
		reads:    c.reads,
	}
}

// Options returns the settings that the cluster judges by.
func (c *Cluster) Options() rules.Options {
	return c.options
}

// SetComplete declares that what the cluster lacks is absent. In an open cluster it is only unknown.
func (c *Cluster) SetComplete() {
	c.complete = true
}

// IsComplete reports whether what the cluster lacks is known to be absent.
func (c *Cluster) IsComplete() bool {
	return c.complete
}

// Identify returns the ID that an object has when it is applied with a default namespace.
func (c *Cluster) Identify(object *manifest.Object, namespace string) ID {
	return c.IDOf(object.GVK().GroupKind(), cmp.Or(object.Text("metadata", "namespace"), namespace), object.Name())
}

// IDOf leaves out the namespace for a kind that is known to have none.
func (c *Cluster) IDOf(kind schema.GroupKind, namespace, name string) ID {
	if c.isClusterScoped(kind) {
		namespace = ""
	}
	return ID{GroupKind: kind, Namespace: namespace, Name: name}
}

// Get returns a stored object, or nil.
func (c *Cluster) Get(id ID) *Object {
	c.reads.add(Read{Object: id})
	object, _ := c.objects.Get(&Object{ID: id})
	return object
}

// List returns the objects of a kind in a namespace, or in all if that is "", sorted.
func (c *Cluster) List(kind schema.GroupKind, namespace string) (objects []*Object) {
	first := c.IDOf(kind, namespace, "")
	c.reads.add(Read{Object: first})
	c.objects.AscendGreaterOrEqual(&Object{ID: first}, func(object *Object) bool {
		matches := object.ID.GroupKind == kind && (first.Namespace == "" || object.ID.Namespace == first.Namespace)
		if matches {
			objects = append(objects, object)
		}
		return matches
	})
	return objects
}

// All returns every stored object, sorted.
func (c *Cluster) All() (objects []*Object) {
	c.reads.add(Read{})
	c.objects.Ascend(func(object *Object) bool {
		objects = append(objects, object)
		return true
	})
	return objects
}

// Delete removes an object. A CRD takes the objects of its kind with it, and a Namespace those in it.
func (c *Cluster) Delete(id ID) {
	deleted, found := c.objects.Delete(&Object{ID: id})
	if !found {
		return
	}
	c.journal = append(c.journal, Change{Deleted: deleted})
	var contents []*Object
	switch {
	case deleted.Definition != nil:
		contents = c.List(deleted.Definition.Defines(), "")
		c.crds.delete(deleted.Definition.Defines())
	case id.GroupKind == NamespaceKind:
		contents = slices.DeleteFunc(c.All(), func(object *Object) bool { return object.ID.Namespace != id.Name })
	}
	for _, object := range contents {
		c.objects.Delete(object)
	}
}
