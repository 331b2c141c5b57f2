package cluster

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/manifest"
)

// The kinds that other objects cannot be created without.
var (
	NamespaceKind      = schema.GroupKind{Kind: "Namespace"}
	ServiceAccountKind = schema.GroupKind{Kind: "ServiceAccount"}
	priorityClassKind  = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	runtimeClassKind   = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
)

// Requirement is an object that the server's default admission looks for before it creates another.
type Requirement struct {
	ID ID
	// Path is where the other object names it.
	Path manifest.Path
}

// Requirements returns what must be stored before an object can be created.
func (c *Cluster) Requirements(object *manifest.Object, namespace string) (all []Requirement) {
	id := c.Identify(object, namespace)
	// An object of an unknown kind may have no namespace.
	if id.Namespace != "" && c.Kind(id.GroupKind) != nil {
		path := manifest.Keys("metadata", "namespace")
		all = append(all, Requirement{ID: ID{GroupKind: NamespaceKind, Name: id.Namespace}, Path: path})
	}
	if id.GroupKind == (schema.GroupKind{Kind: "Pod"}) {
		all = append(all, c.PodRequirements(object, manifest.Keys("spec"), id.Namespace)...)
	}
	return all
}

// PodRequirements returns what must be stored before a pod can be created from the spec at a path of an object.
func (c *Cluster) PodRequirements(object *manifest.Object, spec manifest.Path, namespace string) (all []Requirement) {
	for _, field := range []struct {
		key  string
		kind schema.GroupKind
	}{
		{"priorityClassName", priorityClassKind},
		{"runtimeClassName", runtimeClassKind},
		{"serviceAccountName", ServiceAccountKind},
	} {
		value, _ := spec.Key(field.key).Get(object.Value)
		name, _ := value.(string)
		// A controller gives every namespace its default account.
		if name != "" && (field.kind != ServiceAccountKind || name != "default") {
			all = append(all, Requirement{ID: c.IDOf(field.kind, namespace, name), Path: spec.Key(field.key)})
		}
	}
	return all
}
