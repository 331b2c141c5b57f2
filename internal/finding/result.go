package finding

import (
	"cmp"
	"maps"
	"slices"
)

// Result is all that a command learnt.
type Result struct {
	Findings []Finding
	Counts
	// Coverage counts the units of platforms by their kinds.
	Coverage map[string]Coverage
	// KubeVersion is the release that it was judged as, or the range of them, or "".
	KubeVersion string
	// Flux and Argo hold the releases that platforms were judged as.
	Flux, Argo []Release
	Skipped    []Skip
	// Notes say what a check assumed or could not tell.
	Notes []Note
	// Failures are inputs that could not be checked at all; they make the exit status 2.
	Failures []string
	// Graph holds the units of a platform.
	Graph []Node
	// Offers are the dropdowns that were seen, which are compared with each other in the end.
	Offers []Offer
}

// Release is a release of Flux or Argo CD, and why it was taken.
type Release struct {
	Version string `json:"version"`
	Reason  string `json:"reason"`
}

// Coverage says how many units of a kind there are. Those that are neither checked nor suspended have a finding.
type Coverage struct {
	Total     int `json:"total"`
	Checked   int `json:"checked"`
	Suspended int `json:"suspended,omitempty"`
}

// Cover adds units of a kind.
func (r *Result) Cover(kind string, added Coverage) {
	known := r.Coverage[kind]
	// Copies of a result share the map.
	all := map[string]Coverage{}
	maps.Copy(all, r.Coverage)
	all[kind] = Coverage{known.Total + added.Total, known.Checked + added.Checked, known.Suspended + added.Suspended}
	r.Coverage = all
}

// Offer is one dropdown.
type Offer struct {
	Source string
	// At is a finding at its place, without a message.
	At Finding
}

// Node is a unit of a platform, with the names of those that it is tied to.
type Node struct {
	Name string
	// Parent brings it, and is "" for the entry.
	Parent string
	// Waits are those that it says it depends on, and Missing those that it should.
	Waits, Missing []string
}

// Counts says how much was looked at.
type Counts struct {
	Files     int `json:"files"`
	CRDs      int `json:"crds"`
	Resources int `json:"resources,omitempty"`
	Unchecked int `json:"unchecked,omitempty"`
	Charts    int `json:"charts,omitempty"`
	Objects   int `json:"objects,omitempty"`
	Ignored   int `json:"ignored,omitempty"`
	Units     int `json:"units,omitempty"`
	// Partial counts the resources that were checked but for fields whose values are not known.
	Partial int `json:"partial,omitempty"`
	// Webhooked counts those that a webhook would be asked about.
	Webhooked int `json:"webhooked,omitempty"`
	// Applications counts the schemas of Cozystack's applications. Sources are those that the Dropdowns were held to.
	Applications int `json:"applications,omitempty"`
	Dropdowns    int `json:"dropdowns,omitempty"`
	Sources      int `json:"sources,omitempty"`
	// Branches counts the arms of the templates that were explored, and Variants the renders that took.
	Branches        int `json:"branches,omitempty"`
	BranchesReached int `json:"branchesReached,omitempty"`
	Variants        int `json:"variants,omitempty"`
	// Old counts the findings that the base revision has too, and Unchanged the checks whose inputs are as they were there.
	Old       int `json:"old,omitempty"`
	Unchanged int `json:"unchanged,omitempty"`
}

// Skip is an input that was left out on purpose.
type Skip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	// Command is the shell command that would check it, if there is one.
	Command string `json:"command,omitempty"`
	// MentionsCRD makes a report name the file even in a long list.
	MentionsCRD bool `json:"-"`
	// IsTemplate is set for a Helm template, which is checked when its chart is.
	IsTemplate bool `json:"-"`
}

// NoteKind sorts notes for programs that read the JSON report.
type NoteKind string

// The kinds of note.
const (
	Prerequisite NoteKind = "prerequisite"
	Inconclusive NoteKind = "inconclusive"
	Unchecked    NoteKind = "unchecked"
)

// Note is a fact for the summary that is no mistake.
type Note struct {
	Kind    NoteKind `json:"kind"`
	File    string   `json:"file,omitempty"`
	Message string   `json:"message"`
}

