package rules

import (
	"cmp"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// list holds every rule once. An entry with only a rule is reported from a verdict, or by another package.
var list = []lint{
	// Reading a file.
	{rule: manifest.SyntaxRule},
	{rule: manifest.LimitRule},

	// What the server answers.
	{rule: celCostRule},
	{rule: apiVersionRule},
	{rule: exportedRule},
	{rule: nameConflictRule},
	{rule: UndeclaredKey},
	{rule: DroppedKey},
	{rule: WrongType},
	{rule: ListItem},
	{rule: invalidResourceRule},
	{rule: immutableFieldRule},
	{rule: overflowRule},
	{rule: fieldConflictRule},
	{rule: unservedRule},
	{rule: UnknownAPIRule},
	{rule: statusIgnoredRule},
	{rule: invalidCRDRule},
	{rule: InvalidSchema},
	{rule: tooLargeRule},
	{rule: clientSideSizeRule},
	{rule: manifest.DuplicateKeyRule},
	{rule: mergeOrderRule},
	{rule: encodingRule},
	{rule: updateRefusedRule},
	{rule: serverWarningRule},

	// Lints, which run on every CRD in this order.
	newerCELFunctionLint,
	requiredUndeclaredLint,
	roundedBoundLint,
	unsatisfiableLint,
	patternPortabilityLint,
	caBundleLint,
	optionsAnnotationLint,
	retypedValueLint,
	invalidMapDefaultLint,
	servedOmittedLint,
	nullSubresourceLint,
	printerColumnLint,
	nestedMetadataLint,

	// Dropdowns.
	{rule: InvalidDropdown},
	{rule: SimilarSource},

	// The Go behind a CRD.
	{rule: IgnoredMarker},
	{rule: GoRoundTrip},
	{rule: StaleCRD},
	{rule: EnumLacksConstant},
	{rule: ClientScope},

	// Changes to a CRD.
	{rule: CRDRemoved},
	{rule: VersionRemoved},
	{rule: FieldRemoved},
	{rule: ValidationTightened},
	{rule: DefaultChanged},
	{rule: SubresourceChanged},
	{rule: FieldNotStored},
	{rule: Widened},
	{rule: ClientChange},
	{rule: UndecidedChange},
	{rule: DropdownChanged},
	{rule: UpstreamChange},

	// Releases.
	{rule: CRDOwnership},
	{rule: Ownership},
	{rule: RenderedTwice},
	{rule: ApplyOrder},
	{rule: DataDeleted},
	{rule: CRDNotInstalled},
	{rule: SkippedOnInstall},
	{rule: BreaksWithValues},
	{rule: CRDOrdering},
	{rule: MissingPrerequisite},
	{rule: ChartRender},
	{rule: RenderLimit},
	{rule: LinkOutsideChart},
	{rule: UnknownHook},
	{rule: ReleaseTooLarge},
	{rule: CRDDeleted},
	{rule: CRDNotUpgraded},

	// Kustomize.
	{rule: KustomizeBuild},
	{rule: Substitution},

	// Platforms.
	{rule: UnitRace},
	{rule: UnitDeadlock},
	{rule: UnknownDependency},
	{rule: TwoOwners},
	{rule: AdmissionDenied},
	{rule: PodRefused},
	{rule: WebhookUnavailable},
	{rule: BrokenReference},
	{rule: BrokenContainer},
	{rule: NotProvided},
	{rule: UnitRefused},
	{rule: NamespaceUnset},
	{rule: ValuesSource},
	{rule: ResourceSetRender},
	{rule: ApplicationRender},
	{rule: ProjectForbids},
	{rule: SyncOption},
	{rule: ChartNotUpgraded},

	// Whole runs.
	{rule: UncheckedUnit},
	{rule: UncheckedObject},
	{rule: TwoDefinitions},
	{rule: UnusedIgnore},
	{rule: NotReady},
	{rule: WaitingOnDependency},
}

// All returns the rules, sorted by name.
func All() []finding.Rule {
	all := make([]finding.Rule, len(list))
	for i, entry := range list {
		all[i] = entry.rule
	}
	slices.SortFunc(all, func(a, b finding.Rule) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// AllNames returns the names of the rules, sorted.
func AllNames() []string {
	var names []string
	for _, rule := range All() {
		names = append(names, rule.Name)
	}
	return names
}

// Named looks a rule up.
func Named(name string) (finding.Rule, bool) {
	index := slices.IndexFunc(list, func(entry lint) bool { return entry.rule.Name == name })
	if index < 0 {
		return finding.Rule{}, false
	}
	return list[index].rule, true
}
