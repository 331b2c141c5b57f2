package catalog

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/manifest"
)

// History says which of the supported releases have a field.
type History struct {
	// First and Last are the releases that declare it. The typed patch of any other refuses it.
	First, Last kube.Version
	// Stored is the first whose feature gates let it through by default, or 0 if none does.
	Stored kube.Version
	// GateRemoved is set if the linked code no longer has the gate, and so never drops the field.
	GateRemoved bool
}

// DeclaredIn reports whether a release knows the field.
func (h History) DeclaredIn(release kube.Version) bool {
	return h.First <= release && release <= h.Last
}

// StoredBy reports whether a default server of a release keeps the field.
func (h History) StoredBy(release kube.Version) bool {
	return h.DeclaredIn(release) && h.Stored != 0 && h.Stored <= release
}

// within allows for a field being stored no sooner than the one that holds it.
func (h History) within(outer History) History {
	if h.Stored != 0 && (outer.Stored == 0 || outer.Stored > h.Stored) {
		h.Stored = outer.Stored
	}
	return h
}

// Field is a place in an object whose field not every supported release stores.
type Field struct {
	Path    manifest.Path
	History History
}

// datedField is a field of an OpenAPI type.
type datedField struct {
	owner, key string
	history    History
}

// route is a field that holds a type with a dated field within it: as its value, as its items, or in a map.
type route struct {
	owner, key, held string
	inMap            bool
}

// objectType is what the tables say of one type, by key.
type objectType struct {
	fields map[string]History
	routes map[string]route
}

var objectTypes = sync.OnceValue(func() map[string]objectType {
	types := map[string]objectType{}
	named := func(name string) objectType {
		if _, found := types[name]; !found {
			types[name] = objectType{fields: map[string]History{}, routes: map[string]route{}}
		}
		return types[name]
	}
	for _, field := range fields {
		named(field.owner).fields[field.key] = field.history
	}
	for _, step := range routes {
		named(step.owner).routes[step.key] = step
	}
	return types
})

// Unstored returns the fields of a built-in object that a release does not know or gates off, outer ones first.
func Unstored(kind schema.GroupVersionKind, object map[string]any, release kube.Version) []Field {
	root, dated := kindTypes[kind.GroupVersion().String()+"/"+kind.Kind]
	if !dated {
		return nil
	}
	return unstoredIn(object, root, nil, release)
}

func unstoredIn(value any, typeName string, path manifest.Path, release kube.Version) (found []Field) {
	items, _ := value.([]any)
	for i, item := range items {
		found = append(found, unstoredIn(item, typeName, path.Index(i), release)...)
	}
	entries, _ := value.(map[string]any)
	owner := objectTypes()[typeName]
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		history, dated := owner.fields[key]
		if dated && !history.StoredBy(release) {
			found = append(found, Field{Path: path.Key(key), History: history})
		}
		if dated && !history.DeclaredIn(release) {
			continue
		}
		step, leadsOn := owner.routes[key]
		if !leadsOn {
			continue
		}
		for _, inner := range step.unstoredIn(entries[key], path.Key(key), release) {
			if dated {
				inner.History = inner.History.within(history)
			}
			found = append(found, inner)
		}
	}
	return found
}

func (r route) unstoredIn(value any, path manifest.Path, release kube.Version) (found []Field) {
	if !r.inMap {
		return unstoredIn(value, r.held, path, release)
	}
	entries, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		found = append(found, unstoredIn(entries[name], r.held, path.Key(name), release)...)
	}
	return found
}
