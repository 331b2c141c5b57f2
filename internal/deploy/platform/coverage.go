package platform

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

const (
	giveSample = "give a Secret or ConfigMap with sample values, with --with"
	// In a hint, this stands for the command that fetches.
	fetchMark = "FETCH"
)

// gapWords has for each cause a reason, which may take the gap's subject, and the way to close the gap.
var gapWords = map[deploy.GapCause]struct{ reason, hint string }{
	deploy.Failed:     {"it has an error that stops its build", "correct that error, even if it is ignored"},
	deploy.Waiting:    {"it waits for %s, which nothing that was checked provides", "add that, or give it with --with"},
	deploy.NotFetched: {"the chart %s is not fetched", "run: " + fetchMark},
	deploy.RemoteBase: {"what it takes from %s is not fetched", "run: " + fetchMark},
	deploy.ForeignSource: {"its source, %s, is not this tree and is not fetched",
		"name a copy with --repo URL=DIR, or run: " + fetchMark},
	deploy.UnknownSource:   {"the files of %s are not known", "name a folder that has them, with --repo URL=DIR"},
	deploy.AbsentRef:       {"its source is this repository at %s, which the clone lacks", "git fetch that, or run: " + fetchMark},
	deploy.AbsentSubmodule: {"the submodule %s is not checked out", "run: git submodule update --init"},
	deploy.UnknownInput:    {"%s is encrypted, or comes from a variable whose value is not known", giveSample},
	deploy.UnknownValues:   {"some of its values are not known: %s", giveSample},
	deploy.OutsideInputs: {"an outside service gives it inputs, by way of %s",
		"add a copy of the ResourceSet that has sample inputs, with --with, and ignore this"},
	deploy.NeedsProgram: {"it needs %s, which crdgate does not run",
		"check what that renders with crdgate validate --resources, and ignore this"},
	deploy.OutsideGenerator: {"its %s generator asks an outside service",
		"add a copy of the ApplicationSet that has a list generator, with --with, and ignore this"},
	deploy.UnknownCluster: {"no cluster in the tree matches, and with a stand-in, %s",
		"give a Secret with the name, server and labels of a real cluster, with --with"},
	deploy.NeedsLookup: {"its chart does not render while %s finds nothing", "give that object with --with"},
	deploy.NeedsValues: {"its chart does not take its default values: %s",
		"check the chart with values of its own, under charts in .crdgate.yaml, and ignore this"},
}

// addCoverage counts the units, and reports each gap.
func (j *judge) addCoverage(result *finding.Result) {
	errorsOf := map[string][]finding.Finding{}
	for _, found := range result.Findings {
		if found.Severity == finding.Error {
			errorsOf[found.Unit] = append(errorsOf[found.Unit], found)
		}
	}
	for _, n := range j.nodes {
		coverage := finding.Coverage{Total: 1}
		switch {
		case n.ties.Suspended:
			coverage.Suspended = 1
		case n.isSettled() && !slices.ContainsFunc(n.outcome.Gaps, hidesObjects):
			coverage.Checked = 1
		}
		result.Cover(n.id.Kind, coverage)
		// A failure makes the whole run incomplete.
		if n.ties.Suspended || len(n.outcome.Result.Failures) > 0 {
			continue
		}
		for _, gap := range n.outcome.Gaps {
			found := j.gapFinding(n, gap, "")
			found.Unless = j.explanations(n, gap, errorsOf)
			if gap.Extent == deploy.SomeValues && !j.start.Options().ReportsUnchecked {
				result.Note(finding.Unchecked, found.File, "what a release makes of the unknown values in "+gap.Subject)
			} else {
				result.Report(found)
			}
		}
	}
}

func hidesObjects(gap deploy.Gap) bool {
	return gap.Extent != deploy.SomeValues
}

