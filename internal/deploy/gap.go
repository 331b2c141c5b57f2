package deploy

import (
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
)

// Gap is a part of a unit that was not checked.
type Gap struct {
	Cause GapCause
	// Subject is what the cause is about, such as a source, an address or a lookup.
	Subject string
	// Doubt is set if the subject is only the likeliest, and says what else is known.
	Doubt  string
	Extent Extent
	// MayProvide says what the part would have applied, for all that is known. If it is nil, that may be anything.
	MayProvide Scope
}

// Extent is how much of a unit a gap is.
type Extent int

// The extents.
const (
	WholeUnit Extent = iota
	SomeObjects
	// SomeValues leaves all the objects that are known checked, but for those values.
	SomeValues
)

// Scope says how likely an object is to be among some that are not known.
type Scope func(cluster.ID) Chance

// Chance is an answer of a Scope.
type Chance int

// The chances, the lowest first.
const (
	Impossible Chance = iota
	Unlikely
	Plausible
)

// Nothing is the scope of a unit that applies no object to this cluster.
func Nothing(cluster.ID) Chance {
	return Impossible
}

// GapCause is why something was not checked. It is part of finding keys, so the values must not change.
type GapCause string

// The causes.
const (
	// Failed has a finding or a failure, and Waiting a need.
	Failed    GapCause = "failed"
	Waiting   GapCause = "waiting"
	Suspended GapCause = "suspended"
	// NotFetched is a remote chart, and RemoteBase a remote entry of a kustomization.
	NotFetched GapCause = "chart"
	RemoteBase GapCause = "base"
	// ForeignSource is another repository that could be fetched, and UnknownSource any other source of unknown files.
	ForeignSource GapCause = "source"
	UnknownSource GapCause = "files"
	// AbsentRef is a tag or commit of this repository that the clone lacks, and AbsentSubmodule one that is not checked out.
	AbsentRef       GapCause = "ref"
	AbsentSubmodule GapCause = "submodule"
	// UnknownInput is a setting that is encrypted, or that comes from a variable whose value is not known.
	UnknownInput GapCause = "setting"
	// UnknownValues are values of a chart that are so, and OutsideInputs those that a service gives.
	UnknownValues GapCause = "values"
	OutsideInputs GapCause = "inputs"
	// NeedsLookup is a chart that renders only once a lookup finds something, and NeedsValues one that refuses its defaults.
	NeedsLookup GapCause = "lookup"
	NeedsValues GapCause = "defaults"
	// NeedsProgram is a plugin, or another tool that crdgate does not run.
	NeedsProgram GapCause = "program"
	// OutsideGenerator asks a service, and UnknownCluster is what only a real cluster's name or labels decide.
	OutsideGenerator GapCause = "generator"
	UnknownCluster   GapCause = "cluster"
)

// GaveNothing reports whether none of the unit's objects are known.
func (o Outcome) GaveNothing() bool {
	return slices.ContainsFunc(o.Gaps, func(gap Gap) bool { return gap.Extent == WholeUnit })
}

// MayProvide returns the chance that an object is among those of the unit that are not known.
func (o Outcome) MayProvide(id cluster.ID) (best Chance) {
	for _, gap := range o.Gaps {
		if gap.MayProvide == nil {
			return Plausible
		}
		best = max(best, gap.MayProvide(id))
	}
	return best
}

// Confine gives a scope to each gap that has none.
func (o *Outcome) Confine(scope Scope) {
	for i, gap := range o.Gaps {
		if gap.MayProvide == nil {
			o.Gaps[i].MayProvide = scope
		}
	}
}

// Lacks adds a gap of some objects.
func (o *Outcome) Lacks(cause GapCause, subject string) {
	o.Gaps = append(o.Gaps, Gap{Cause: cause, Subject: subject, Extent: SomeObjects})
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
