package deploy

import (
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
)

// Gap is a part of a unit that was not checked.
type Gap struct {
	Cause GapCause
	// Subject is what the cause is about, such as a source, an address or a lookup.
	Subject string
	// File is that of the chart, for a cause that lies in one.
	File string
	// MayProvide says what the part would have applied, for all that is known.
	MayProvide Scope
}

// Scope is a range of objects.
type Scope int

// The scopes.
const (
	Anything Scope = iota
	Nothing
)

// GapCause is why something was not checked.
type GapCause int

// The causes. The first three are told by something else.
const (
	// Failed has a finding or a failure.
	Failed GapCause = iota
	// Waiting has a need.
	Waiting
	// NotFetched has a remote chart that the report lists with the others.
	NotFetched

	Suspended
	// UnknownInput is a setting that is encrypted, or that comes from a variable whose value is not known.
	UnknownInput
	// UnknownValues is a source of values that is so.
	UnknownValues
	// ForeignSource is another repository, UnknownSource one that is made of such, and IncludedSource one included in this.
	ForeignSource
	UnknownSource
	IncludedSource
	RemoteBase
	// NeedsLookup is a chart that renders only once a lookup finds something, and NeedsValues one that refuses its defaults.
	NeedsLookup
	NeedsValues
)

// IsOpaque reports whether some of what the unit would have applied is not known.
func (o Outcome) IsOpaque() bool {
	return slices.ContainsFunc(o.Gaps, func(gap Gap) bool { return gap.MayProvide != Nothing })
}

// Unchecked is the outcome of a unit that cannot be rendered offline.
func Unchecked(cause GapCause, subject string) Outcome {
	return Outcome{Gaps: []Gap{{Cause: cause, Subject: subject}}}
}

// Blocked is the outcome of a unit that does nothing until a need is met.
func Blocked(need Need) Outcome {
	return Outcome{Gaps: []Gap{{Cause: Waiting}}, Needs: []Need{need}}
}

// Refused is the outcome of a unit that cannot be rendered at all.
func Refused(findings ...finding.Finding) Outcome {
	return Outcome{Gaps: []Gap{{Cause: Failed}}, Result: finding.Result{Findings: findings}}
}

// Broken is the outcome of a unit that crdgate could not check, through no fault of the tree.
func Broken(err error) Outcome {
	outcome := Refused()
	outcome.Result.Fail(err)
	return outcome
}
