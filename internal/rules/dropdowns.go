package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
	"github.com/cozystack/crdgate/markers/options"
)

// The rules about dropdowns in a schema, and about those of a whole run.
var (
	InvalidDropdown = finding.Rule{
		Name: "invalid-dropdown", Severity: finding.Error,
		Consequence: finding.BreaksUsers,
		Summary: "An `x-cozystack-options` key of an application's schema, or of a chart's `values.schema.json`, " +
			"is misspelt, malformed, or not on a string.",
		Reason: "The console then shows no choices. With `--sources` or `--sources-from`, an unknown source is an error too.",
	}
	SimilarSource = finding.Rule{
		Name: "similar-source", Severity: finding.Warning,
		Summary: "A dropdown's source is one letter from that of another dropdown, and no list of sources is given.",
		Reason:  "One of the two is most likely misspelt, and then offers no choices. The rarer one is reported.",
	}
)

// OffersOf returns the dropdowns that a CRD's annotations declare.
func OffersOf(crd *manifest.Object) (offers []finding.Offer) {
	annotations := crd.Annotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		// What is malformed has its own finding.
		fields, _ := options.Parse(map[string]string{key: annotations[key]})
		for _, field := range fields {
			at := crd.Finding(SimilarSource, manifest.Keys("metadata", "annotations", key), "", "")
			// Both forms may declare the same one.
			at.Field = field.Path.String()
			offers = append(offers, finding.Offer{Source: field.Source, At: at.Because(field.Source)})
		}
	}
	return offers
}

// ConcludeDropdowns counts the dropdowns of a run. With no list of sources, it holds them to each other.
func ConcludeDropdowns(result *finding.Result, settings Options) {
	var offers []finding.Offer
	seen := map[finding.Key]bool{}
	uses := map[string]int{}
	for _, offer := range result.Offers {
		if !seen[offer.At.Key()] {
			seen[offer.At.Key()] = true
			offers = append(offers, offer)
			uses[offer.Source]++
		}
	}
	result.Offers = nil
	result.Dropdowns = len(offers)
	result.Sources = len(settings.Sources)
	if len(settings.Sources) > 0 {
		return
	}
	sources := slices.Sorted(maps.Keys(uses))
	for _, offer := range offers {
		// All very short names are alike.
		const minLength = 3
		if len(offer.Source) < minLength {
			continue
		}
		isLikelier := func(other string) bool {
			return uses[other] >= uses[offer.Source] && suggest.IsSlip(offer.Source, other)
		}
		if index := slices.IndexFunc(sources, isLikelier); index >= 0 {
			found := offer.At
			found.Message = fmt.Sprintf("the source %q is one letter from %q, which another dropdown names", offer.Source, sources[index])
			found.Hint = "correct one of them or, if both exist, name all the sources with --sources or --sources-from"
			result.Report(found)
		}
	}
}
