package diff

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
)

const storeHint = "declare it in the storage version too, or convert with a webhook"

// alteredInStorage lists what a CRD's storage version prunes from, or fills into, the objects of a served schema.
// It also returns that version's name.
func (v *versionComparison) alteredInStorage(served side, crd *apiextensionsv1.CustomResourceDefinition) ([]change, string) {
	index := crdschema.StoredThrough(crd, v.name)
	if index < 0 {
		return nil, ""
	}
	withStorage := &versionComparison{kubeVersion: v.kubeVersion, sampler: v.sampler}
	withStorage.compare(pair{old: served, updated: rootOf(crd, index)})
	altered := slices.DeleteFunc(withStorage.found, func(c change) bool {
		fillsIn := c.rule.Name == rules.DefaultChanged.Name && c.field != "" && c.at.old.schema.Properties[c.field].Default == nil
		return c.rule.Name != rules.FieldRemoved.Name && !fillsIn
	})
	return altered, crd.Spec.Versions[index].Name
}

// compareStorage finds the fields of the old version that only the new storage version loses or fills in.
func (v *versionComparison) compareStorage(served side) {
	changes, storage := v.alteredInStorage(served, v.updated.CRD)
	if len(changes) == 0 {
		return
	}
	known, _ := v.alteredInStorage(served, v.old.CRD)
	known = append(known, v.found...)
	for _, altered := range changes {
		if slices.ContainsFunc(known, func(c change) bool {
			return c.rule.Name == altered.rule.Name && c.at.String() == altered.at.String() && c.field == altered.field
		}) {
			continue
		}
		if altered.rule.Name == rules.DefaultChanged.Name {
			altered.message += fmt.Sprintf(", by way of the storage version %s", storage)
			altered.hint = "leave the default out of the storage version, or convert with a webhook"
		} else {
			altered.message = fmt.Sprintf("%s is lost on the way to storage, because the storage version %s does not keep it",
				altered.at, storage)
			altered.hint = storeHint
		}
		altered.cause = append(altered.cause, "storage", storage)
		v.add(altered)
	}
}

// findUnstoredFields finds the new fields of a served version that the storage version does not keep.
func (c *comparison) findUnstoredFields(newIndex int) {
	version := c.updated.CRD.Spec.Versions[newIndex]
	if !version.Served {
		return
	}
	var before side
	if i := crdschema.VersionIndex(c.old.CRD, version.Name); i >= 0 && c.old.CRD.Spec.Versions[i].Served {
		before = rootOf(c.old.CRD, i)
	}
	v := &versionComparison{kubeVersion: c.options.Version, sampler: c.sampler, name: version.Name}
	changes, storage := v.alteredInStorage(rootOf(c.updated.CRD, newIndex), c.updated.CRD)
	for _, altered := range changes {
		if altered.rule.Name == rules.FieldRemoved.Name && before.follow(altered.at).schema == nil {
			message := fmt.Sprintf("%s: %s is new, but never stored, because the storage version %s does not keep it",
				version.Name, altered.at, storage)
			field := altered.at.fieldPath().String()
			found := c.updated.Object.Finding(rules.FieldNotStored, altered.at.old.path, message, storeHint)
			found.Change = &finding.SchemaChange{Field: field, Facts: storage}
			c.findings = append(c.findings, found.Because(field, storage))
		}
	}
}
