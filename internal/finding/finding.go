// Package finding holds what every check returns.
package finding

import (
	"cmp"
	"slices"
	"strings"
)

// Severity says whether a finding fails the gate.
type Severity string

const (
	// Error means that the server refuses it, or stores something else than was written.
	Error Severity = "error"
	// Warning means that it is stored, but will not work as meant, or fails only on some paths.
	Warning Severity = "warning"
)

// The impacts say whom a tightened CRD hits, given that the server lets unchanged values stay.
const (
	// ImpactNewObjects means that stored objects work on, until the value itself is changed.
	ImpactNewObjects = "new-objects"
	// ImpactEdits means that a stored object is refused when something near the value is edited.
	ImpactEdits = "edits"
	// ImpactStoredObjects means that a stored object can no longer be applied as it is, or deleted.
	ImpactStoredObjects = "stored-objects"
	// ImpactStatus means that only writes to the status are refused.
	ImpactStatus = "status"
)

// Finding is one mistake at one place. Its JSON keys are promised to users.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Object   string   `json:"object"`
	Path     string   `json:"path"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint"`
	// Example is a custom resource, as YAML, that shows a breaking change.
	Example string `json:"example,omitempty"`
	// ExampleUpdate is set when Example breaks only on being updated to this.
	ExampleUpdate string `json:"exampleUpdate,omitempty"`
	// Impact is one of the Impact constants, for a tightening whose reach is known.
	Impact string `json:"impact,omitempty"`
	// Rendered is set when Line counts in a template's output, not in File.
	Rendered bool `json:"rendered,omitempty"`
	// Revision is set when Line counts in File as a git revision has it.
	Revision string `json:"revision,omitempty"`
	// KubeVersions are the releases that it holds for, if those are only some of a range.
	KubeVersions []string `json:"kubeVersions,omitempty"`
	// GoFile, relative to the working folder, and GoLine name the Go field or marker that a CRD was generated from.
	GoFile string `json:"goFile,omitempty"`
	GoLine int    `json:"goLine,omitempty"`
	// GoColumn and GoExcerpt go with them. GoHint, if set, replaces Hint once there is a Go line.
	GoColumn  int     `json:"-"`
	GoExcerpt Excerpt `json:"-"`
	GoHint    string  `json:"-"`
	// Flags are those of crdgate chart that bring out a breaks-with-values, quoted for a shell.
	Flags []string `json:"flags,omitempty"`
	// Preset is the values file of the entry's presets that it was found with.
	Preset string `json:"preset,omitempty"`
	// ShownUnit is Unit as reports print it.
	ShownUnit string `json:"unit,omitempty"`

	// These are facts, for the code that decides what to do with the finding. Nothing reads its words for that.
	Consequence   Consequence   `json:"-"`
	About         About         `json:"-"`
	Circumstances Circumstances `json:"-"`
	// Change is set for a finding about a changed schema.
	Change *SchemaChange `json:"-"`
	// InCRD is set for a finding in the spec of a CRD.
	InCRD *CRDPlace `json:"-"`

	// Secrets are the texts that must not show in Object, Path and the examples, which ignore entries still have to match.
	Secrets []string `json:"-"`
	// FromOutside is set if it may quote a file that a link brings from outside the repository.
	FromOutside bool `json:"-"`
	// SelfContained is set if it quotes only its object, the stored one and their schema, whose marks say what is secret.
	SelfContained bool `json:"-"`

	// Unit, Subject, Field and Cause make the finding's Key, with Rule.
	Unit    string `json:"-"`
	Subject string `json:"-"`
	Field   string `json:"-"`
	Cause   string `json:"-"`

	// Entry is the part of the configuration that led to it, under a name that is the same in the base revision.
	Entry string `json:"-"`
	// Inputs is a digest of what was not checked. With other inputs the finding is new, although its key is the same.
	Inputs string `json:"-"`
	// Unless are the errors that already tell of it. It stands only if the configuration leaves none of them an error.
	Unless []Key `json:"-"`

	// InPlatform makes reports for people name the unit, since one file may serve many.
	InPlatform bool `json:"-"`

	// Group, if set, is what it shares with the other findings of its rule that one fix or one explanation serves.
	Group string `json:"-"`

	Excerpt Excerpt `json:"-"`
	// Rank sorts consequences after their causes, whatever their places.
	Rank int `json:"-"`
}

// Excerpt is the source line of a finding, cut around the offending text.
type Excerpt struct {
	Before, Marked, After string
}

// AsWarning returns the finding with the lower severity.
func (f Finding) AsWarning() Finding {
	f.Severity = Warning
	return f
}

// Because returns the finding with a cause: what tells it from others of its rule at its field.
// The parts are facts, such as a keyword and its value, and never wording, a place or a secret.
func (f Finding) Because(parts ...string) Finding {
	f.Cause = strings.Join(parts, " ")
	return f
}

// SameKey reports whether two findings are the same one.
func (f Finding) SameKey(other Finding) bool {
	return f.Key() == other.Key()
}

// HasError reports whether any finding is an error.
func HasError(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error })
}

// Sorted orders findings by place and drops repeats, such as one key reached through several aliases.
func Sorted(findings []Finding) []Finding {
	return slices.CompactFunc(InOrder(findings), IsRepeat)
}

// IsRepeat reports whether two findings say the same of one place.
func IsRepeat(a, b Finding) bool {
	return byMistake(a, b) == 0 && slices.Equal(a.KubeVersions, b.KubeVersions)
}

func byMistake(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Rank, b.Rank),
		cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.Circumstances.ChartFile, b.Circumstances.ChartFile),
	)
}

// InOrder sorts findings by place. Of those that say the same, an error comes first.
func InOrder(findings []Finding) []Finding {
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			byMistake(a, b), cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(a.Unit, b.Unit), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Hint, b.Hint),
			cmp.Compare(a.GoFile, b.GoFile), cmp.Compare(a.GoLine, b.GoLine),
			cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Entry, b.Entry),
			cmp.Compare(a.Preset, b.Preset),
		)
	})
	return findings
}
