package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
)

// Summary is the last line of a report: what was checked, and what was found.
func Summary(result finding.Result) string {
	errorCount, warningCount := result.Count(finding.Error), result.Count(finding.Warning)
	summary := fmt.Sprintf("checked %s: %s, %s", covered(result), Count(errorCount, "error"), Count(warningCount, "warning"))
	suspended := 0
	for _, coverage := range result.Coverage {
		suspended += coverage.Suspended
	}
	for _, part := range []struct {
		count int
		label string
	}{
		{result.Old, "already in the base"}, {result.Unchanged, "unchanged and not checked again"},
		{result.Ignored, "ignored"}, {len(result.Skipped), "skipped"}, {suspended, "suspended"},
		{result.Unchecked, "unchecked"}, {result.Partial, "partly checked"}, {result.Webhooked, "left to webhooks"},
	} {
		if part.count > 0 {
			summary += fmt.Sprintf(", %d %s", part.count, part.label)
		}
	}
	if result.KubeVersion != "" {
		summary += "; as Kubernetes " + result.KubeVersion
	}
	if len(result.Failures) > 0 {
		summary += "; the check is incomplete"
	}
	return summary
}

const releaseKind = "HelmRelease"

func covered(result finding.Result) string {
	parts := unitsCovered(result.Coverage)
	counts := result.Counts
	if len(parts) > 0 {
		// A platform's charts are those of its releases, and its objects are of all kinds.
		counts.Objects += counts.Resources
		counts.Resources = 0
		if counts.Charts <= result.Coverage[releaseKind].Total {
			counts.Charts = 0
		}
	}
	for _, part := range []struct {
		count int
		noun  string
	}{
		{counts.Charts, "chart"}, {counts.CRDs, "CRD"}, {counts.Applications, "application"},
		{counts.Resources, "resource"}, {counts.Objects, "object"},
	} {
		if part.count > 0 {
			parts = append(parts, Count(part.count, part.noun))
		}
	}
	text := cmp.Or(strings.Join(parts, ", "), "nothing")
	if result.Files > 0 {
		text += " in " + Count(result.Files, "file")
	}
	if result.Sources > 0 {
		text += fmt.Sprintf(", with %s against %s", Count(result.Dropdowns, "dropdown"), Count(result.Sources, "source"))
	}
	return text
}

// unitsCovered starts with the two commonest kinds.
func unitsCovered(coverage map[string]finding.Coverage) (parts []string) {
	first := []string{"Kustomization", releaseKind}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(coverage)), func(kind string) bool { return slices.Contains(first, kind) })
	for _, kind := range append(first, others...) {
		noun := kind
		if kind == releaseKind {
			noun = "release"
		}
		if units := coverage[kind]; units.Total > 0 {
			parts = append(parts, fmt.Sprintf("%d of %s", units.Checked, Count(units.Total, noun)))
		}
	}
	return parts
}
