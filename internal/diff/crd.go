package diff

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sample"
)

// comparison is one old CRD beside its replacement.
type comparison struct {
	options      rules.Options
	old, updated rules.Definition
	sampler      *sample.Sampler
	findings     []finding.Finding
}

// CRD reports what applying updated over old introduces.
func CRD(old, updated *manifest.Object, opts rules.Options) []finding.Finding {
	if reflect.DeepEqual(old.Value, updated.Value) {
		return nil
	}
	c := &comparison{options: opts, sampler: sample.New()}
	c.old = rules.Definition{Object: old, CRD: rules.BestReading(old)}
	if c.old.CRD == nil {
		return []finding.Finding{updated.Finding(rules.UndecidedChange, manifest.Keys("metadata", "name"),
			"the old definition is not a v1 CRD that can be read, so the two cannot be compared",
			"compare with what the cluster has: kubectl get crd -o yaml")}
	}
	c.checkUpdate(updated)
	if c.updated.CRD == nil {
		return c.findings
	}
	changes := c.changesTo(c.updated.CRD)
	if c.updated.Refused {
		// A change that rests on how a misspelt key is read is only a consequence of that mistake.
		literally := c.changesTo(cmp.Or(rules.BestReading(updated), c.updated.CRD))
		changes = slices.DeleteFunc(changes, func(f finding.Finding) bool { return !slices.ContainsFunc(literally, f.SameKey) })
	}
	findings := slices.Concat(c.findings, changes)
	for i := range findings {
		findings[i].FromOutside = old.IsOutside()
	}
	return findings
}

// Definitions reports what an updated definition breaks, without asking whether a server takes it.
func Definitions(old, updated rules.Definition, opts rules.Options) []finding.Finding {
	c := &comparison{options: opts, sampler: sample.New(), old: old, updated: updated}
	return c.changesTo(updated.CRD)
}

// changesTo compares the old CRD with one reading of the new.
func (c *comparison) changesTo(reading *apiextensionsv1.CustomResourceDefinition) []finding.Finding {
	own := *c
	own.updated.CRD = reading
	own.findings = nil
	own.compareNames()
	own.compareConversion()
	own.compareDropdowns()
	for i, version := range c.old.CRD.Spec.Versions {
		if version.Served {
			own.compareVersion(i)
		} else if !version.Storage && crdschema.VersionIndex(reading, version.Name) < 0 {
			own.warnOfDroppedVersion(i)
		}
	}
	for i := range reading.Spec.Versions {
		own.findUnstoredFields(i)
	}
	return own.findings
}

// checkUpdate reports the errors of the new CRD that the old one did not have.
func (c *comparison) checkUpdate(updated *manifest.Object) {
	definition, findings := rules.Replacement(c.old.CRD, updated, c.options)
	c.updated = definition
	if !finding.HasError(findings) {
		return
	}
	_, before := rules.Replacement(c.old.CRD, c.old.Object, c.options)
	// An old mistake excuses one new finding, however many share its key.
	known := map[finding.Key]int{}
	for _, f := range before {
		known[f.Key()]++
	}
	for _, f := range findings {
		if known[f.Key()] > 0 {
			known[f.Key()]--
		} else if f.Severity == finding.Error {
			c.findings = append(c.findings, f)
		}
	}
}

var alphaVersion = regexp.MustCompile(`^v\d+alpha\d*$`)

func isAlpha(version string) bool {
	return alphaVersion.MatchString(version)
}

func (c *comparison) compareNames() {
	old, updated := c.old.CRD.Spec.Names, c.updated.CRD.Spec.Names
	const hint = "keep it, or tell those whose scripts use it"
	names := manifest.Keys("spec", "names")
	remaining := append([]string{updated.Singular, updated.Plural}, updated.ShortNames...)
	for i, name := range old.ShortNames {
		if !slices.Contains(remaining, name) {
			message := fmt.Sprintf("the short name %q is gone", name)
			c.atOld(rules.ClientChange, names.Key("shortNames").Index(i), message, hint, name)
		}
	}
	for i, name := range old.Categories {
		if !slices.Contains(updated.Categories, name) {
			message := fmt.Sprintf("the category %q is gone", name)
			c.atOld(rules.ClientChange, names.Key("categories").Index(i), message, hint, name)
		}
	}
	if old.Kind == updated.Kind && !slices.Contains(remaining, old.Singular) {
		message := fmt.Sprintf("the singular name %q is gone", old.Singular)
		c.atNew(rules.ClientChange, names.Key("singular"), message, hint, old.Singular)
	}
	if old.Kind == updated.Kind && old.ListKind != updated.ListKind {
		message := fmt.Sprintf("lists are no longer of kind %s, which typed clients expect", old.ListKind)
		c.atNew(rules.ClientChange, names.Key("listKind"), message, hint, old.ListKind)
	}
}

func (c *comparison) compareConversion() {
	before, after := c.old.CRD.Spec.Conversion.Strategy, c.updated.CRD.Spec.Conversion.Strategy
	if before == after || len(c.old.CRD.Spec.Versions) < 2 {
		return
	}
	const hint = "check that objects stored in each version still read the same in the others"
	message := fmt.Sprintf("conversion changes from %s to %s", before, after)
	c.atNew(rules.UndecidedChange, manifest.Keys("spec", "conversion"), message, hint, string(after))
}

func (c *comparison) atOld(rule finding.Rule, path manifest.Path, message, hint string, cause ...string) {
	c.findings = append(c.findings, c.old.Object.Finding(rule, path, message, hint).Because(cause...))
}

func (c *comparison) atNew(rule finding.Rule, path manifest.Path, message, hint string, cause ...string) {
	c.findings = append(c.findings, c.updated.Object.Finding(rule, path, message, hint).Because(cause...))
}

// warnOfDroppedVersion takes the index of a version that was not served. Only a cluster knows whether it was ever stored.
func (c *comparison) warnOfDroppedVersion(oldIndex int) {
	name := c.old.CRD.Spec.Versions[oldIndex].Name
	message := name + ": this unserved version is removed, which a cluster refuses if it still lists it in status.storedVersions"
	const hint = "if it was ever the storage version, first migrate its objects and take it out of status.storedVersions"
	found := c.old.Object.Finding(rules.VersionRemoved, manifest.VersionPath(oldIndex).Key("name"), message, hint)
	c.findings = append(c.findings, found.Because(name, "unserved").AsWarning())
}

// compareVersion takes the index of a version that the old CRD serves.
func (c *comparison) compareVersion(oldIndex int) {
	name := c.old.CRD.Spec.Versions[oldIndex].Name
	v := &versionComparison{
		kubeVersion: c.options.Version, sampler: c.sampler, old: c.old, updated: c.updated,
		name: name, oldIndex: oldIndex, newIndex: crdschema.VersionIndex(c.updated.CRD, name),
	}
	for _, change := range v.changes() {
		found := v.judge(change)
		if c.options.AllowAlpha && isAlpha(name) {
			found = found.AsWarning()
		}
		c.findings = append(c.findings, found)
	}
}
