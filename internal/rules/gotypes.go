package rules

import "github.com/cozystack/crdgate/internal/finding"

// The rules about the Go types that CRDs are generated from.
var (
	IgnoredMarker = finding.Rule{
		Name: "ignored-marker", Severity: finding.Error,
		Consequence: finding.StoresOther,
		Summary:     "With `--go-types`, controller-gen passes over or overrides a marker that would change its output.",
		Reason: "It says nothing of a marker that is misspelt, misplaced or given twice, or of a misspelt option of a `json` tag. " +
			"The markers of other tools, and those that would change nothing, are no findings.",
	}
	GoRoundTrip = finding.Rule{
		Name: "go-round-trip", Severity: finding.Warning,
		Summary: "With `--go-types`, an object that the server stores does not come back the same through its Go type.",
		Reason: "One object that does not decode stops a controller's informer for the whole kind. " +
			"An update from Go, such as adding a finalizer, sends all that was decoded, and may be refused or change a value.",
	}
	StaleCRD = finding.Rule{
		Name: "stale-crd", Severity: finding.Error,
		Consequence: finding.StoresOther,
		Summary:     "With `--go-types`, a CRD is not what its Go types now give.",
		Reason: "The server prunes a field that only Go has. " +
			"Descriptions, and what only differs between controller-gen v0.16 and v0.23, do not count.",
	}
	EnumLacksConstant = finding.Rule{
		Name: "enum-lacks-constant", Severity: finding.Warning,
		Summary: "With `--go-types`, a type has a constant that no field of that type takes.",
		Reason:  "The server refuses a write of it. Constants that are zero, unexported or deprecated do not count.",
	}
	ClientScope = finding.Rule{
		Name: "client-scope", Severity: finding.Warning,
		Summary: "With `--go-types`, `+genclient` gives a kind another scope than its CRD has.",
		Reason:  "The generated client then asks for the wrong URLs.",
	}
)
