package plain

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// definitions are the CRDs of one side of a change. Each is judged only once an object needs it.
type definitions map[schema.GroupKind][]lazyDefinition

type lazyDefinition struct {
	object *manifest.Object
	judge  func() *cluster.Definition
}

func (d definitions) add(crd *manifest.Object, options rules.Options) {
	kind := (&cluster.Definition{Object: crd}).Defines()
	judge := sync.OnceValue(func() *cluster.Definition { return cluster.Define(crd, options) })
	d[kind] = append(d[kind], lazyDefinition{object: crd, judge: judge})
}

// nearest returns the CRD of an object's kind. Of several, it is the one whose path starts most like the object's.
func (d definitions) nearest(object *manifest.Object) (lazyDefinition, bool) {
	copies := d[object.GVK().GroupKind()]
	if len(copies) == 0 {
		return lazyDefinition{}, false
	}
	shared := func(each lazyDefinition) (length int) {
		a := each.object.FileName()
		b := object.FileName()
		for length < min(len(a), len(b)) && a[length] == b[length] {
			length++
		}
		return length
	}
	return slices.MaxFunc(copies, func(a, b lazyDefinition) int { return cmp.Compare(shared(a), shared(b)) }), true
}

func (d definitions) putFor(object *manifest.Object, c *cluster.Cluster) {
	if crd, found := d.nearest(object); found {
		c.Put(cluster.Write{Object: crd.object, Definition: crd.judge()})
	}
}

// change is the objects of two revisions, applied one after the other.
type change struct {
	start            *cluster.Cluster
	oldCRDs, newCRDs definitions
	// previous maps a new object to the old one that it is applied over.
	previous map[*manifest.Object]*manifest.Object
}

// newChange pairs the objects of two sides, which include their CRDs.
func newChange(c *cluster.Cluster, old, updated []*manifest.Object) change {
	ch := change{start: c, oldCRDs: definitions{}, newCRDs: definitions{}, previous: map[*manifest.Object]*manifest.Object{}}
	copiesIn := func(objects []*manifest.Object, crds definitions) map[cluster.ID][]*manifest.Object {
		copies := map[cluster.ID][]*manifest.Object{}
		for _, object := range objects {
			if object.IsCRD() {
				crds.add(object, c.Options())
			}
			id := c.Identify(object, defaultNamespace)
			copies[id] = append(copies[id], object)
		}
		return copies
	}
	oldCopies := copiesIn(old, ch.oldCRDs)
	for id, copies := range copiesIn(updated, ch.newCRDs) {
		ch.pair(oldCopies[id], copies)
	}
	return ch
}

// checkChanges reports what is wrong with the new objects and was not with the old.
func checkChanges(c *cluster.Cluster, old []*manifest.Object, updated []written) (result finding.Result) {
	var objects []*manifest.Object
	var resources []written
	patches := crdPatches{}
	for _, each := range updated {
		objects = append(objects, each.object)
		if each.object.IsCRD() {
			patches.add(each)
		} else {
			resources = append(resources, each)
		}
	}
	patches.note(resources)
	ch := newChange(c, old, objects)
	checked := parallel.Map(resources, func(resource written) (own finding.Result) {
		if err := parallel.Guard(resource.object.FileName(), func() { own = ch.check(resource) }); err != nil {
			own.Fail(err)
		}
		return own
	})
	for _, own := range checked {
		result.Add(own)
	}
	return result
}

// pair matches the copies of one object by their paths. Each is used once, since a further copy is for another cluster.
func (ch change) pair(old, updated []*manifest.Object) {
	type match struct {
		old, updated *manifest.Object
		likeness     int
	}
	var matches []match
	for _, before := range old {
		for _, after := range updated {
			likeness := 2 * source.SharedTail(before.FileName(), after.FileName(), filepath.Base)
			if reflect.DeepEqual(before.Value, after.Value) {
				likeness++
			}
			matches = append(matches, match{before, after, likeness})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.likeness, a.likeness) })
	taken := map[*manifest.Object]bool{}
	for _, each := range matches {
		if !taken[each.old] && ch.previous[each.updated] == nil {
			taken[each.old] = true
			ch.previous[each.updated] = each.old
		}
	}
}

func (ch change) check(resource written) (result finding.Result) {
	if skip, skipped := resource.isFragment(); skipped {
		result.Skip(skip)
		return result
	}
	c := ch.start.Fork()
	write := writeOf(resource.object)
	var known []finding.Finding
	old := ch.previous[resource.object]
	if old == nil {
		ch.oldCRDs.putFor(resource.object, c)
	} else {
		ch.oldCRDs.putFor(old, c)
		stored := writeOf(old)
		stored.DryRun = false
		answer := c.Write(stored)
		known = withAPIMistakes(answer, old, nil, c).Findings
		write.Alone = !answer.Judged || answer.Refused && !resource.wasMended(old, answer.Findings)
	}
	ch.newCRDs.putFor(resource.object, c)
	answer := withAPIMistakes(c.Write(write), resource.object, nil, c)
	answer.Findings = finding.Without(answer.Findings, known)
	if old != nil {
		answer.Findings = slices.DeleteFunc(answer.Findings, func(found finding.Finding) bool {
			return found.About == finding.AboutStored && written{object: old}.isFromPlaceholder(found, old.Placeholders())
		})
	}
	return resource.account(answer, c.Options())
}

// wasMended reports whether the old copy of a resource was stored despite its findings. What may still fix the resource
// is taken to have fixed it then.
func (w written) wasMended(old *manifest.Object, findings []finding.Finding) bool {
	w.object = old
	return !finding.HasError(w.dropUnreliable(findings).Findings)
}
