package chart

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/manifest"
)

var stableVersion = regexp.MustCompile(`^v\d+$`)

// builtInKinds are those that a release serves by default, which leaves out alpha and beta versions.
func builtInKinds(release kube.Version) []schema.GroupVersionKind {
	kinds := []schema.GroupVersionKind{
		{Group: "apiextensions.k8s.io", Version: "v1", Kind: manifest.CRDKind}, {Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"},
	}
	for kind := range scheme.Scheme.AllKnownTypes() {
		if !stableVersion.MatchString(kind.Version) {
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

// apiVersions is what discovery gives for .Capabilities.APIVersions.
func (c *Cluster) apiVersions(release kube.Version) (names []string) {
	kinds := builtInKinds(release)
	for kind, crd := range c.crds {
		for _, version := range servedVersions(crd) {
			kinds = append(kinds, kind.WithVersion(version))
		}
	}
	for id, i := range c.objects {
		if id.Kind == "APIService" {
			names = append(names, i.Text("spec", "group")+"/"+i.Text("spec", "version"))
		} else if i.origin == preinstalled && i.Kind() != "" {
			kinds = append(kinds, i.GVK())
		}
	}
	for _, kind := range kinds {
		names = append(names, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