// gapFinding takes what of the unit is not checked, or "" for the extent of the gap.
func (j *judge) gapFinding(n *node, gap deploy.Gap, what string) finding.Finding {
	gap.Subject = n.subjectOf(gap)
	if what == "" && gap.Extent != deploy.WholeUnit {
		what = "part of "
	}
	rule := rules.UncheckedUnit
	if gap.Extent == deploy.SomeValues {
		rule = rules.UncheckedObject
	}
	message := fmt.Sprintf("%s%s is not checked: %s", what, n.name(), n.reasonFor(gap))
	if gap.Doubt != "" {
		message += "; " + gap.Doubt
	}
	found := n.own(n.place()(rule, message, strings.Replace(gapWords[gap.Cause].hint, fetchMark, j.platform.FetchCommand, 1)))
	found.Cause = string(gap.Cause)
	found.Inputs = n.inputs(gap)
	// One fetch closes all such gaps.
	if found.Group = what + found.Cause; gap.Cause != deploy.NotFetched && gap.Cause != deploy.RemoteBase {
		found.Group += " " + gap.Subject
	}
	return found
}

func (n *node) subjectOf(gap deploy.Gap) string {
	if gap.Cause == deploy.Waiting {
		return n.outcome.Needs[slices.IndexFunc(n.outcome.Needs, isBlocking)].String()
	}
	return gap.Subject
}

func (n *node) reasonFor(gap deploy.Gap) string {
	return strings.Replace(gapWords[gap.Cause].reason, "%s", n.subjectOf(gap), 1)
}

func (n *node) place() deploy.Placer {
	if n.ties.Place != nil {
		return n.ties.Place
	}
	return deploy.At(n.object.Written, manifest.Keys("metadata", "name"))
}

// explanations returns the errors that already say why a unit was not checked.
func (j *judge) explanations(n *node, gap deploy.Gap, errorsOf map[string][]finding.Finding) (keys []finding.Key) {
	if gap.Cause != deploy.Failed && gap.Cause != deploy.Waiting && gap.Cause != deploy.NeedsLookup {
		return nil
	}
	for _, found := range errorsOf[n.name()] {
		keys = append(keys, found.Key())
	}
	for _, need := range n.outcome.Needs {
		if key, isReported := j.unprovided[need.String()]; isReported {
			keys = append(keys, key)
		}
	}
	if n.parent != nil && n.object != nil {
		for _, found := range errorsOf[n.parent.name()] {
			if found.Object == n.object.Written.ID() {
				keys = append(keys, found.Key())
			}
		}
	}
	return keys
}

// inputs returns a digest of the unit's own object, and of the files and objects that it has read.
func (n *node) inputs(gap deploy.Gap) string {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	_ = encoder.Encode(gap.Subject) // All that is encoded here was decoded from JSON or YAML.
	if n.object != nil {
		_ = encoder.Encode(n.object.Written.Value)
	}
	byObject := func(a, b cluster.Read) int { return cmp.Compare(a.Object.String(), b.Object.String()) }
	for _, read := range slices.SortedFunc(maps.Keys(n.outcome.Reads.Cluster), byObject) {
		if object := n.view.Get(read.Object); object != nil && object.ID.GroupKind != cluster.NamespaceKind {
			_ = encoder.Encode(object.Written.Value)
		}
	}
	for _, path := range n.outcome.Reads.Files {
		// The files of a folder are listed one by one.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= manifest.MaxFileBytes {
			data, _ := os.ReadFile(path) // One that cannot be read has a finding.
			_, _ = hash.Write(data)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// uncheckedUpgrades reports the units whose install was checked, and whose old side could not be.
func (j *judge) uncheckedUpgrades(old *schedule, result *finding.Result) {
	for _, before := range old.order {
		current := j.byID[before.id]
		for _, gap := range before.outcome.Gaps {
			isRemote := strings.Contains(gapWords[gap.Cause].hint, fetchMark)
			isSame := func(other deploy.Gap) bool { return other.Cause == gap.Cause }
			switch {
			case !isRemote:
			case current == nil:
				result.Note(finding.Unchecked, "", fmt.Sprintf("the removal of %s, whose old side is not fetched", before.name()))
			case !current.ties.Suspended && !slices.ContainsFunc(current.outcome.Gaps, isSame):
				result.Report(j.gapFinding(current, gap, "the upgrade of ").Because("upgrade", string(gap.Cause)))
			}
		}
	}
}
