package cluster

import (
	"cmp"
	"iter"
	"strings"

	"github.com/google/btree"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// treeDegree keeps small the nodes that a fork copies when it writes.
const treeDegree = 16

// forkable is a map whose forks share all that neither has changed. A platform makes thousands of them.
type forkable[K, V any] struct {
	tree *btree.BTreeG[entry[K, V]]
}

type entry[K, V any] struct {
	key   K
	value V
}

func newForkable[K, V any](compare func(a, b K) int) forkable[K, V] {
	return forkable[K, V]{btree.NewG(treeDegree, func(a, b entry[K, V]) bool { return compare(a.key, b.key) < 0 })}
}

func (f forkable[K, V]) fork() forkable[K, V] {
	return forkable[K, V]{f.tree.Clone()}
}

// get returns the zero value for a key that is not there.
func (f forkable[K, V]) get(key K) V {
	found, _ := f.tree.Get(entry[K, V]{key: key})
	return found.value
}

func (f forkable[K, V]) set(key K, value V) {
	f.tree.ReplaceOrInsert(entry[K, V]{key, value})
}

func (f forkable[K, V]) delete(key K) {
	f.tree.Delete(entry[K, V]{key: key})
}

func (f forkable[K, V]) all() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		f.tree.Ascend(func(each entry[K, V]) bool { return yield(each.key, each.value) })
	}
}

func compareKinds(a, b schema.GroupKind) int {
	return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Group, b.Group))
}

// compareUnits leaves out the scope, which follows from the kind.
func compareUnits(a, b UnitID) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Kind, b.Kind))
}
