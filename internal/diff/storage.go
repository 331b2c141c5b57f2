package diff

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/rules"
)

const storeHint = "declare it in the storage version too, or convert with a webhook"

// alteredInStorage lists what a CRD's storage version prunes from, or fills into, the objects of a served schema.
func (c *comparison) alteredInStorage(served side, crd *apiextensionsv1.CustomResourceDefinition, version string) (changes []change, storage string) {
	index := crdschema.StoredThrough(crd, version)
	if index < 0 {
		return nil, ""
	}
	trial := &versionComparison{comparison: c}
	trial.compare(pair{old: served, updated: rootOf(crd, index)})
	return slices.DeleteFunc(trial.found, func(c change) bool {
		fillsIn := c.rule.Name == rules.DefaultChanged.Name && c.field != "" && c.at.old.Properties[c.field].Default == nil
		return c.rule.Name != rules.FieldRemoved.Name && !fillsIn
	}), crd.Spec.Versions[index].Name
}

// compareStorage finds the fields of the old version that only the new storage version loses or fills in.
func (v *versionComparison) compareStorage(served side) {
	changes, storage := v.alteredInStorage(served, v.updated.CRD, v.name)
	if len(changes) == 0 {
		return
	}
	known, _ := v.alteredInStorage(served, v.old.CRD, v.name)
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
			altered.message = fmt.Sprintf("%s is lost on the way to storage, because the storage version %s does not keep it", altered.at, storage)
			altered.hint = storeHint
		}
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
	changes, storage := c.alteredInStorage(rootOf(c.updated.CRD, newIndex), c.updated.CRD, version.Name)
	for _, altered := range changes {
		if altered.rule.Name == rules.FieldRemoved.Name && before.follow(altered.at).Schema == nil {
			c.atNew(rules.FieldNotStored, altered.at.old.path,
				fmt.Sprintf("%s: %s is new, but never stored, because the storage version %s does not keep it", version.Name, altered.at, storage), storeHint)
		}
	}
}
