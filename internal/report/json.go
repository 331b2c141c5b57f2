package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/cozystack/crdgate/internal/change"
	"github.com/cozystack/crdgate/internal/finding"
)

type jsonReport struct {
	Changes       []change.Change `json:"changes,omitzero"`
	Unseen        []string        `json:"unseen,omitempty"`
	AlwaysRestart []string        `json:"alwaysRestart,omitempty"`
	Findings      []jsonFinding   `json:"findings"`
	Summary       jsonSummary     `json:"summary"`
	Skipped       []finding.Skip  `json:"skipped,omitempty"`
	Notes         []finding.Note  `json:"notes,omitempty"`
	Failures      []string        `json:"failures,omitempty"`
}

type jsonFinding struct {
	finding.Finding
	Key string `json:"key"`
}

type jsonSummary struct {
	finding.Counts
	Coverage    map[string]finding.Coverage `json:"coverage,omitempty"`
	KubeVersion string                      `json:"kubeVersion,omitempty"`
	Flux        []finding.Release           `json:"flux,omitempty"`
	Argo        []finding.Release           `json:"argo,omitempty"`
	Skipped     int                         `json:"skipped"`
	Errors      int                         `json:"errors"`
	Warnings    int                         `json:"warnings"`
}

func writeJSON(w io.Writer, r Report) error {
	findings := make([]jsonFinding, len(r.Findings))
	for i, f := range r.Findings {
		findings[i] = jsonFinding{Finding: f, Key: f.Key().String()}
	}
	summary := jsonSummary{
		Counts: r.Counts, Coverage: r.Coverage, KubeVersion: r.KubeVersion, Flux: r.Flux, Argo: r.Argo,
		Skipped: len(r.Skipped), Errors: r.Count(finding.Error), Warnings: r.Count(finding.Warning),
	}
	whole := jsonReport{Findings: findings, Summary: summary, Skipped: r.Skipped, Notes: r.Notes, Failures: r.Failures}
	if r.Plan != nil {
		whole.Changes = append([]change.Change{}, r.Plan.Changes...)
		whole.AlwaysRestart = r.Plan.AlwaysRestart
		whole.Unseen = r.Plan.Unseen
	}
	return JSON(w, whole)
}

// JSON writes one value in the layout that all of crdgate's JSON has.
func JSON[T any](w io.Writer, value T) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, escapeInvisible(encoded.String()))
	return err
}

// escapeInvisible finishes what the encoder leaves: the other controls, and the marks of a CI runner's commands.
// They can stand only inside strings, where an escape reads back as the same text.
func escapeInvisible(encoded string) string {
	var out strings.Builder
	out.Grow(len(encoded))
	for _, r := range encoded {
		if r < unicode.MaxASCII || !unicode.In(r, unicode.Cc, unicode.Cf) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return runnerCommandsInJSON.Replace(out.String())
}

var runnerCommandsInJSON = strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`)