// Add merges another result into this one.
func (r *Result) Add(other Result) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Skipped = append(r.Skipped, other.Skipped...)
	r.Notes = append(r.Notes, other.Notes...)
	r.Failures = append(r.Failures, other.Failures...)
	r.Flux = append(r.Flux, other.Flux...)
	r.Argo = append(r.Argo, other.Argo...)
	r.Files += other.Files
	r.CRDs += other.CRDs
	r.Resources += other.Resources
	r.Unchecked += other.Unchecked
	r.Partial += other.Partial
	r.Webhooked += other.Webhooked
	r.Charts += other.Charts
	r.Objects += other.Objects
	r.Ignored += other.Ignored
	r.Units += other.Units
	r.Applications += other.Applications
	r.Offers = append(r.Offers, other.Offers...)
	r.Branches += other.Branches
	r.BranchesReached += other.BranchesReached
	r.Variants += other.Variants
	r.Old += other.Old
	r.Unchanged += other.Unchanged
	r.Graph = append(r.Graph, other.Graph...)
	for kind, coverage := range other.Coverage {
		r.Cover(kind, coverage)
	}
}

// Report adds findings.
func (r *Result) Report(findings ...Finding) {
	r.Findings = append(r.Findings, findings...)
}

// Skip records an input that is left out on purpose.
func (r *Result) Skip(skip Skip) {
	r.Skipped = append(r.Skipped, skip)
}

// Note records a fact for the summary. The file may be "".
func (r *Result) Note(kind NoteKind, file, message string) {
	r.Notes = append(r.Notes, Note{Kind: kind, File: file, Message: message})
}

// Fail records inputs that could not be checked.
func (r *Result) Fail(errs ...error) {
	for _, err := range errs {
		r.Failures = append(r.Failures, err.Error())
	}
}

// Count returns how many findings have a severity.
func (r *Result) Count(severity Severity) int {
	count := 0
	for _, f := range r.Findings {
		if f.Severity == severity {
			count++
		}
	}
	return count
}

// Max returns the larger of each count.
func (c Counts) Max(other Counts) Counts {
	return Counts{
		Files:           max(c.Files, other.Files),
		CRDs:            max(c.CRDs, other.CRDs),
		Resources:       max(c.Resources, other.Resources),
		Unchecked:       max(c.Unchecked, other.Unchecked),
		Partial:         max(c.Partial, other.Partial),
		Webhooked:       max(c.Webhooked, other.Webhooked),
		Charts:          max(c.Charts, other.Charts),
		Objects:         max(c.Objects, other.Objects),
		Ignored:         max(c.Ignored, other.Ignored),
		Units:           max(c.Units, other.Units),
		Applications:    max(c.Applications, other.Applications),
		Dropdowns:       max(c.Dropdowns, other.Dropdowns),
		Sources:         max(c.Sources, other.Sources),
		Branches:        max(c.Branches, other.Branches),
		BranchesReached: max(c.BranchesReached, other.BranchesReached),
		Variants:        max(c.Variants, other.Variants),
		Old:             max(c.Old, other.Old),
		Unchanged:       max(c.Unchanged, other.Unchanged),
	}
}

// Sorted puts all parts of a result in an order that is the same on every run.
func (r Result) Sorted() Result {
	r.Findings = Sorted(r.Findings)
	slices.SortFunc(r.Skipped, func(a, b Skip) int {
		return cmp.Or(cmp.Compare(a.Command, b.Command), cmp.Compare(a.File, b.File), cmp.Compare(a.Reason, b.Reason))
	})
	r.Skipped = slices.CompactFunc(r.Skipped, func(a, b Skip) bool { return a.File == b.File })
	slices.SortFunc(r.Notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Message, b.Message))
	})
	r.Notes = slices.Compact(r.Notes)
	r.Flux = distinct(r.Flux)
	r.Argo = distinct(r.Argo)
	r.Failures = slices.Compact(slices.Sorted(slices.Values(r.Failures)))
	return r
}

func distinct(releases []Release) []Release {
	return slices.Compact(slices.SortedFunc(slices.Values(releases), func(a, b Release) int {
		return cmp.Or(cmp.Compare(a.Version, b.Version), cmp.Compare(a.Reason, b.Reason))
	}))
}
