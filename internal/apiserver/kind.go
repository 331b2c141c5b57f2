package apiserver

import (
	"iter"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
	"github.com/cozystack/crdgate/internal/manifest"
)

// Kind is a type of object that a server serves. It is safe for concurrent use.
type Kind interface {
	GroupKind() schema.GroupKind
	Namespaced() bool
	// Versions are those that it serves.
	Versions() []string
	// Patch returns the type that an apply in a served version must have.
	Patch(version string) (typedpatch.Type, error)
	// Types returns what reads an object of a served version for a merge.
	Types(version string) (managedfields.TypeConverter, error)
	// Apply answers an apply of an object that fits the patch type of its version.
	Apply(Request) Outcome
}

// Request is one apply. A Kind changes none of its maps.
type Request struct {
	Version string
	Object  map[string]any
	// Namespace is the one that the object goes to, or "" for a kind that has none.
	Namespace string
	// Stored is the object that is there, in any served version, or nil for a create.
	// It is an Outcome.Stored, or what a real cluster printed, which may lack managedFields.
	Stored map[string]any
	// Earlier is the apply that made Stored, if that is known. A Kind may leave the owners of a new object to be
	// worked out from it, since most are never updated.
	Earlier *Request
	// Manager owns the applied fields. Force takes them from other managers, where they would conflict.
	Manager string
	Force   bool
	// ClientSide sends a create or a three-way patch, as Helm 3 does. With Replace, it sends the whole object.
	ClientSide, Replace bool
	// EncodesStringData sends that of a Secret as its data, as Flux does. Only then does a key that is taken out leave it.
	EncodesStringData bool
	// NodePorts is the server's range, or empty for the default.
	NodePorts utilnet.PortRange
	// Others yields the other stored objects of the kind, in all namespaces, for what they have taken. It may be nil.
	Others iter.Seq[map[string]any]
	// Lookup, if set, returns the stored objects of a kind that admission reads, in a namespace or in all for "".
	Lookup func(kind schema.GroupKind, namespace string) []map[string]any
}

// Outcome is the server's answer to a write.
type Outcome struct {
	Errors field.ErrorList
	// Conflicts are the fields that other managers own, for which the apply is refused.
	Conflicts []Conflict
	Warnings  []string
	// Stored is the object as it reads back, or nil if it is refused.
	Stored map[string]any
	// Merged is what an update would have stored, if validation refused it.
	Merged map[string]any
	// Pruned are the paths that it lost to its own version's schema, and PrunedInStorage to that of StorageVersion.
	Pruned, PrunedInStorage []string
	StorageVersion          string
	// Lost are the list items that a client-side patch has left out, and PatchError is why none could be made.
	Lost       []manifest.Path
	PatchError error
	// IgnoresStatus is set where status is written only through a subresource.
	IgnoresStatus bool
}

// Conflict is a field that an apply would take from another manager.
type Conflict struct {
	// Field is as the server prints it, such as .spec.containers[name="app"].image.
	Field   string
	Manager string
}
