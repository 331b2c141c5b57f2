package diff

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sample"
	"github.com/cozystack/crdgate/markers/options"
)

// versionComparison is one version that the old CRD serves, beside the new CRD's version of that name.
type versionComparison struct {
	kubeVersion  kube.Version
	sampler      *sample.Sampler
	old, updated rules.Definition
	name         string
	// newIndex is -1 if the version is gone.
	oldIndex, newIndex int
	found              []change
	// dryRuns are set up on first use, by whether they can write status.
	dryRuns map[bool]*dryRun
}

// change is a difference that may matter.
type change struct {
	rule          finding.Rule
	message, hint string
	// markerHint is for someone who edits the Go, if that is another.
	markerHint string
	// cause holds the facts that tell it from other changes to the keyword, such as the new bound.
	cause []string
	// at is the node that changed, and keyword what in it, if it is not the node as a whole.
	at      pair
	keyword []manifest.Step
	// certain is set when the schemas alone show that some value breaks. If not, only an example can.
	certain bool
	// mild is set for a change that is only a warning, unless it gets an object refused.
	mild bool
	// onlyIfRefused is set when an example that is merely stored differently does not show the change.
	onlyIfRefused bool
	// value makes a value for the node that should show the change. It is nil where none can.
	value func(*sample.Sampler) any
	// field is the key of the node at which the effect shows, if it is not the node itself.
	field string
	// essential are places, beside that of the effect, without which an example would show another change.
	essential []manifest.Path
	// celRule is the rule that must refuse the example, for a change of rules.
	celRule *apiextensionsv1.ValidationRule
}

func (v *versionComparison) add(c change) {
	v.found = append(v.found, c)
}

func (v *versionComparison) changes() []change {
	old := v.old.CRD.Spec.Versions[v.oldIndex]
	oldRoot := rootOf(v.old.CRD, v.oldIndex)
	if oldRoot.schema == nil {
		return nil // It was never served.
	}
	// A change to the version itself is placed like a schema node, at the version's path.
	version := pair{old: side{oldRoot.schema, manifest.VersionPath(v.oldIndex)}}
	if v.newIndex >= 0 {
		version.updated = side{path: manifest.VersionPath(v.newIndex)}
	}
	if v.newIndex < 0 || !v.updated.CRD.Spec.Versions[v.newIndex].Served {
		if v.newIndex >= 0 || !old.Storage { // Removing the storage version has the server's own finding.
			v.add(change{
				rule: rules.VersionRemoved, at: version, keyword: manifest.Keys("served"), certain: true, value: anyValue(version),
				message:    "this version is no longer served, so its clients get 404",
				hint:       "serve it, marked deprecated, until nothing uses it",
				markerHint: "serve it, marked +kubebuilder:deprecatedversion, until nothing uses it",
			})
		}
		return v.found
	}
	updated := v.updated.CRD.Spec.Versions[v.newIndex]
	if newRoot := rootOf(v.updated.CRD, v.newIndex); newRoot.schema != nil {
		v.compare(pair{old: oldRoot, updated: newRoot})
		v.compareSubresources(version, old.Subresources, updated.Subresources)
		v.compareStorage(oldRoot)
	}
	for i, field := range old.SelectableFields {
		if !slices.Contains(updated.SelectableFields, field) {
			v.add(change{
				rule: rules.ClientChange, at: pair{old: version.old}, keyword: manifest.Keys("selectableFields").Index(i),
				message: field.JSONPath + " can no longer be used in field selectors", hint: "keep it while clients select by it",
				cause: []string{field.JSONPath},
			})
		}
	}
	return v.found
}

func (v *versionComparison) compareSubresources(version pair, old, updated *apiextensionsv1.CustomResourceSubresources) {
	none := &apiextensionsv1.CustomResourceSubresources{}
	old, updated = cmp.Or(old, none), cmp.Or(updated, none)
	v.compareStatus(version, old.Status != nil, updated.Status != nil)
	v.compareScale(version, old.Scale, updated.Scale)
}

