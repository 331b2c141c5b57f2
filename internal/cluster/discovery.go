package cluster

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/apiserver/catalog"
)

var apiServiceKind = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}

// CRD returns the stored CRD of a kind, or nil.
func (c *Cluster) CRD(kind schema.GroupKind) *Object {
	c.reads.add(Read{API: kind.WithVersion("")})
	return c.crds.get(kind)
}

// Definition returns that of a kind's stored CRD, or nil.
func (c *Cluster) Definition(kind schema.GroupKind) *Definition {
	if crd := c.CRD(kind); crd != nil {
		return crd.Definition
	}
	return nil
}

// Kind returns what judges the objects of a kind, or nil if the cluster has nothing that can.
func (c *Cluster) Kind(kind schema.GroupKind) apiserver.Kind {
	if definition := c.Definition(kind); definition != nil {
		return definition.Kind
	}
	return builtin.Kind(kind, c.options.Version)
}

func (c *Cluster) isClusterScoped(kind schema.GroupKind) bool {
	if crd := c.CRD(kind); crd != nil {
		return crd.Written.Text("spec", "scope") == "Cluster"
	}
	namespaced, known := catalog.Namespaced(kind)
	return known && !namespaced
}

// Serves reports whether the cluster is known to serve a kind in a version.
func (c *Cluster) Serves(kind schema.GroupVersionKind) bool {
	if definition := c.Definition(kind.GroupKind()); definition != nil {
		return definition.Serves(kind)
	}
	if !catalog.IsBuiltInGroup(kind.Group) {
		return c.HasAggregated(kind.GroupVersion())
	}
	return catalog.IsServed(kind, c.options.Version) || c.isSwitchedOn(kind)
}

// isSwitchedOn is true of a built-in API that is off by default, and that this cluster serves. Its objects are not judged.
func (c *Cluster) isSwitchedOn(kind schema.GroupVersionKind) bool {
	return c.seen[kind] && catalog.IsOptional(kind, c.options.Version)
}

// AssumeServed has the cluster serve a kind whose schema is not known.
func (c *Cluster) AssumeServed(kind schema.GroupVersionKind) {
	c.seen[kind] = true
}

// ServesGroup reports whether a request in an API version gets an answer, even an empty one.
func (c *Cluster) ServesGroup(api schema.GroupVersion) bool {
	c.reads.add(Read{API: api.WithKind("")})
	for kind, crd := range c.crds.all() {
		if kind.Group == api.Group && crd.Definition.Serves(api.WithKind(kind.Kind)) {
			return true
		}
	}
	isInGroup := func(served catalog.API) bool { return served.Kind.GroupVersion() == api }
	return slices.ContainsFunc(catalog.Served(c.options.Version), isInGroup) || c.HasAggregated(api)
}

// HasAggregated reports whether an API is there without a CRD, as an APIService or an object from the start shows.
func (c *Cluster) HasAggregated(api schema.GroupVersion) bool {
	for kind := range c.seen {
		if kind.GroupVersion() == api && c.crds.get(kind.GroupKind()) == nil {
			return true
		}
	}
	return c.Get(ID{GroupKind: apiServiceKind, Name: api.Version + "." + api.Group}) != nil
}

// APIVersions is what discovery gives: each served API version, alone and followed by each of its kinds.
func (c *Cluster) APIVersions() (names []string) {
	names = slices.Clone(catalog.Discovery(c.options.Version))
	var kinds []schema.GroupVersionKind
	for kind, crd := range c.crds.all() {
		for _, version := range crd.Definition.Versions() {
			kinds = append(kinds, kind.WithVersion(version))
		}
	}
	for kind := range c.seen {
		kinds = append(kinds, kind)
	}
	for _, kind := range kinds {
		api := kind.GroupVersion().String()
		names = append(names, api, api+"/"+kind.Kind)
	}
	for _, service := range c.List(apiServiceKind, "") {
		names = append(names, service.Written.Text("spec", "group")+"/"+service.Written.Text("spec", "version"))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Tested notes that a template has looked for one of the APIVersions.
func (c *Cluster) Tested(api string) {
	c.reads.add(Read{API: ParseAPI(api)})
}

// ParseAPI reads one of the APIVersions. The kind is "" for one that names none.
func ParseAPI(api string) schema.GroupVersionKind {
	parts := strings.Split(api, "/")
	if parts[0] == "v1" {
		parts = slices.Insert(parts, 0, "")
	}
	parts = append(parts, "", "")
	return schema.GroupVersionKind{Group: parts[0], Version: parts[1], Kind: parts[2]}
}
