package report

import (
	"encoding/json"
	"io"

	"github.com/cozystack/crdgate/internal/finding"
)

type jsonReport struct {
	Findings []jsonFinding  `json:"findings"`
	Summary  jsonSummary    `json:"summary"`
	Skipped  []finding.Skip `json:"skipped,omitempty"`
	Notes    []finding.Note `json:"notes,omitempty"`
	Failures []string       `json:"failures,omitempty"`
}

type jsonFinding struct {
	finding.Finding
	Key string `json:"key"`
}

type jsonSummary struct {
	finding.Counts
	Skipped  int `json:"skipped"`
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
}

func writeJSON(w io.Writer, r Report) error {
	findings := make([]jsonFinding, len(r.Findings))
	for i, f := range r.Findings {
		findings[i] = jsonFinding{Finding: f, Key: f.Key().String()}
	}
	summary := jsonSummary{
		Counts: r.Counts, Skipped: len(r.Skipped), Errors: r.Count(finding.Error), Warnings: r.Count(finding.Warning),
	}
	return JSON(w, jsonReport{Findings: findings, Summary: summary, Skipped: r.Skipped, Notes: r.Notes, Failures: r.Failures})
}

// JSON writes one value in the layout that all of crdgate's JSON has.
func JSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
