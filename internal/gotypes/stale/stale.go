// Package stale compares a CRD with the one that its Go types give, by what each means.
package stale

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/crdschema"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/markers"
	"github.com/cozystack/crdgate/markers/options"
)

// Committed is a CRD among the inputs.
type Committed struct {
	Object *manifest.Object
	CRD    *apiserver.CRD
}

type comparison struct {
	Committed
	reading   *gotypes.Reading
	kind      *gotypes.Kind
	generated *apiserver.CRD
	// onlyFields is set where the release that wrote the CRD is not known, and may have read the markers otherwise.
	onlyFields bool
	result     finding.Result
}

const regenerate = "regenerate the CRD; an edit that was made to it by hand belongs in the Go"

// Compare takes a kind whose CRD has been generated without an error.
func Compare(committed Committed, reading *gotypes.Reading, kind *gotypes.Kind) finding.Result {
	c := &comparison{Committed: committed, reading: reading, kind: kind}
	c.generated, _ = kind.CRD()
	if release, isStamped := gotypes.Stamped(committed.CRD.Annotations); isStamped && release != reading.Release {
		c.onlyFields = true
		const format = "whether CRDs from controller-gen %s are stale in more than their fields, since crdgate knows only %s to %s"
		stamp := committed.CRD.Annotations[gotypes.StampKey]
		c.result.Note(finding.Unchecked, "", fmt.Sprintf(format, stamp, gotypes.Oldest, gotypes.Newest))
	}
	c.compareNames()
	c.compareMetadata()
	c.compareVersions()
	return c.result
}

// Gone reports a CRD whose group and version the Go has, without its kind.
func Gone(committed Committed) finding.Finding {
	spec := committed.CRD.Spec
	message := fmt.Sprintf("the Go packages of %s no longer have the kind %s", spec.Group, spec.Names.Kind)
	const hint = "delete this CRD, which controller-gen leaves behind, or name the package that has its type"
	return committed.Object.Finding(rules.StaleCRD, manifest.Keys("spec", "names", "kind"), message, hint)
}

// Finding reports one difference. All those of a CRD have one fix, and so are one entry.
func (c Committed) Finding(path manifest.Path, message string, cause ...string) finding.Finding {
	found := c.Object.Finding(rules.StaleCRD, path, message, regenerate).Because(cause...)
	found.Group = c.Object.FileName() + " " + c.Object.Name()
	return found
}

// differs reports a setting that is not what the Go gives.
func differs[T any](c *comparison, path manifest.Path, have, want T) {
	if equality.Semantic.DeepEqual(have, want) {
		return
	}
	message := fmt.Sprintf("%s is %s in the CRD, and %s by the Go", strings.TrimPrefix(path.Stable(c.Object.Value), "."),
		manifest.Describe(have), manifest.Describe(want))
	c.result.Report(c.Finding(path, message, manifest.Describe(want)))
}

func (c *comparison) compareNames() {
	have, want := c.CRD.Spec.Names, c.generated.Spec.Names
	names := manifest.Keys("spec", "names")
	differs(c, manifest.Keys("spec", "scope"), c.CRD.Spec.Scope, c.generated.Spec.Scope)
	differs(c, names.Key("plural"), have.Plural, want.Plural)
	differs(c, names.Key("singular"), have.Singular, want.Singular)
	differs(c, names.Key("shortNames"), slices.Sorted(slices.Values(have.ShortNames)), slices.Sorted(slices.Values(want.ShortNames)))
	differs(c, names.Key("categories"), slices.Sorted(slices.Values(have.Categories)), slices.Sorted(slices.Values(want.Categories)))
}

// compareMetadata goes one way, since installers add labels and annotations of their own.
func (c *comparison) compareMetadata() {
	for _, key := range slices.Sorted(maps.Keys(c.generated.Labels)) {
		differs(c, manifest.Keys("metadata", "labels", key), c.CRD.Labels[key], c.generated.Labels[key])
	}
	for _, key := range slices.Sorted(maps.Keys(c.generated.Annotations)) {
		if !options.IsKey(key) {
			differs(c, manifest.Keys("metadata", "annotations", key), c.CRD.Annotations[key], c.generated.Annotations[key])
		}
	}
}

func (c *comparison) compareVersions() {
	hasAll := true
	for i, version := range c.CRD.Spec.Versions {
		switch {
		case crdschema.VersionIndex(c.generated, version.Name) >= 0:
		case c.mayBeElsewhere(version.Name):
			hasAll = false
			c.result.Note(finding.Unchecked, "", fmt.Sprintf("the Go of %s %s, which --go-types does not cover", c.kind, version.Name))
		default:
			message := fmt.Sprintf("the CRD has the version %s, and the Go no longer has", version.Name)
			c.result.Report(c.Finding(manifest.VersionPath(i).Key("name"), message))
		}
	}
	for _, want := range c.generated.Spec.Versions {
		index := crdschema.VersionIndex(c.CRD, want.Name)
		if index < 0 {
			message := fmt.Sprintf("the Go has the version %s, and the CRD does not", want.Name)
			found := c.Finding(manifest.Keys("spec", "versions"), message, want.Name)
			found.InCRD.Version = want.Name
			c.result.Report(found)
			continue
		}
		have := c.CRD.Spec.Versions[index]
		if hasAll {
			differs(c, manifest.VersionPath(index).Key("storage"), have.Storage, want.Storage)
		}
		c.compareVersion(index, have, want)
	}
}

