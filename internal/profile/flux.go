package profile

import (
	"maps"
	"slices"
)

// FluxVersion is the minor version of a release of Flux 2.
type FluxVersion int

// NewestFlux is the release whose code is linked.
const NewestFlux FluxVersion = 9

// Flux is what Flux does where its objects say nothing.
type Flux struct {
	// Method is how a new release is applied, and Adopt whether it takes over the objects of others.
	Method Method
	Adopt  bool
	// StrictSubstitution makes a variable without a value fatal. Otherwise it is empty.
	StrictSubstitution bool
}

// versioned holds the values that a default has had, each under the first release that has it.
type versioned[T any] map[FluxVersion]T

func (v versioned[T]) at(version FluxVersion) (value T) {
	for _, since := range slices.Sorted(maps.Keys(v)) {
		if since <= version {
			value = v[since]
		}
	}
	return value
}

// FluxAt returns the defaults of a release, as the changelogs and feature gates of its controllers give them.
func FluxAt(version FluxVersion) Flux {
	return Flux{
		Method:             versioned[Method]{0: ClientSide, 8: ServerSide}.at(version),
		Adopt:              versioned[bool]{0: false, 4: true}.at(version),
		StrictSubstitution: versioned[bool]{0: false, 9: true}.at(version),
	}
}

// Actions returns those of a HelmRelease that sets nothing.
func (f Flux) Actions() Actions {
	action := Action{
		Manager: "helm-controller", Force: true, Method: f.Method, Hooks: true, Schema: true, Adopt: f.Adopt,
		PostRender: true, CRDs: Create, CRDMethod: ServerSide,
	}
	return Actions{Install: action, Upgrade: action}
}
