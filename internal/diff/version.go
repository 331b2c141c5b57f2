package diff

import (
	"cmp"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/diff/sample"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// versionComparison is one version that the old CRD serves, beside the new CRD's version of that name.
type versionComparison struct {
	*comparison
	name string
	// newIndex is -1 if the version is gone.
	oldIndex, newIndex int
	found              []change
	// labs are set up on first use, by whether they can write status.
	labs map[bool]*lab
}

// change is a difference that may matter.
type change struct {
	rule          finding.Rule
	message, hint string
	// at is the node that changed, and keyword what in it, if it is not the node as a whole.
	at      pair
	keyword []manifest.Step
	// certain is set when the schemas alone show that some value breaks. If not, only an example can.
	certain bool
	// value makes a value for the node that should show the change. It is nil where none can.
	value func(*sample.Sampler) any
	// field is the key of the node at which the effect shows, if it is not the node itself.
	field string
	// celRule is the rule that must refuse the example, for a change of rules.
	celRule *apiextensionsv1.ValidationRule
}

func (v *versionComparison) add(c change) {
	v.found = append(v.found, c)
}

func (v *versionComparison) changes() []change {
	old := v.old.CRD.Spec.Versions[v.oldIndex]
	oldRoot := rootOf(v.old.CRD, v.oldIndex)
	if oldRoot.Schema == nil {
		return nil // It was never served.
	}
	// A change to the version itself is placed like a schema node, at the version's path.
	version := pair{old: side{oldRoot.Schema, manifest.VersionPath(v.oldIndex)}}
	if v.newIndex >= 0 {
		version.updated = side{path: manifest.VersionPath(v.newIndex)}
	}
	if v.newIndex < 0 || !v.updated.CRD.Spec.Versions[v.newIndex].Served {
		if v.newIndex >= 0 || !old.Storage { // Removing the storage version has the server's own finding.
			v.add(change{
				rule: rules.VersionRemoved, at: version, keyword: manifest.Keys("served"), certain: true, value: anyValue(version),
				message: "this version is no longer served, so its clients get 404", hint: "serve it, marked deprecated, until nothing uses it",
			})
		}
		return v.found
	}
	updated := v.updated.CRD.Spec.Versions[v.newIndex]
	if newRoot := rootOf(v.updated.CRD, v.newIndex); newRoot.Schema != nil {
		v.compare(pair{old: oldRoot, updated: newRoot})
		v.compareSubresources(version, old.Subresources, updated.Subresources)
		v.compareStorage(oldRoot)
	}
	for i, field := range old.SelectableFields {
		if !slices.Contains(updated.SelectableFields, field) {
			v.add(change{
				rule: rules.ClientChange, at: pair{old: version.old}, keyword: manifest.Keys("selectableFields").Index(i),
				message: field.JSONPath + " can no longer be used in field selectors", hint: "keep it while clients select by it",
			})
		}
	}
	return v.found
}

func (v *versionComparison) compareSubresources(version pair, old, updated *apiextensionsv1.CustomResourceSubresources) {
	none := &apiextensionsv1.CustomResourceSubresources{}
	old, updated = cmp.Or(old, none), cmp.Or(updated, none)
	status := change{rule: rules.SubresourceChanged, at: version, keyword: manifest.Keys("subresources", "status"), certain: true, field: "status", value: withField(version, "status")}
	switch {
	case old.Status != nil && updated.Status == nil:
		status.message, status.hint = "the status subresource is removed: /status gives 404, and any write can now set status", "keep it"
		v.add(status)
	case old.Status == nil && updated.Status != nil && crdschema.Child(version.old.Schema, "status") != nil:
		status.message, status.hint = "the status subresource is added: status in a create or update is now ignored", "add it in a new version, or first move all writers to /status"
		v.add(status)
	}
	scale := change{rule: rules.SubresourceChanged, at: version, keyword: manifest.Keys("subresources", "scale"), certain: true, hint: "keep it as it was while anything scales this kind"}
	if before, after := old.Scale, updated.Scale; before != nil && after == nil {
		scale.message = "the scale subresource is removed, so kubectl scale and autoscalers get 404"
		v.add(scale)
	} else if before != nil && (before.SpecReplicasPath != after.SpecReplicasPath || before.StatusReplicasPath != after.StatusReplicasPath ||
		before.LabelSelectorPath != nil && !reflect.DeepEqual(before.LabelSelectorPath, after.LabelSelectorPath)) {
		scale.message = "the scale subresource now reads and writes other fields"
		v.add(scale)
	}
}

// place puts a finding at the keyword in the new file or, if that has none, where the old one had it.
func (v *versionComparison) place(c change, rule finding.Rule) finding.Finding {
	object, path := v.updated.Object, slices.Concat(c.at.updated.path, c.keyword)
	oldPath := slices.Concat(c.at.old.path, c.keyword)
	_, inNew := path.Get(object.Value)
	if _, inOld := oldPath.Get(v.old.Object.Value); c.at.updated.path == nil || inOld && !inNew && c.at.old.path != nil {
		object, path = v.old.Object, oldPath
	}
	return object.Finding(rule, path, v.name+": "+c.message, c.hint)
}