func (v *versionComparison) compareStatus(version pair, had, has bool) {
	c := change{
		rule: rules.SubresourceChanged, at: version, keyword: manifest.Keys("subresources", "status"),
		certain: true, field: "status", value: withField(version, "status"),
	}
	switch {
	case had && !has:
		c.message = "the status subresource is removed: /status gives 404, and any write can now set status"
		c.hint = "keep it"
		c.markerHint = "keep +kubebuilder:subresource:status"
		c.cause = []string{"removed"}
		v.add(c)
	case !had && has && crdschema.Child(version.old.schema, "status") != nil:
		c.message = "the status subresource is added: status in a create or update is now ignored"
		c.hint = "add it in a new version, or first move all writers to /status"
		c.cause = []string{"added"}
		v.add(c)
	}
}

func (v *versionComparison) compareScale(version pair, old, updated *apiextensionsv1.CustomResourceSubresourceScale) {
	c := change{
		rule: rules.SubresourceChanged, at: version, keyword: manifest.Keys("subresources", "scale"), certain: true,
		hint: "keep it as it was while anything scales this kind",
	}
	switch {
	case old == nil:
	case updated == nil:
		c.message = "the scale subresource is removed, so kubectl scale and autoscalers get 404"
		c.cause = []string{"removed"}
		v.add(c)
	case old.SpecReplicasPath != updated.SpecReplicasPath,
		old.StatusReplicasPath != updated.StatusReplicasPath,
		old.LabelSelectorPath != nil && !ptr.Equal(old.LabelSelectorPath, updated.LabelSelectorPath):
		c.message = "the scale subresource now reads and writes other fields"
		c.cause = []string{updated.SpecReplicasPath, updated.StatusReplicasPath, ptr.Deref(updated.LabelSelectorPath, "")}
		v.add(c)
	}
}

// place puts a finding at the keyword in the new file or, if that has none, where the old one had it.
func (v *versionComparison) place(c change, rule finding.Rule) finding.Finding {
	oldPath, newPath := slices.Concat(c.at.old.path, c.keyword), slices.Concat(c.at.updated.path, c.keyword)
	_, inOld := oldPath.Get(v.old.Object.Value)
	_, inNew := newPath.Get(v.updated.Object.Value)
	object, path := v.updated.Object, newPath
	if c.at.updated.path == nil || inOld && !inNew && c.at.old.path != nil {
		object, path = v.old.Object, oldPath
	}
	// One schema node can stand for several fields, and through storage for several versions.
	cause := append([]string{v.name, c.at.fieldPath().String()}, c.cause...)
	found := object.Finding(rule, path, v.name+": "+c.message, c.hint).Because(cause...)
	found.GoHint = c.markerHint
	if isInSchema(path) {
		found.Change = &finding.SchemaChange{Field: namedField(c, rule, path).String(), Facts: strings.Join(c.cause, " ")}
	}
	return found
}

func isInSchema(path manifest.Path) bool {
	const versionStep = 2
	return len(path) > versionStep && path.Within(manifest.SchemaPath(path[versionStep].Index))
}

// namedField returns the field that the message of a change names. What leaving a field out does is a change to its
// parent: that it is refused, or that it gets a default. path is that of the keyword.
func namedField(c change, rule finding.Rule, path manifest.Path) options.Path {
	field := slices.Clone(c.at.fieldPath())
	property := path.Parent()
	switch {
	case path.LastKey() == "required" && path[len(path)-1].IsIndex && len(c.cause) > 0:
		return append(field, options.Path{{Name: strings.Join(c.cause, " ")}}...)
	case rule.Name == rules.DefaultChanged.Name && path.LastKey() == "default" && property.Parent().LastKey() == "properties":
		return append(field, options.Path{{Name: property.LastKey()}}...)
	}
	return field
}

// facts writes decoded values for a cause: whole, and in an order of their own.
func facts(values ...any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		text, _ := json.Marshal(value) // It was decoded from JSON.
		texts[i] = string(text)
	}
	slices.Sort(texts)
	return texts
}
