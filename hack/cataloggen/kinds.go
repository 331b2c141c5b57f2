package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
)

// resourcePath has the group, the version, the namespace, and the subresource.
var resourcePath = regexp.MustCompile(`^/(?:api|apis/([^/]+))/(v[^/]+)/(namespaces/\{namespace\}/)?\w+(?:/\{name\}(/\w+)?)?$`)

// listed is a kind as discovery has it: under the group and version of its resource.
type listed struct {
	kind        schema.GroupVersionKind
	subresource bool
}

type history struct {
	namespaced  bool
	first, last kube.Version
}

// kinds returns the kinds that a release has, and whether each is namespaced.
func (r *release) kinds() map[listed]bool {
	kinds := map[listed]bool{}
	for path, operations := range r.openAPI.Paths {
		match := resourcePath.FindStringSubmatch(path)
		main := cmp.Or(operations.Get, operations.Post, operations.Put)
		if match == nil || main == nil || main.Kind == nil {
			continue
		}
		kind := schema.GroupVersionKind{Group: match[1], Version: match[2], Kind: main.Kind.Kind}
		if isOnlyDescribed(kind, r.version) {
			continue
		}
		key := listed{kind: kind, subresource: match[4] != ""}
		kinds[key] = kinds[key] || match[3] != ""
	}
	maps.DeleteFunc(kinds, func(key listed, _ bool) bool {
		_, isResource := kinds[listed{kind: key.kind}]
		return key.subresource && isResource
	})
	return kinds
}

// isOnlyDescribed is true of the APIs that 1.16 stopped serving, and that stayed in the description until 1.18.
func isOnlyDescribed(kind schema.GroupVersionKind, version kube.Version) bool {
	oldApps := kind.Group == "apps" && kind.Version != "v1"
	oldExtensions := kind.Group == "extensions" && kind.Kind != "Ingress"
	return version >= 16 && (oldApps || oldExtensions)
}

func printKinds(out *bytes.Buffer, releases []*release) error {
	histories := map[listed]history{}
	for _, release := range releases {
		for key, namespaced := range release.kinds() {
			known, found := histories[key]
			if found && known.last != release.version-1 && release.version >= kube.Oldest {
				return fmt.Errorf("%s left after %s and came back in %s", key.kind, known.last, release.version)
			}
			histories[key] = history{namespaced: namespaced, first: cmp.Or(known.first, release.version), last: release.version}
		}
	}
	keys := slices.SortedFunc(maps.Keys(histories), func(a, b listed) int {
		return cmp.Compare(a.kind.String(), b.kind.String())
	})
	var resources, subresources bytes.Buffer
	for _, key := range keys {
		table := &resources
		known := histories[key]
		if key.subresource {
			table = &subresources
		}
		if key.subresource && known.last < kube.Oldest {
			continue
		}
		kind := key.kind
		fmt.Fprintf(table, "{%q, %q, %q, %t, %d, %d},\n",
			kind.Group, kind.Version, kind.Kind, known.namespaced, known.first, known.last)
	}
	fmt.Fprintf(out, "var resources = []entry{\n%s}\n\nvar subresources = []entry{\n%s}\n", &resources, &subresources)
	return nil
}
