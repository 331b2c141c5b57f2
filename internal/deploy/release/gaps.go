package release

import (
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// GapsOf says which objects a render lacks. problems are those of the documents that Helm cannot read.
func GapsOf(rendering *helm.Rendering, problems []finding.Finding) (outcome deploy.Outcome) {
	if len(problems) > 0 {
		outcome.Lacks(deploy.Failed, "")
	}
	for _, document := range rendering.Documents {
		if document.IsUnknown {
			outcome.Lacks(deploy.UnknownValues, "without them, "+document.Template+" gives no valid YAML")
		}
	}
	return outcome
}

// RemoteSchemas tells of the values that were not checked, because their schema has not been fetched.
func RemoteSchemas(chart *helm.Resolved, options rules.Options) (result finding.Result) {
	for _, address := range chart.RemoteSchemas {
		what := "the values that its schema checks by " + address
		if options.ReportsUnchecked {
			result.Report(chart.Finding(rules.UncheckedObject, what+" are not checked", "run: crdgate fetch").Because(address))
		} else {
			result.Note(finding.Unchecked, chart.Place.Name, what+", which crdgate fetch brings")
		}
	}
	return result
}
