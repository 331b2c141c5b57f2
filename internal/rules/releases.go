package rules

import "github.com/cozystack/crdgate/internal/finding"

// The rules that a deployer reports about a release.
var (
	CRDOwnership = finding.Rule{
		Name: "crd-ownership", Severity: finding.Error, Command: "chart",
		Summary: "A template gives a CRD that is already there by another way, or gives it twice.",
		Reason: "Plain Helm refuses to adopt a CRD that the release does not own, such as one from `crds/`; " +
			"Flux and `--take-ownership` adopt it. Two copies that are alike are a warning: only Helm 3 refuses them.",
	}
	Ownership = finding.Rule{
		Name: "ownership", Severity: finding.Error, Command: "chart",
		Summary: "A template gives an object that is already there, and is not the release's own.",
		Reason: "Plain Helm adopts only an object with its ownership label and both annotations. " +
			"A former hook has none, and another release's object has that release's. Flux and `--take-ownership` adopt it.",
	}
	RenderedTwice = finding.Rule{
		Name: "rendered-twice", Severity: finding.Error, Command: "chart",
		Summary: "A release has two objects of one kind and name.",
		Reason: "Helm 4 applies one over the other without a word, and Flux refuses the release. " +
			"Under Helm it is a warning where nothing is lost.",
	}
	ApplyOrder = finding.Rule{
		Name: "apply-order", Severity: finding.Error, Command: "chart",
		Summary: "An object needs a namespace, a class or a service account that the same release brings too late.",
		Reason: "Hooks run before or after all other objects, so a pre-install hook cannot use what the templates give. " +
			"With `--upgrade-from`, it is a warning where only a fresh install would fail.",
	}
	DataDeleted = finding.Rule{
		Name: "data-deleted", Severity: finding.Error, Command: "chart",
		Consequence: finding.DeletesData,
		Summary:     "An upgrade deletes a claim, a volume or a Namespace.",
		Reason: "Helm deletes what leaves the manifest, is renamed or becomes a hook, unless the live object has " +
			"`helm.sh/resource-policy: keep`. It also deletes a hook before running it again. Either way it reports success.",
	}
	CRDNotInstalled = finding.Rule{
		Name: "crd-not-installed", Severity: finding.Warning, Command: "chart",
		Summary: "A chart holds a CRD that Helm passes over, or another kind in `crds/` that Flux does.",
		Reason: "It is in a disabled subchart, in `crds/` with an extension that Helm does not read, matched by `.helmignore`, " +
			"or marked with Helm 2's `crd-install` hook. " +
			"A CRD template that a value turns off is not reported.",
	}
	BreaksWithValues = finding.Rule{
		Name: "breaks-with-values", Severity: finding.Warning, Command: "explore",
		Summary: "A chart stops installing, or names an object that it lacks, under values that a user may set.",
		Reason: "Only `--explore` looks for it. Not reported: values that the chart refuses on purpose, and those that only " +
			"need a further value which it documents and leaves empty.",
	}
	SkippedOnInstall = finding.Rule{
		Name: "skipped-on-install", Severity: finding.Warning, Command: "chart",
		Summary: "An object is rendered only once a `lookup` or a Capabilities test succeeds.",
		Reason: "It is missing from the first render, and Flux does not render a healthy release again. " +
			"Not reported: hooks, an object that a template only preserves, a change of content such as a reused password, " +
			"and tests for built-in or platform APIs.",
	}
	CRDOrdering = finding.Rule{
		Name: "crd-ordering", Severity: finding.Error, Command: "chart",
		Summary: "A resource, or a `lookup`, needs a CRD that the same release brings too late.",
		Reason: "Helm maps every document to a kind before it applies any, so the release fails with nothing applied, " +
			"on every retry. " +
			"It is a warning where the two race, and with `--upgrade-from` where only a fresh install would fail.",
	}
	MissingPrerequisite = finding.Rule{
		Name: "missing-prerequisite", Severity: finding.Error, Command: "chart",
		Summary: "With `--installed`, a chart uses a kind, a namespace or a class that neither it nor the cluster has; " +
			"or it writes one of its own kinds in another case.",
		Reason: "Without that flag, other unknown kinds are only listed in the summary.",
	}
	ChartRender = finding.Rule{
		Name: "chart-render", Severity: finding.Error, Command: "chart",
		Summary: "Helm cannot load or render a chart, or cannot read what it renders.",
		Reason:  "The cause is Helm's own. Without `--installed`, a `lookup` finds nothing, as on a fresh cluster.",
	}
	RenderLimit = finding.Rule{
		Name: "render-limit", Severity: finding.Error, Command: "chart",
		Summary: "A chart, a kustomize build or a platform takes too much time, memory or output, or recurses without end.",
		Reason: "Helm and kustomize have no limits, and would hang or crash. " +
			"crdgate stops them at 20 seconds of processor time, 1 GiB of memory or 64 MiB of output, far above what real input needs.",
	}
	LinkOutsideChart = finding.Rule{
		Name: "link-outside-chart", Severity: finding.Warning, Command: "chart",
		Summary: "A symbolic link leads out of a chart, and out of its git repository.",
		Reason: "Helm follows it, so the chart depends on the machine, and may pack a private file. " +
			"A link to elsewhere in the repository is only a note. No report quotes what either leads to.",
	}
	UnknownHook = finding.Rule{
		Name: "unknown-hook", Severity: finding.Warning, Command: "chart", Consequence: finding.StoresOther,
		Summary: "The annotation `helm.sh/hook` names an event that Helm does not have.",
		Reason:  "Helm never applies the object, and reports success.",
	}
	ReleaseTooLarge = finding.Rule{
		Name: "release-too-large", Severity: finding.Error, Command: "chart",
		Summary: "A release does not fit the 1 MiB Secret in which Helm stores it.",
		Reason: "The Secret holds the chart's own files and templates and all that was rendered, compressed. " +
			"A subchart's files, its `crds/` included, do not count.",
	}
	CRDDeleted = finding.Rule{
		Name: "crd-deleted", Severity: finding.Error, Command: "chart",
		Consequence: finding.DeletesData,
		Summary:     "An upgrade deletes a CRD, and with it every object of its kind.",
		Reason: "Helm deletes what leaves the manifest, unless the old release gave it `helm.sh/resource-policy: keep`. " +
			"Moving a CRD to `crds/` or to a hook is leaving the manifest.",
	}
	CRDNotUpgraded = finding.Rule{
		Name: "crd-not-upgraded", Severity: finding.Warning, Command: "chart",
		Summary: "A CRD in `crds/` is new or changed, and an upgrade will not apply it.",
		Reason: "Helm applies `crds/` only on install, and so does Flux by default. In a platform, whose own settings " +
			"decide that, it is an error.",
	}
)
