package finding

// Result is all that a command learnt.
type Result struct {
	Findings []Finding
	Counts
	Skipped []Skip
	// Notes say what a check assumed or could not tell.
	Notes []Note
	// Failures are inputs that could not be checked at all; they make the exit status 2.
	Failures []string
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
}

// Skip is an input that was left out on purpose.
type Skip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	// Command is the shell command that would check it, if there is one.
	Command string `json:"command,omitempty"`
	// MentionsCRD makes a report name the file even in a long list.
	MentionsCRD bool `json:"-"`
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
	r.Files += other.Files
	r.CRDs += other.CRDs
	r.Resources += other.Resources
	r.Unchecked += other.Unchecked
	r.Charts += other.Charts
	r.Objects += other.Objects
	r.Ignored += other.Ignored
}

// Report adds findings.
func (r *Result) Report(findings ...Finding) {
	r.Findings = append(r.Findings, findings...)
}

// Fail records an input that could not be checked.
func (r *Result) Fail(err error) {
	r.Failures = append(r.Failures, err.Error())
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
