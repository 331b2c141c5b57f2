package kustomize

import (
	"reflect"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
)

// kustomize can note each object's origin, but then also notes every patch on every object, at a cost that grows
// with the cube of their number. So a built object is matched to its input by what it is.

// originsOf returns the origin of each object.
func (s *survey) originsOf(built []worker.Built) []*origin {
	m := matching{inputs: s.inputs, isTaken: make([]bool, len(s.inputs)), byName: map[[2]string][]int{}}
	for i, in := range s.inputs {
		for _, name := range in.names {
			m.byName[[2]string{in.kind, name}] = append(m.byName[[2]string{in.kind, name}], i)
		}
	}
	origins := make([]*origin, len(built))
	for i, each := range built {
		origins[i] = &origin{built: each.Value, index: -1, edits: s.edits}
	}
	// The sure matches go first, so that a doubtful one cannot take their inputs.
	for _, candidates := range []func(*manifest.Object) []int{m.sameIdentity, m.sameName, m.all} {
		for _, o := range origins {
			if object := (&manifest.Object{Value: o.built}); o.index < 0 {
				o.index = m.take(object, candidates(object))
			}
		}
	}
	for _, o := range origins {
		if o.index >= 0 {
			o.input = s.inputs[o.index]
		} else {
			o.input = s.unknownInput(&manifest.Object{Value: o.built})
		}
	}
	return origins
}

type matching struct {
	inputs  []*input
	isTaken []bool
	// byName has the indexes of the inputs under their kind and each of their names.
	byName map[[2]string][]int
}

// hashLength is that of the suffix of a generated name, with its dash.
const hashLength = 11

func (m matching) sameName(built *manifest.Object) []int {
	kind, name := built.Kind(), built.Name()
	unhashed := slices.Clone(m.byName[[2]string{kind, name[:max(len(name)-hashLength, 0)]}])
	generated := slices.DeleteFunc(unhashed, func(i int) bool { return !m.inputs[i].isGenerator })
	return slices.Concat(m.byName[[2]string{kind, name}], generated)
}

func (m matching) sameIdentity(built *manifest.Object) []int {
	namespace := built.Text("metadata", "namespace")
	return slices.DeleteFunc(m.sameName(built), func(i int) bool {
		return m.inputs[i].namespace != namespace || !m.inputs[i].endsUpAs(built.Name())
	})
}

func (m matching) all(*manifest.Object) (indexes []int) {
	for i, in := range m.inputs {
		if in.Object != nil && !m.isTaken[i] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// take returns the free candidate that is most like an object, or -1. Of equals it is the first, as kustomize keeps their order.
func (m matching) take(built *manifest.Object, candidates []int) int {
	candidates = slices.DeleteFunc(candidates, func(i int) bool { return m.isTaken[i] })
	if len(candidates) == 0 {
		return -1
	}
	best, bestLikeness := candidates[0], 0
	for _, i := range candidates {
		if likeness := m.inputs[i].likeness(built); likeness > bestLikeness {
			best, bestLikeness = i, likeness
		}
	}
	m.isTaken[best] = true
	return best
}

func (in *input) endsUpAs(name string) bool {
	isHashed := in.isGenerator && strings.HasPrefix(name, in.lastName()) && len(name) == len(in.lastName())+hashLength
	return isHashed || name == in.lastName()
}

func (in *input) likeness(built *manifest.Object) (score int) {
	isSameAt := func(key string) bool { return reflect.DeepEqual(in.Key(key).Value(), built.Value[key]) }
	signs := []bool{
		in.kind == built.Kind(), in.endsUpAs(built.Name()), slices.Contains(in.names, built.Name()), isSameAt("apiVersion"),
		in.namespace == built.Text("metadata", "namespace"), isSameAt("spec") && isSameAt("data"),
	}
	// Each sign outweighs all that follow it.
	for _, holds := range signs {
		score *= 2
		if holds {
			score++
		}
	}
	return score
}

// unknownInput stands for the input of an object that a plugin's configuration has made, or that only kustomize can read.
func (s *survey) unknownInput(built *manifest.Object) *input {
	in := &input{Spot: s.flux.Key("path"), isGenerator: true, kind: built.Kind(), names: []string{built.Name()}}
	if in.Object != nil {
		return in
	}
	place := s.files.source.PlaceOf(s.folder)
	if len(s.kustomizations) > 0 {
		place = s.kustomizations[0].place
	}
	blank, _ := (&manifest.File{Name: place.Name, Revision: place.Revision, Text: "{}"}).Objects()
	in.Spot = manifest.Spot{Object: blank[0]}
	return in
}