// mayBeElsewhere tells a version that the patterns leave out from one whose folder has been deleted.
func (c *comparison) mayBeElsewhere(version string) bool {
	if slices.Contains(c.reading.VersionsOf(c.kind.Group), version) {
		return false
	}
	for name, declaration := range c.kind.Versions {
		folder := filepath.Dir(declaration.Package.GoFiles[0])
		if filepath.Base(folder) != name || source.OnDisk(filepath.Join(filepath.Dir(folder), version)).IsFolder() {
			return true
		}
	}
	return false
}

func (c *comparison) compareVersion(index int, have, want apiextensionsv1.CustomResourceDefinitionVersion) {
	at := manifest.VersionPath(index)
	differs(c, at.Key("served"), have.Served, want.Served)
	differs(c, at.Key("deprecated"), have.Deprecated, want.Deprecated)
	differs(c, at.Key("deprecationWarning"), have.DeprecationWarning, want.DeprecationWarning)
	differs(c, at.Key("selectableFields"), have.SelectableFields, want.SelectableFields)
	none := apiextensionsv1.CustomResourceSubresources{}
	differs(c, at.Key("subresources"), ptr.Deref(have.Subresources, none), ptr.Deref(want.Subresources, none))
	c.compareColumns(at.Key("additionalPrinterColumns"), have.AdditionalPrinterColumns, want.AdditionalPrinterColumns)
	if root := crdschema.Of(have); root != nil && c.kind.Versions[want.Name] != nil {
		c.compareNode(place{version: want.Name, inCRD: manifest.SchemaPath(index), value: c.kind.Root(want.Name)},
			[]*crdschema.Schema{root}, []*crdschema.Schema{crdschema.Of(want)})
	}
}

type column = apiextensionsv1.CustomResourceColumnDefinition

func (c *comparison) compareColumns(at manifest.Path, have, want []column) {
	isAmong := func(wanted column, columns []column) bool {
		return slices.ContainsFunc(columns, func(other column) bool {
			other.Description = wanted.Description
			return other == wanted
		})
	}
	for _, each := range want {
		if !isAmong(each, have) {
			message := fmt.Sprintf("the CRD lacks the column %s as the Go has it", each.Name)
			found := c.Finding(at, message, each.Name)
			found.InCRD.Entry = each.JSONPath
			c.result.Report(found)
		}
	}
	for i, each := range have {
		if !slices.ContainsFunc(want, func(other column) bool { return other.Name == each.Name }) {
			c.result.Report(c.Finding(at.Index(i), fmt.Sprintf("the CRD has the column %s, and the Go no longer has", each.Name)))
		}
	}
}

// Dropdowns compares the CRD's annotations, in either form, with those that its markers give.
func Dropdowns(committed Committed, marked map[string]string) (findings []finding.Finding) {
	// What is malformed has its own finding.
	have, _ := options.Parse(committed.CRD.Annotations)
	want, _ := options.Parse(marked)
	at := manifest.Keys("metadata", "annotations")
	for _, field := range want {
		isSame := func(other options.Field) bool {
			return slices.Equal(other.Path, field.Path) && other.Source == field.Source
		}
		if !slices.ContainsFunc(have, isSame) {
			message := fmt.Sprintf("the Go makes %s a dropdown of %q, and the CRD does not", field.Path, field.Source)
			findings = append(findings, committed.Finding(at, message, field.Path.String(), field.Source))
			findings[len(findings)-1].InCRD = committed.placeOf(field.Path)
		}
	}
	for _, field := range have {
		if !slices.ContainsFunc(want, func(other options.Field) bool { return slices.Equal(other.Path, field.Path) }) {
			message := fmt.Sprintf("the CRD makes %s a dropdown of %q, and no marker does", field.Path, field.Source)
			findings = append(findings, committed.Finding(at, message, field.Path.String()))
			findings[len(findings)-1].InCRD = committed.placeOf(field.Path)
		}
	}
	for i := range findings {
		findings[i].Hint = "run crdgate-gen, which writes the annotations from the +cozystack:options markers"
	}
	return findings
}

func (c Committed) placeOf(path options.Path) *finding.CRDPlace {
	place := &finding.CRDPlace{Group: c.CRD.Spec.Group, Kind: c.CRD.Spec.Names.Kind, Keyword: markers.OptionsName}
	for _, step := range path {
		place.Steps = append(place.Steps, finding.SchemaStep{Property: step.Name, IsElement: step.Kind != options.Property})
	}
	return place
}
