package rules

import "github.com/cozystack/crdgate/internal/finding"

// The rules about a run as a whole, and those of the ready command.
var (
	UncheckedUnit = finding.Rule{
		Name: "unchecked-unit", Severity: finding.Error, Command: "chart", Consequence: finding.NotKnown,
		Summary: "A unit of a platform, a part of one, or a chart could not be checked.",
		Reason: "A pass would say nothing of it. The hint says how to close the gap, and an `ignore` entry accepts it. " +
			"It is a warning with `--fail-unchecked=none`.",
	}
	UncheckedObject = finding.Rule{
		Name: "unchecked-object", Severity: finding.Error, Consequence: finding.NotKnown,
		Summary: "With `--fail-unchecked=all`, an object or a field cannot be known offline.",
		Reason:  "Its kind has no CRD in the inputs, or its value is encrypted or comes from outside the tree.",
	}
	TwoDefinitions = finding.Rule{
		Name: "two-definitions", Severity: finding.Warning,
		Summary: "With `--resources`, the inputs hold two different definitions of one CRD.",
		Reason:  "The cluster gets whichever is applied last, so each resource must pass both. Identical copies are fine.",
	}
	UnusedIgnore = finding.Rule{
		Name: "unused-ignore", Severity: finding.Warning,
		Summary: "An `ignore` entry of `.crdgate.yaml` matches nothing in a run of `crdgate check`.",
		Reason: "It would hide the next real mistake of its kind. " +
			"An entry for a rule of `diff`, `chart` or `ready` is judged only if that ran.",
	}
	NotReady = finding.Rule{
		Name: "not-ready", Severity: finding.Error, Command: "ready",
		Summary: "An object is not Ready, or a CRD not Established, at its current generation.",
		Reason:  "A condition from an older generation says nothing about the change that was just applied.",
	}
	WaitingOnDependency = finding.Rule{
		Name: "waiting-on-dependency", Severity: finding.Error, Command: "ready",
		Summary: "A Flux object is not Ready only because one that it depends on is not.",
		Reason:  "These are listed after the root causes, which are the ones to fix.",
	}
)
