package diff

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// impact stores a tightening's example under the old CRD, and asks the new one about updates that keep the offending value.
// The server does not validate what is stored, so an edit is played backwards: from an altered object to the example.
func (v *versionComparison) impact(run *dryRun, c change, e example) string {
	if e.updated != nil {
		return finding.ImpactEdits
	}
	created, _ := write(run.old, e)
	// The server fills in the new defaults whenever it reads an object.
	defaulted, err := apiserver.WithDefaults(created.stored, crdschema.Of(v.updated.CRD.Spec.Versions[v.newIndex]))
	stored, isObject := defaulted.(map[string]any)
	if err != nil || !isObject {
		return ""
	}
	refusedOver := func(stored map[string]any) bool { return c.refuses(apply(run.updated, stored, e.created)) }
	finalized := runtime.DeepCopyJSON(stored)
	manifest.Keys("metadata", "finalizers").Set(finalized, []any{"example.com/cleanup"})
	switch {
	case refusedOver(stored), refusedOver(finalized):
		return finding.ImpactStoredObjects
	case refusedOver(v.editedNearby(stored, c)):
		return finding.ImpactEdits
	}
	return finding.ImpactNewObjects
}

// editedNearby returns a copy that differs in each object and list on the way to a change, but not in the way itself.
func (v *versionComparison) editedNearby(stored map[string]any, c change) map[string]any {
	edited := runtime.DeepCopyJSON(stored)
	v.sampler.Reset(0)
	kept := c.field
	for p := &c.at; p != nil; p = p.parent {
		path := p.objectPath()
		found, _ := path.Get(edited)
		switch value := found.(type) {
		case []any:
			path.Set(edited, append(value, v.sampler.Value(crdschema.Element(p.old.schema))))
		case map[string]any:
			if p.parent != nil { // The root's own demands hit any update, which has been tried.
				v.toggleField(value, p.old.schema, kept)
			}
		}
		kept = p.key()
	}
	return edited
}

// toggleField adds or removes one field other than the kept one, if the schema has another.
func (v *versionComparison) toggleField(object map[string]any, node *crdschema.Schema, kept string) {
	for _, name := range append(slices.Sorted(maps.Keys(node.Properties)), "otherKey") {
		child := crdschema.Child(node, name)
		if name == kept || child == nil {
			continue
		}
		if _, isSet := object[name]; isSet {
			delete(object, name)
		} else {
			object[name] = v.sampler.Value(child)
		}
		return
	}
}
