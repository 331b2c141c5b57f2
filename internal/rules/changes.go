package rules

import (
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
)

// The rules that package diff reports about a change to a CRD.
var (
	CRDRemoved = finding.Rule{
		Name: "crd-removed", Severity: finding.Error, Command: "diff",
		Consequence: finding.BreaksUsers,
		Summary:     "A CRD is on the old side and not on the new.",
		Reason:      "Deleting a CRD deletes every object of its kind. CRDs pair by name, so a moved file is no change.",
	}
	VersionRemoved = finding.Rule{
		Name: "version-removed", Severity: finding.Error, Command: "diff",
		Consequence: finding.BreaksUsers,
		Summary:     "A served version is removed, or no longer served.",
		Reason:      "Every client and manifest that uses it gets 404.",
	}
	FieldRemoved = finding.Rule{
		Name: "field-removed", Severity: finding.Error, Command: "diff",
		Consequence: finding.BreaksUsers,
		Summary:     "A field that was stored is now refused or pruned.",
		Reason: "Existing objects lose it at their next write. " +
			"Dropping `x-kubernetes-preserve-unknown-fields` counts, and so does a new storage version that lacks the field.",
	}
	ValidationTightened = finding.Rule{
		Name: "validation-tightened", Severity: finding.Error, Command: "diff",
		Consequence: finding.BreaksUsers,
		Summary:     "A value that was accepted is now refused.",
		Reason: "Manifests that applied before now fail. " +
			"It covers types, `required`, enums, bounds, patterns, formats, `nullable`, list types, branches and CEL rules.",
	}
	DefaultChanged = finding.Rule{
		Name: "default-changed", Severity: finding.Error, Command: "diff",
		Consequence: finding.BreaksUsers,
		Summary:     "An existing optional field gains, loses or changes its default.",
		Reason:      "The same manifest is stored differently. A new field may have a default.",
	}
	SubresourceChanged = finding.Rule{
		Name: "subresource-changed", Severity: finding.Error, Command: "diff",
		Consequence: finding.BreaksUsers,
		Summary:     "The status subresource is added or removed, or the scale subresource is removed or pointed elsewhere.",
		Reason:      "Writes to status go another way, and autoscalers lose their target.",
	}
	FieldNotStored = finding.Rule{
		Name: "field-not-stored", Severity: finding.Warning, Command: "diff",
		Summary: "A served version gains a field that the storage version lacks, and no webhook converts between them.",
		Reason:  "The server accepts the field, and prunes it on the way to storage without a warning.",
	}
	Widened = finding.Rule{
		Name: "widened", Severity: finding.Warning, Command: "diff",
		Summary: "A field takes a new enum value, a wider type, or null.",
		Reason:  "No object breaks, but a client that reads the field may not expect the new values.",
	}
	ClientChange = finding.Rule{
		Name: "client-change", Severity: finding.Warning, Command: "diff",
		Summary: "A short name, category or selectable field is gone, or server-side apply merges a field differently.",
		Reason:  "Objects are unaffected, but scripts and shared field ownership may not be.",
	}
	UndecidedChange = finding.Rule{
		Name: "undecided-change", Severity: finding.Warning, Command: "diff",
		Summary: "A change is not provably safe, and no object was found that it breaks.",
		Reason: "Whether one CEL rule implies another cannot be decided in general. " +
			"The message says what changed, for a person to judge.",
	}
	UpstreamChange = finding.Rule{
		Name: "upstream-change", Severity: finding.Warning, Command: "diff",
		Summary: "The CRDs of a subchart or a remote chart are stricter than they were, or have other defaults.",
		Reason: "They are someone else's, so that is one warning for the chart. A CRD that the server refuses, a served version " +
			"or a field that is lost, and an object of the tree that breaks are still errors.",
	}
	DropdownChanged = finding.Rule{
		Name: "dropdown-changed", Severity: finding.Warning, Command: "diff",
		Summary: "A dropdown disappears, changes its source, or moves to the other annotation form.",
		Reason:  "A console that reads only one form shows free text instead.",
	}
)

// IsUpstreamChange reports whether a finding is one that UpstreamChange stands for, if its CRD is someone else's.
func IsUpstreamChange(found finding.Finding) bool {
	summedUp := []finding.Rule{ValidationTightened, DefaultChanged, Widened, ClientChange, UndecidedChange, SubresourceChanged}
	return slices.ContainsFunc(summedUp, func(rule finding.Rule) bool { return rule.Name == found.Rule })
}
