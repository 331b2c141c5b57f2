package cluster

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/manifest"
)

var apiServiceKind = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}

// CRD returns the stored CRD of a kind, or nil.
func (c *Cluster) CRD(kind schema.GroupKind) *Object {
	return c.crds[kind]
}

// Definition returns that of a kind's stored CRD, or nil.
func (c *Cluster) Definition(kind schema.GroupKind) *Definition {
	if crd := c.crds[kind]; crd != nil {
		return crd.Definition
	}
	return nil
}

// Kind returns what judges the objects of a kind, or nil if the cluster has nothing that can.
func (c *Cluster) Kind(kind schema.GroupKind) apiserver.Kind {
	if definition := c.Definition(kind); definition != nil {
		return definition.Kind
	}
	return nil
}

// client-go's scheme does not record scope.
var clusterScopedKind = regexp.MustCompile(`^(Namespace|Node|PersistentVolume|CustomResourceDefinition|APIService|` +
	`CSIDriver|CSINode|Cluster\w+|\w+Class|\w+WebhookConfiguration|\w+AdmissionPolicy(Binding)?)$`)

func (c *Cluster) isClusterScoped(kind schema.GroupKind) bool {
	if crd := c.crds[kind]; crd != nil {
		return crd.Written.Text("spec", "scope") == "Cluster"
	}
	return IsBuiltIn(kind.Group) && clusterScopedKind.MatchString(kind.Kind)
}

// IsBuiltIn reports whether an API group is one of the server's own.
func IsBuiltIn(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == apiServiceKind.Group
}

// ServesGroup reports whether a request in an API version gets an answer, even an empty one.
func (c *Cluster) ServesGroup(api schema.GroupVersion) bool {
	for kind, crd := range c.crds {
		if kind.Group == api.Group && crd.Definition.Serves(api.WithKind(kind.Kind)) {
			return true
		}
	}
	return IsBuiltIn(api.Group) || c.HasAggregated(api)
}

// HasAggregated reports whether an API is there without a CRD, as an APIService or an object from the start shows.
func (c *Cluster) HasAggregated(api schema.GroupVersion) bool {
	for kind := range c.seen {
		if kind.GroupVersion() == api && c.crds[kind.GroupKind()] == nil {
			return true
		}
	}
	return c.Get(ID{GroupKind: apiServiceKind, Name: api.Version + "." + api.Group}) != nil
}

// APIVersions is what discovery gives: each served API version, alone and followed by each of its kinds.
func (c *Cluster) APIVersions() (names []string) {
	kinds := builtInKinds(c.options.Version)
	for kind, crd := range c.crds {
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

var stableVersion = regexp.MustCompile(`^v\d+$`)

// IsStable reports whether a version is neither alpha nor beta.
func IsStable(version string) bool {
	return stableVersion.MatchString(version)
}

// builtInKinds are those that a release serves by default, which leaves out alpha and beta versions.
func builtInKinds(release kube.Version) []schema.GroupVersionKind {
	kinds := []schema.GroupVersionKind{
		{Group: "apiextensions.k8s.io", Version: "v1", Kind: manifest.CRDKind},
		apiServiceKind.WithVersion("v1"),
	}
	for kind := range scheme.Scheme.AllKnownTypes() {
		if !IsStable(kind.Version) {
			continue
		}
		object, _ := scheme.Scheme.New(kind)
		if dated, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			if _, minor := dated.APILifecycleIntroduced(); kube.Version(minor) > release {
				continue
			}
		}
		kinds = append(kinds, kind)
	}
	return kinds
}
