package diff

import (
	"slices"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Removal reports a CRD that only the old side has.
func Removal(old *manifest.Object, options rules.Options) finding.Finding {
	found := old.Finding(rules.CRDRemoved, manifest.Keys("metadata", "name"),
		old.Name()+" is removed; deleting it from a cluster deletes all its objects",
		"keep it until its objects are gone, or accept the removal with an ignore entry in .crdgate.yaml")
	if options.AllowAlpha && servesOnlyAlpha(old) {
		return found.AsWarning()
	}
	return found
}

func servesOnlyAlpha(object *manifest.Object) bool {
	crd := rules.BestReading(object)
	return crd != nil && !slices.ContainsFunc(crdschema.Served(crd), func(version string) bool { return !isAlpha(version) })
}
