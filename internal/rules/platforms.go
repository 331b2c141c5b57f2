package rules

import "github.com/cozystack/crdgate/internal/finding"

// The rules about the units of a platform.
var (
	UnitRace = finding.Rule{
		Name: "unit-race", Severity: finding.Warning, Command: "platform",
		Summary: "A unit needs a kind or an object from another unit, and does not wait for it.",
		Reason: "Units that do not wait for each other start in any order. It is a warning where a retry heals it, and an error " +
			"where the unit stays stuck, as a HelmRelease does that fails on a missing namespace.",
	}
	UnitDeadlock = finding.Rule{
		Name: "unit-deadlock", Severity: finding.Error, Command: "platform",
		Summary: "A unit waits for something that can never come: for itself by way of others, or for a suspended unit.",
		Reason:  "Flux only says that a dependency is not ready. `wait` and `healthChecks` make a unit wait for others too.",
	}
	UnknownDependency = finding.Rule{
		Name: "unknown-dependency", Severity: finding.Error, Command: "platform",
		Summary: "A `dependsOn` names nothing.",
		Reason: "It names an object of the same kind, by default in the same namespace. " +
			"It is a warning where a unit that could not be checked may bring that object.",
	}
	TwoOwners = finding.Rule{
		Name: "two-owners", Severity: finding.Warning, Command: "platform",
		Summary: "Two units apply the same object.",
		Reason: "Each takes it from the other without a word. " +
			"It is an error where an upgrade removes it from one, which deletes it for both; " +
			"for an Application; and under `FailOnSharedResource=true`.",
	}
	UnitRefused = finding.Rule{
		Name: "unit-refused", Severity: finding.Error, Command: "platform",
		Summary: "A unit or its source has a setting that the API server takes and its controller refuses.",
		Reason: "Examples are a reference that the controller's flags forbid, an expression that does not parse, a name that " +
			"is too long for a label, and a service account that has no rights.",
	}
	NotProvided = finding.Rule{
		Name: "not-provided", Severity: finding.Error, Command: "platform",
		Summary: "A unit needs a namespace, a class, a ConfigMap, a source, a kind or an object to check that nothing provides.",
		Reason: "It is a warning where a unit that was not checked may provide it, and for a built-in API that is off by default. " +
			"Secrets, other kinds than Flux's, and what an operator may make are unchecked instead. " +
			"Give what is made outside the tree with `--with`.",
	}
	NamespaceUnset = finding.Rule{
		Name: "namespace-unset", Severity: finding.Error, Command: "platform",
		Summary: "A Flux Kustomization or an Application applies a namespaced object that has no namespace.",
		Reason:  "Flux has no default namespace, and Argo CD has only that of the destination.",
	}
	ValuesSource = finding.Rule{
		Name: "values-source", Severity: finding.Error, Command: "platform",
		Summary: "A HelmRelease's `valuesFrom` or `valuesFiles`, or an Application's `helm` settings, do not give values.",
		Reason:  "It is a warning where `optional` hides a missing key, so that the release runs with other values than were meant.",
	}
	ResourceSetRender = finding.Rule{
		Name: "resourceset-render", Severity: finding.Error, Command: "platform",
		Summary: "The templates of a ResourceSet do not run, or give no objects that can be read.",
		Reason:  "Flux Operator then applies nothing of it. An input that a template names must be in every set of inputs.",
	}
	ApplicationRender = finding.Rule{
		Name: "application-render", Severity: finding.Error, Command: "platform",
		Summary: "Argo CD cannot make the objects of an Application, or the Applications of an ApplicationSet.",
		Reason: "Examples are a path that is not there, a template that fails, and two Applications with one name. " +
			"It is a warning for a set whose paths match nothing, and for an object that one Application has twice.",
	}
	ProjectForbids = finding.Rule{
		Name: "project-forbids", Severity: finding.Error, Command: "platform",
		Summary: "An Application's project does not permit its namespace, a source, its destination or one of its objects.",
		Reason:  "Argo CD then applies nothing of it. A project permits no cluster-scoped kind that it does not list.",
	}
	SyncOption = finding.Rule{
		Name: "sync-option", Severity: finding.Warning, Command: "platform",
		Summary: "A sync option, a hook or a wave is written so that Argo CD takes no notice of it.",
		Reason:  "Argo CD compares them as exact strings, and says nothing of one that it does not know.",
	}
	ChartNotUpgraded = finding.Rule{
		Name: "chart-not-upgraded", Severity: finding.Warning, Command: "platform",
		Summary: "A chart in git has changed, and its version has not.",
		Reason:  "Under the default `reconcileStrategy`, Flux keeps the old chart, and everything stays Ready.",
	}
)
