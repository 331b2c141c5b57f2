package apiserver

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cozystack/crdgate/internal/apiserver/typedpatch"
)

// Kind is a type of object that a server serves. It is safe for concurrent use.
type Kind interface {
	GroupKind() schema.GroupKind
	Namespaced() bool
	// Versions are those that it serves.
	Versions() []string
	// Patch returns the type that an apply in a served version must have.
	Patch(version string) (typedpatch.Type, error)
	// Apply answers a server-side apply of an object that fits the patch type of its version.
	Apply(Request) Outcome
}

// Request is one server-side apply.
type Request struct {
	Version string
	Object  map[string]any
	// Stored is the Outcome.Stored of the object that is there, or nil for a create.
	Stored map[string]any
}

// Outcome is the server's answer to a write.
type Outcome struct {
	Errors   field.ErrorList
	Warnings []string
	// Stored is the object as it reads back, without its metadata's system fields.
	Stored map[string]any
	// Pruned are the paths that it lost to its own version's schema, and PrunedInStorage to that of StorageVersion.
	Pruned, PrunedInStorage []string
	StorageVersion          string
	// IgnoresStatus is set where status is written only through a subresource.
	IgnoresStatus bool
}
