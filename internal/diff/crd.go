package diff

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/diff/sample"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/markers/options"
)

// comparison is one old CRD beside its replacement.
type comparison struct {
	Options
	old, updated rules.Definition
	sampler      *sample.Sampler
	findings     []finding.Finding
}

// CRD reports what applying updated over old introduces.
func CRD(old, updated *manifest.Object, opts Options) []finding.Finding {
	if reflect.DeepEqual(old.Value, updated.Value) {
		return nil
	}
	c := &comparison{Options: opts, old: rules.Definition{Object: old, CRD: rules.BestReading(old)}, sampler: sample.New()}
	if c.old.CRD == nil {
		return []finding.Finding{updated.Finding(rules.UndecidedChange, manifest.Keys("metadata", "name"),
			"the old definition is not a v1 CRD that can be read, so the two cannot be compared", "compare with what the cluster has: kubectl get crd -o yaml")}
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
	return append(c.findings, changes...)
}

// changesTo compares the old CRD with one reading of the new.
func (c *comparison) changesTo(reading *apiextensionsv1.CustomResourceDefinition) []finding.Finding {
	own := *c
	own.updated.CRD, own.findings = reading, nil
	own.compareNames()
	own.compareDropdowns()
	for i, version := range c.old.CRD.Spec.Versions {
		if version.Served {
			own.compareVersion(i)
		}
	}
	for i := range reading.Spec.Versions {
		own.findUnstoredFields(i)
	}
	return own.findings
}

// checkUpdate reports the errors of the new CRD that the old one did not have.
func (c *comparison) checkUpdate(updated *manifest.Object) {
	var findings []finding.Finding
	if c.updated, findings = rules.Replacement(c.old.CRD, updated, c.Options.Options); !finding.HasError(findings) {
		return
	}
	_, before := rules.Replacement(c.old.CRD, c.old.Object, c.Options.Options)
	// Neither lines nor list positions identify a mistake across an edit.
	same := func(a, b finding.Finding) bool {
		return a.Rule == b.Rule && numbers.ReplaceAllString(a.Path+a.Message, "") == numbers.ReplaceAllString(b.Path+b.Message, "")
	}
	for _, f := range findings {
		if known := slices.IndexFunc(before, func(other finding.Finding) bool { return same(f, other) }); known >= 0 {
			before = slices.Delete(before, known, known+1)
		} else if f.Severity == finding.Error {
			c.findings = append(c.findings, f)
		}
	}
}

var (
	numbers      = regexp.MustCompile(`\d+`)
	alphaVersion = regexp.MustCompile(`^v\d+alpha\d*$`)
)

func isAlpha(version string) bool {
	return alphaVersion.MatchString(version)
}

func (c *comparison) compareNames() {
	old, updated := c.old.CRD.Spec.Names, c.updated.CRD.Spec.Names
	const hint = "keep it, or tell those whose scripts use it"
	remaining := append([]string{updated.Singular, updated.Plural}, updated.ShortNames...)
	for i, name := range old.ShortNames {
		if !slices.Contains(remaining, name) {
			c.atOld(rules.ClientChange, manifest.Keys("spec", "names", "shortNames").Index(i), fmt.Sprintf("the short name %q is gone", name), hint)
		}
	}
	for i, name := range old.Categories {
		if !slices.Contains(updated.Categories, name) {
			c.atOld(rules.ClientChange, manifest.Keys("spec", "names", "categories").Index(i), fmt.Sprintf("the category %q is gone", name), hint)
		}
	}
	if old.Kind == updated.Kind && !slices.Contains(remaining, old.Singular) {
		c.atNew(rules.ClientChange, manifest.Keys("spec", "names", "singular"), fmt.Sprintf("the singular name %q is gone", old.Singular), hint)
	}
	if old.Kind == updated.Kind && old.ListKind != updated.ListKind {
		c.atNew(rules.ClientChange, manifest.Keys("spec", "names", "listKind"), fmt.Sprintf("lists are no longer of kind %s, which typed clients expect", old.ListKind), hint)
	}
	if before, after := c.old.CRD.Spec.Conversion.Strategy, c.updated.CRD.Spec.Conversion.Strategy; before != after && len(c.old.CRD.Spec.Versions) > 1 {
		c.atNew(rules.UndecidedChange, manifest.Keys("spec", "conversion"), fmt.Sprintf("conversion changes from %s to %s", before, after),
			"check that objects stored in each version still read the same in the others")
	}
}

func (c *comparison) atOld(rule finding.Rule, path manifest.Path, message, hint string) {
	c.findings = append(c.findings, c.old.Object.Finding(rule, path, message, hint))
}

func (c *comparison) atNew(rule finding.Rule, path manifest.Path, message, hint string) {
	c.findings = append(c.findings, c.updated.Object.Finding(rule, path, message, hint))
}

// dropdowns returns a CRD's dropdowns by path, and the annotation that declares each.
func dropdowns(crd *apiextensionsv1.CustomResourceDefinition) (sources, keys map[string]string, forms map[options.Format]bool) {
	sources, keys, forms = map[string]string{}, map[string]string{}, map[options.Format]bool{}
	for _, key := range slices.Sorted(maps.Keys(crd.Annotations)) {
		fields, _ := options.Parse(map[string]string{key: crd.Annotations[key]}) // A malformed one has its own finding.
		for _, field := range fields {
			sources[field.Path.String()], keys[field.Path.String()] = field.Source, key
			forms[options.FormatFields] = forms[options.FormatFields] || key == options.FieldsKey
			forms[options.FormatSource] = forms[options.FormatSource] || key != options.FieldsKey
		}
	}
	return sources, keys, forms
}

func (c *comparison) compareDropdowns() {
	annotations := manifest.Keys("metadata", "annotations")
	oldSources, oldKeys, oldForms := dropdowns(c.old.CRD)
	newSources, newKeys, newForms := dropdowns(c.updated.CRD)
	kept := false
	for path, source := range oldSources {
		if kept = kept || newSources[path] != ""; newSources[path] == "" {
			c.atOld(rules.DropdownChanged, annotations.Key(oldKeys[path]), fmt.Sprintf("%s is no longer a dropdown of %q", path, source), "restore its marker, if a form should still offer choices")
		} else if newSources[path] != source {
			c.atNew(rules.DropdownChanged, annotations.Key(newKeys[path]), fmt.Sprintf("the dropdown of %s changes its source from %q to %q", path, source, newSources[path]),
				"check that the new source exists, and offers the values in use")
		}
	}
	for form, used := range oldForms {
		if used && kept && !newForms[form] {
			c.atNew(rules.DropdownChanged, annotations, fmt.Sprintf("the annotations no longer use the %s form; a console that reads only that form loses its dropdowns", form),
				"generate with options:format=both until every consumer reads the other form")
		}
	}
}

// compareVersion takes the index of a version that the old CRD serves.
func (c *comparison) compareVersion(oldIndex int) {
	name := c.old.CRD.Spec.Versions[oldIndex].Name
	v := &versionComparison{comparison: c, name: name, oldIndex: oldIndex, newIndex: crdschema.VersionIndex(c.updated.CRD, name)}
	for _, change := range v.changes() {
		found := v.judge(change)
		if c.AllowAlpha && isAlpha(name) {
			found = found.AsWarning()
		}
		c.findings = append(c.findings, found)
	}
}
