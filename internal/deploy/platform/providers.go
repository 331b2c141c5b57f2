package platform

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
)

// providers says which units store what.
type providers struct {
	// objects has each object under its ID, and under that without the name, and without the namespace too, for lists.
	objects map[cluster.ID][]*node
	// kinds has each kind, and each API version with no kind.
	kinds map[schema.GroupVersionKind][]*node
	// aggregated has the API versions of APIServices, whose kinds are not known.
	aggregated map[schema.GroupVersion][]*node
}

func newProviders() providers {
	return providers{
		objects:    map[cluster.ID][]*node{},
		kinds:      map[schema.GroupVersionKind][]*node{},
		aggregated: map[schema.GroupVersion][]*node{},
	}
}

func addProvider[Key comparable](index map[Key][]*node, key Key, n *node) {
	if known := index[key]; len(known) == 0 || known[len(known)-1] != n {
		index[key] = append(known, n)
	}
}

func (p providers) add(n *node, changes []cluster.Change) {
	for _, change := range changes {
		object := change.Stored
		if object == nil || n.after.Get(object.ID) == nil {
			continue
		}
		addProvider(p.objects, object.ID, n)
		addProvider(p.objects, cluster.ID{GroupKind: object.ID.GroupKind, Namespace: object.ID.Namespace}, n)
		addProvider(p.objects, cluster.ID{GroupKind: object.ID.GroupKind}, n)
		if n.after.Kind(object.ID.GroupKind) == nil {
			// Its kind may have no namespace.
			addProvider(p.objects, cluster.ID{GroupKind: object.ID.GroupKind, Name: object.ID.Name}, n)
		}
		if object.ID.GroupKind.Kind == "APIService" {
			api := schema.GroupVersion{Group: object.Written.Text("spec", "group"), Version: object.Written.Text("spec", "version")}
			addProvider(p.aggregated, api, n)
		}
		if object.Definition == nil {
			continue
		}
		for _, version := range object.Definition.Versions() {
			kind := object.Definition.Defines().WithVersion(version)
			addProvider(p.kinds, kind, n)
			addProvider(p.kinds, kind.GroupVersion().WithKind(""), n)
		}
		// A version that the CRD does not serve is judged by it too.
		addProvider(p.kinds, object.Definition.Defines().WithVersion(""), n)
	}
}

func (p providers) of(need deploy.Need) []*node {
	if need.Kind.Empty() {
		return p.objects[need.Object]
	}
	exact := slices.Concat(p.kinds[need.Kind], p.aggregated[need.Kind.GroupVersion()])
	if len(exact) > 0 || need.Optional {
		return exact
	}
	return p.kinds[need.Kind.GroupKind().WithVersion("")]
}

// providerOf returns the best of the other units that meet a need, or nil: one that can come first, if there is one.
func (s *schedule) providerOf(need deploy.Need, n *node) *node {
	candidates := slices.Clone(s.providers.of(need))
	for _, other := range s.provisioned {
		if other.isSettled() && slices.ContainsFunc(other.provisions, func(p Provision) bool { return p.Matches(need) }) {
			candidates = append(candidates, other)
		}
	}
	// The platform does not count on what is ordered later, nor one application on another.
	candidates = slices.DeleteFunc(candidates, func(other *node) bool {
		return other == n || other.later && other.root() != n.root()
	})
	if len(candidates) <= 1 {
		return append(candidates, nil)[0]
	}
	before := n.predecessors(inferred)
	rank := func(other *node) int {
		switch {
		case before[other] || other.ties.Immediate:
			return 0
		case other.ties.Suspended || other.predecessors(inferred)[n]:
			return 2
		}
		return 1
	}
	return slices.MinFunc(candidates, func(a, b *node) int { return rank(a) - rank(b) })
}
