package report

import (
	"fmt"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
)

var impactMeanings = map[string]string{
	finding.ImpactNewObjects:    "stored objects work on until this value is changed",
	finding.ImpactEdits:         "a stored object can be refused when it is edited",
	finding.ImpactStoredObjects: "a stored object can no longer be applied as it is, or deleted",
	finding.ImpactStatus:        "only writes to the status are refused",
}

// impact gives the name that the configuration takes, and what it means.
func impact(f finding.Finding) string {
	if meaning, known := impactMeanings[f.Impact]; known {
		return fmt.Sprintf("%s (%s)", f.Impact, meaning)
	}
	return f.Impact
}

const acceptLabel = "to accept, add under ignore:"

// ignoreEntry accepts a change or a gap that fails the run, and is "" for any other finding.
// Its reason is empty, so that the configuration is refused until a person writes one.
func (r Report) ignoreEntry(f finding.Finding) string {
	fails := f.Severity == finding.Error || r.Strict
	if !fails || !rules.IsAboutChange(f.Rule) && f.Consequence != finding.NotKnown {
		return ""
	}
	return fmt.Sprintf(`- {key: %q, reason: ""}`, f.Key())
}
