// Package catalog knows which built-in kinds and fields each Kubernetes release has. Its tables come from hack/cataloggen.
package catalog

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// API is a kind in one version.
type API struct {
	Kind       schema.GroupVersionKind
	Namespaced bool
}

// entry is a kind in one version, with the first and last release that has it. The tables begin with 1.15.
type entry struct {
	group, version, kind string
	namespaced           bool
	first, last          kube.Version
}

func (e entry) gvk() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: e.group, Version: e.version, Kind: e.kind}
}

func (e entry) existsIn(release kube.Version) bool {
	return e.first <= release && release <= e.last
}

// servedBy holds for the supported releases, which leave every alpha and beta API off but the last one from before that policy.
func (e entry) servedBy(release kube.Version) bool {
	stable := !strings.Contains(e.version, "alpha") && !strings.Contains(e.version, "beta")
	legacyBeta := e.group == "flowcontrol.apiserver.k8s.io" && e.version == "v1beta3"
	return e.existsIn(release) && (stable || legacyBeta)
}

func find(kind schema.GroupVersionKind) (entry, bool) {
	index := slices.IndexFunc(resources, func(e entry) bool { return e.gvk() == kind })
	if index < 0 {
		return entry{}, false
	}
	return resources[index], true
}

// Served returns the kinds of the resources that a default server of a release lists in discovery, without subresources.
func Served(release kube.Version) []API {
	var served []API
	for _, resource := range resources {
		if resource.servedBy(release) {
			served = append(served, API{Kind: resource.gvk(), Namespaced: resource.namespaced})
		}
	}
	return served
}

// Discovery returns, sorted, what Helm's Capabilities.APIVersions has on a default server of a release:
// each API version, alone and followed by each kind of its resources and subresources, as in apps/v1/Scale.
func Discovery(release kube.Version) []string {
	var names []string
	for _, listed := range slices.Concat(resources, subresources) {
		if listed.servedBy(release) {
			api := listed.gvk().GroupVersion().String()
			names = append(names, api, api+"/"+listed.kind)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsServed reports whether Served has a kind.
func IsServed(kind schema.GroupVersionKind, release kube.Version) bool {
	resource, found := find(kind)
	return found && resource.servedBy(release)
}

// IsOptional reports whether a release has a kind, but serves it only when told to.
func IsOptional(kind schema.GroupVersionKind, release kube.Version) bool {
	resource, found := find(kind)
	return found && resource.existsIn(release) && !resource.servedBy(release)
}

// Lifetime returns the first and the last release that has a kind, served or optional.
// They are no earlier than 1.15 and no later than kube.Newest.
func Lifetime(kind schema.GroupVersionKind) (first, last kube.Version, known bool) {
	resource, found := find(kind)
	return resource.first, resource.last, found
}

// Namespaced returns the scope of a kind that any release has had.
func Namespaced(kind schema.GroupKind) (namespaced, known bool) {
	for _, resource := range resources {
		if resource.kind == kind.Kind && resource.group == kind.Group {
			return resource.namespaced, true
		}
	}
	return false, false
}

// IsBuiltInGroup reports whether any release has had an API group. The core group is "".
func IsBuiltInGroup(group string) bool {
	return slices.ContainsFunc(resources, func(e entry) bool { return e.group == group })
}

// All returns every kind that any release has had.
func All() []schema.GroupVersionKind {
	kinds := make([]schema.GroupVersionKind, len(resources))
	for i, resource := range resources {
		kinds[i] = resource.gvk()
	}
	return kinds
}
