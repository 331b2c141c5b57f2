package cluster

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Object is a stored object. It never changes: a write stores a new one.
type Object struct {
	ID ID
	// Written is the manifest that was last applied.
	Written *manifest.Object
	Origin  Origin
	// Definition is set for a CRD.
	Definition *Definition

	// stored is what the server made of Written, or nil if it was not asked or refused it.
	stored map[string]any
	// judge is the Kind that accepted Written, and manager who applied it.
	judge   apiserver.Kind
	manager string
	sender  rules.Sender
	// isInvalid is set if the server refuses to create it, so that the next write is a create again.
	isInvalid bool
	// isPlaceholder is set for a Namespace that is only known to be there. For isCounted, see IsCounted.
	isPlaceholder, isCounted bool
	// ownersUnknown is set if the object once came without its managedFields.
	ownersUnknown bool
}

// Origin is the way in which an object reached the cluster. The zero value is for one that was there from the start.
type Origin struct {
	Unit UnitID
	// Tracked is set if the unit deletes the object once it no longer has it.
	Tracked bool
}

var namePath = manifest.Keys("metadata", "name")

// Assumed returns an object whose name comes from default values, so that a real cluster may have it under another.
func Assumed(object *manifest.Object) *manifest.Object {
	return object.WithMark(manifest.Assumed, namePath)
}

// IsAssumed reports whether it is such an object.
func (o *Object) IsAssumed() bool {
	return o.Written.IsMarked(manifest.Assumed, namePath)
}

// IsCounted reports whether it was there when the user printed the cluster's quotas, whose status then counts it.
func (o *Object) IsCounted() bool {
	return o.isCounted || o.Origin == Origin{}
}

// IsValid reports whether the server has taken it.
func (o *Object) IsValid() bool {
	return o.judge != nil
}

// IsPlaceholder reports whether it is a Namespace that is only known to be there.
func (o *Object) IsPlaceholder() bool {
	return o.isPlaceholder
}

// content is the best that is known of what the server holds. It must not be changed.
func (o *Object) content() map[string]any {
	if o.stored != nil {
		return o.stored
	}
	return o.Written.Value
}

// Value returns a copy of the object as a client reads it.
func (o *Object) Value() map[string]any {
	return o.read(o.content())
}

// Comparable returns two revisions of an object in one form: as they are stored if that is known of both, or else as they are
// written. Either may be nil. What it returns must not be changed.
func Comparable(a, b *Object) (map[string]any, map[string]any) {
	isKnown := func(o *Object) bool {
		return o == nil || o.stored != nil || o.Definition != nil && o.Definition.CRD != nil
	}
	formOf := func(o *Object) map[string]any {
		switch {
		case o == nil:
			return nil
		case isKnown(a) && isKnown(b):
			return o.asAdmitted()
		}
		return o.read(o.Written.Value)
	}
	return formOf(a), formOf(b)
}

func (o *Object) read(content map[string]any) map[string]any {
	value := runtime.DeepCopyJSON(content)
	if o.ID.Namespace != "" {
		manifest.Keys("metadata", "namespace").Set(value, o.ID.Namespace)
	}
	if _, hasUID := manifest.Keys("metadata", "uid").Get(value); !hasUID {
		manifest.Keys("metadata", "uid").Set(value, "00000000-0000-4000-8000-000000000000")
	}
	if o.ID.GroupKind.Kind == "Secret" {
		return manifest.WithStringDataEncoded(value)
	}
	return value
}

// IsLike reports whether nothing but their files tells two objects apart.
func (o *Object) IsLike(other *Object) bool {
	if o == other {
		return true
	}
	flags := func(each *Object) [5]bool {
		return [...]bool{each.IsValid(), each.isInvalid, each.isPlaceholder, each.isCounted, each.ownersUnknown}
	}
	return o.ID == other.ID && o.Origin == other.Origin && o.manager == other.manager && flags(o) == flags(other) &&
		isWrittenAlike(o.Written, other.Written) && reflect.DeepEqual(o.stored, other.stored)
}

func isWrittenAlike(a, b *manifest.Object) bool {
	return a == b || reflect.DeepEqual(a.Value, b.Value) && reflect.DeepEqual(a.Marks, b.Marks)
}
