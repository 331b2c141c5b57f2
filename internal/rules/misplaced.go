package rules

import (
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// adviseOnField is the advice on a key that an object's kind does not declare where it is written.
func (p *pass) adviseOnField(patch typedpatch.Type, fault typedpatch.Fault) advice {
	shape := typedpatch.ShapeOf(fault.Value)
	nearest, isNear := suggest.Nearest(fault.Path.LastKey(), slices.Collect(maps.Keys(fault.Declared)))
	isMisspelt := isNear && fitsShape(fault.Declared[nearest], shape) && !p.has(fault.Path.Parent().Key(nearest))
	if isMisspelt || fault.Value == nil {
		return p.adviseOnKey(fault)
	}
	home, found := p.homeOf(patch, fault)
	if !found {
		return p.adviseOnKey(fault)
	}
	p.explain(home)
	if len(home) == 1 {
		return advice{hint: "this belongs at the top level"}
	}
	return advice{hint: "this belongs under " + placeWithPath(home.Parent(), p.builtIn)}
}

func fitsShape(declared, written typedpatch.Shape) bool {
	isScalar := written == typedpatch.String || written == typedpatch.Number
	return declared == written || declared == "" || declared == typedpatch.Scalar && isScalar
}

// homeOf looks in the maps around a key, nearest first, for one that declares it and does not have it yet.
func (p *pass) homeOf(patch typedpatch.Type, fault typedpatch.Fault) (manifest.Path, bool) {
	const reach = 3
	key := fault.Path.LastKey()
	ring := []manifest.Path{fault.Path.Parent()}
	seen := map[string]bool{ring[0].String(): true}
	for range reach + 1 {
		var next []manifest.Path
		for _, place := range ring {
			declared := declaredAt(patch, place)
			shape, isDeclared := declared[key]
			if isDeclared && fitsShape(shape, typedpatch.ShapeOf(fault.Value)) && !p.has(place.Key(key)) {
				return place.Key(key), true
			}
			for _, neighbour := range p.neighbours(place, declared, fault.Path) {
				if !seen[neighbour.String()] {
					seen[neighbour.String()] = true
					next = append(next, neighbour)
				}
			}
		}
		ring = next
	}
	return nil, false
}

// neighbours are the maps one step from a place. One that is not written counts only where it is a likely home:
// right beside the stray key, or named like the map that holds it.
func (p *pass) neighbours(place manifest.Path, declared map[string]typedpatch.Shape, stray manifest.Path) (near []manifest.Path) {
	above := place.Parent()
	if len(place) > 0 && place[len(place)-1].IsIndex {
		above = above.Parent()
	}
	near = append(near, above)
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		child := place.Key(key)
		isLikely := p.has(child) || slices.Equal(place, stray.Parent()) || key == stray.Parent().LastKey()
		switch {
		case key == "status":
		case declared[key] == typedpatch.Map && isLikely:
			near = append(near, child)
		case declared[key] == typedpatch.List && p.has(child.Index(0)) && !stray.Within(child):
			near = append(near, child.Index(0))
		}
	}
	return near
}

// declaredAt learns the keys of a map from the fault that the patch type finds with a key that no map has.
func declaredAt(patch typedpatch.Type, place manifest.Path) map[string]typedpatch.Shape {
	const probe = "\x00"
	for _, fault := range patch.Check(place.Key(probe).Wrap(true)) {
		if fault.Path.LastKey() == probe {
			return fault.Declared
		}
	}
	return nil
}

// placeName calls a map what people call it, if it is part of a pod, and otherwise by its path.
func placeName(place manifest.Path) string {
	switch {
	case isContainer(place):
		return "a container"
	case isContainer(place.Parent()):
		return "a container's " + place.LastKey()
	case isPodSpec(place):
		return "the pod's spec"
	case isPodSpec(place.Parent()):
		return "the pod's " + place.LastKey()
	}
	return dotted(place)
}

func placeWithPath(place manifest.Path, builtIn bool) string {
	if name := placeName(place); builtIn && name != dotted(place) {
		return name + ", at " + dotted(place)
	}
	return dotted(place)
}

func isContainer(place manifest.Path) bool {
	isItem := len(place) > 0 && place[len(place)-1].IsIndex
	return isItem && slices.Contains([]string{"containers", "initContainers"}, place.LastKey())
}

func isPodSpec(place manifest.Path) bool {
	return place.LastKey() == "spec" && place.Parent().LastKey() == "template"
}
