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

// CRDKind is that of a CustomResourceDefinition.
var CRDKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// Requirement is an object that the server's default admission looks for before it creates another.
type Requirement struct {
	ID ID
	// Path is where the other object names it.
	Path manifest.Path
}

// admit runs on every write, since its answer depends on what the cluster holds.
func (c *Cluster) admit(object *Object, answer *Answer) {
	requireNamespace(c, object, answer)
	requirePodReferences(c, object, answer)
}

func requireNamespace(c *Cluster, object *Object, answer *Answer) {
	// An object of an unknown kind may have no namespace.
	if object.ID.Namespace == "" || c.Kind(object.ID.GroupKind) == nil {
		return
	}
	if id := (ID{GroupKind: NamespaceKind, Name: object.ID.Namespace}); c.Get(id) == nil {
		answer.Missing = append(answer.Missing, Requirement{ID: id, Path: manifest.Keys("metadata", "namespace")})
	}
}

func requirePodReferences(c *Cluster, object *Object, answer *Answer) {
	if object.ID.GroupKind == (schema.GroupKind{Kind: "Pod"}) {
		answer.Missing = append(answer.Missing, c.MissingForPod(object.Written, manifest.Keys("spec"), object.ID.Namespace)...)
	}
}

// MissingForPod returns what is still to be stored before a pod can be created from the spec at a path of an object.
func (c *Cluster) MissingForPod(object *manifest.Object, spec manifest.Path, namespace string) (missing []Requirement) {
	for _, field := range []struct {
		key  string
		kind schema.GroupKind
	}{
		{"priorityClassName", priorityClassKind},
		{"runtimeClassName", runtimeClassKind},
		{"serviceAccountName", ServiceAccountKind},
	} {
		at := manifest.Spot{Object: object, Path: spec}
		if field.kind == ServiceAccountKind && at.Key(field.key).Text() == "" {
			field.key = "serviceAccount" // Its old name still counts.
		}
		name := at.Key(field.key).Text()
		// A controller gives every namespace its default account.
		if name == "" || field.kind == ServiceAccountKind && name == "default" {
			continue
		}
		if id := c.IDOf(field.kind, namespace, name); c.Get(id) == nil {
			missing = append(missing, Requirement{ID: id, Path: spec.Key(field.key)})
		}
	}
	return missing
}
