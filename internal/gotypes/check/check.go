// Package check runs all the checks of the Go behind some CRDs.
package check

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/gotypes"
	"github.com/cozystack/crdgate/internal/gotypes/ignored"
	"github.com/cozystack/crdgate/internal/gotypes/roundtrip"
	"github.com/cozystack/crdgate/internal/gotypes/stale"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Committed checks the Go of each CRD that has some, and that the CRD is what that gives.
func Committed(program *gotypes.Program, objects []*manifest.Object, release kube.Version) finding.Result {
	c := &checker{program: program, trips: roundtrip.New(program, release), kinds: map[*gotypes.Reading][]*gotypes.Kind{}}
	var withoutGo []string
	for _, object := range objects {
		committed := stale.Committed{Object: object, CRD: rules.BestReading(object)}
		// One that cannot be read has its own findings.
		if committed.CRD == nil {
			continue
		}
		hasGo, err := c.checkCRD(committed)
		if err != nil {
			c.result.Fail(err)
			return c.result
		}
		if !hasGo {
			withoutGo = append(withoutGo, object.Name())
		}
	}
	// A marker that does not parse hides all the types of its package.
	if err := program.AnyReading().Errors(); err != nil {
		return finding.Result{Failures: []string{err.Error()}}
	}
	for reading, kinds := range c.kinds {
		c.result.Report(ignored.InTypes(reading, kinds)...)
		c.result.Report(lackingConstants(reading, kinds)...)
		c.result.Report(clientScopes(reading, kinds)...)
	}
	c.result.Report(ignored.InPackages(program)...)
	c.result.Add(c.trips.Result())
	c.checkDropdowns()
	c.noteUnpaired(withoutGo)
	return c.result
}

type checker struct {
	program *gotypes.Program
	trips   *roundtrip.Checker
	// kinds are those that have a CRD, under the release that wrote it. paired are those CRDs.
	kinds  map[*gotypes.Reading][]*gotypes.Kind
	paired []pair
	result finding.Result
}

type pair struct {
	stale.Committed
	reading *gotypes.Reading
	kind    *gotypes.Kind
}

func (c *checker) checkCRD(committed stale.Committed) (hasGo bool, err error) {
	name := schema.GroupKind{Group: committed.CRD.Spec.Group, Kind: committed.CRD.Spec.Names.Kind}
	if len(c.paired) == 0 {
		c.program.As(releasesOf(committed.CRD)[0])
	}
	if reading := c.program.AnyReading(); reading.Kind(name) == nil {
		inGo := reading.VersionsOf(name.Group)
		hasVersion := func(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return slices.Contains(inGo, version.Name)
		}
		isGone := slices.ContainsFunc(committed.CRD.Spec.Versions, hasVersion)
		if isGone {
			c.result.Report(stale.Gone(committed))
		}
		return isGone, nil
	}
	best, differences, err := c.closest(committed, name)
	if err != nil {
		return true, err
	}
	c.result.Add(differences)
	c.paired = append(c.paired, best)
	if !slices.Contains(c.kinds[best.reading], best.kind) {
		c.kinds[best.reading] = append(c.kinds[best.reading], best.kind)
	}
	c.trips.Check(best.kind, committed.CRD, func(path manifest.Path) finding.Finding {
		return committed.Object.Finding(rules.GoRoundTrip, path, "", "")
	})
	return true, nil
}

// releasesOf lists those that may have written a CRD, the newest first.
func releasesOf(definition *apiserver.CRD) (releases []gotypes.Release) {
	if release, isStamped := gotypes.Stamped(definition.Annotations); isStamped {
		return []gotypes.Release{min(max(release, gotypes.Oldest), gotypes.Newest)}
	}
	for release := gotypes.Newest; release >= gotypes.Oldest; release-- {
		releases = append(releases, release)
	}
	return releases
}

// closest returns the release from whose output a CRD differs least.
func (c *checker) closest(committed stale.Committed, name schema.GroupKind) (best pair, least finding.Result, err error) {
	for _, release := range releasesOf(committed.CRD) {
		reading := c.program.As(release)
		kind := reading.Kind(name)
		if kind == nil {
			return best, least, reading.Errors()
		}
		if _, err := kind.CRD(); err != nil {
			return best, least, err
		}
		differences := stale.Compare(committed, reading, kind)
		if best.kind == nil || len(differences.Findings) < len(least.Findings) {
			best, least = pair{committed, reading, kind}, differences
		}
		if len(least.Findings) == 0 {
			break
		}
	}
	return best, least, nil
}

func (c *checker) noteUnpaired(withoutGo []string) {
	const shown = 5
	if len(withoutGo) > 0 {
		names := suggest.List(slices.Compact(slices.Sorted(slices.Values(withoutGo))), shown)
		c.result.Note(finding.Unchecked, "", "the Go of "+names+", which --go-types does not cover")
	}
	var withoutCRD []string
	for _, name := range c.program.AnyReading().Kinds() {
		if !slices.ContainsFunc(c.paired, func(each pair) bool { return each.kind.GroupKind == name }) {
			withoutCRD = append(withoutCRD, name.String())
		}
	}
	if len(withoutCRD) > 0 {
		c.result.Note(finding.Unchecked, "", "the Go of "+suggest.List(withoutCRD, shown)+", for which the inputs have no CRD")
	}
}

// Generated finds the ignored markers and the failing round trips of all the kinds that the newest release makes CRDs of.
func Generated(program *gotypes.Program, release kube.Version) (findings []finding.Finding) {
	reading := program.As(gotypes.Newest)
	trips := roundtrip.New(program, release)
	var kinds []*gotypes.Kind
	for _, name := range reading.Kinds() {
		kind := reading.Kind(name)
		if !slices.ContainsFunc(kind.Types, func(declaration *gotypes.Declaration) bool { return declaration.IsOwn }) {
			continue
		}
		generated, err := kind.CRD()
		// The generator itself says why.
		if err != nil {
			return nil
		}
		kinds = append(kinds, kind)
		trips.Check(kind, generated, func(path manifest.Path) finding.Finding {
			found := rules.GoRoundTrip.InFile("", "", "")
			found.Object = manifest.CRDKind + "/" + generated.Name
			found.Path = path.String()
			return found
		})
	}
	return append(ignored.InTypes(reading, kinds), trips.Result().Findings...)
}
