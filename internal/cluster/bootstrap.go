package cluster

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/manifest"
)

// bootstrap stores what an API server makes by itself when it starts.
func (c *Cluster) bootstrap() {
	for _, api := range c.options.APIs {
		for _, kind := range catalog.All() {
			if kind.GroupVersion().String() == api && catalog.IsOptional(kind, c.options.Version) {
				c.AssumeServed(kind)
			}
		}
	}
	for _, name := range []string{"default", "kube-node-lease", "kube-public", "kube-system"} {
		c.EnsureNamespace(name)
	}
	for name, value := range map[string]int64{"system-cluster-critical": 2000000000, "system-node-critical": 2000001000} {
		c.Put(Write{Object: &manifest.Object{Value: map[string]any{
			"apiVersion": "scheduling.k8s.io/v1",
			"kind":       "PriorityClass",
			"metadata":   map[string]any{"name": name},
			"value":      value,
		}}})
	}
	c.Put(Write{Namespace: "default", Object: &manifest.Object{Value: map[string]any{
		"apiVersion": "v1",
		"kind":       "Service",
		"metadata":   map[string]any{"name": "kubernetes"},
		"spec": map[string]any{
			"type":      "ClusterIP",
			"clusterIP": "10.96.0.1",
			"ports":     []any{map[string]any{"name": "https", "port": int64(443)}},
		},
	}}})
}

// EnsureNamespace stores a Namespace that no file defines, unless it is there.
func (c *Cluster) EnsureNamespace(name string) {
	namespace := &manifest.Object{Value: map[string]any{
		"apiVersion": "v1",
		"kind":       "Namespace",
		"metadata":   map[string]any{"name": name, "labels": map[string]any{"kubernetes.io/metadata.name": name}},
	}}
	if c.Get(c.Identify(namespace, "")) == nil {
		placeholder := c.objectOf(Write{Object: namespace})
		placeholder.isPlaceholder = true
		// The server adds this on a create, and an update cannot.
		placeholder.stored = maps.Clone(namespace.Value)
		placeholder.stored["spec"] = map[string]any{"finalizers": []any{"kubernetes"}}
		c.storeMarked(placeholder, &marking{})
	}
}

// EnsureNode stores one Node for lookups to find, unless the cluster has any. A cluster that runs controllers has one.
func (c *Cluster) EnsureNode() {
	if len(c.List(schema.GroupKind{Kind: "Node"}, "")) > 0 {
		return
	}
	labels := map[string]any{
		"kubernetes.io/arch":                    "amd64",
		"kubernetes.io/hostname":                "node",
		"kubernetes.io/os":                      "linux",
		"node-role.kubernetes.io/control-plane": "",
	}
	c.Put(Write{Object: Assumed(&manifest.Object{Value: map[string]any{
		"apiVersion": "v1",
		"kind":       "Node",
		"metadata":   map[string]any{"name": "node", "labels": labels, "annotations": map[string]any{}},
		"spec":       map[string]any{},
		"status":     map[string]any{"addresses": []any{map[string]any{"type": "InternalIP", "address": "192.0.2.1"}}},
	}})})
}

// MarkNamespace makes sure of a Namespace, and adds labels and annotations to it as a controller would.
func (c *Cluster) MarkNamespace(name string, labels, annotations map[string]string) {
	c.EnsureNamespace(name)
	marked := *c.Get(ID{GroupKind: NamespaceKind, Name: name})
	marked.stored = marked.Value()
	isChanged := false
	for field, entries := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
		for key, value := range entries {
			old, _, _ := unstructured.NestedString(marked.stored, "metadata", field, key)
			// Where the metadata is no map, whoever applied it has a finding.
			isChanged = old != value && unstructured.SetNestedField(marked.stored, value, "metadata", field, key) == nil || isChanged
		}
	}
	if isChanged {
		marked.isPlaceholder = false
		c.storeMarked(&marked, &marking{labels, annotations})
	}
}
