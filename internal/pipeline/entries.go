package pipeline

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/source"
)

// A finding is old only if the base has it for the same entry of the configuration. So each has its entry's label, and an
// entry of the working tree has that of the one which it succeeds.

// labelled is a scenario of one entry.
type labelled struct {
	scenario
	label  func(finding.Finding) string
	preset string
}

func (l labelled) run(ctx context.Context) finding.Result {
	result := withLabels(l.scenario.run(ctx), l.label)
	for i := range result.Findings {
		result.Findings[i].Preset = l.preset
	}
	return result
}

func withLabels(result finding.Result, label func(finding.Finding) string) finding.Result {
	result.Findings = slices.Clone(result.Findings)
	for i, found := range result.Findings {
		result.Findings[i].Entry = label(found)
	}
	return result
}

func always(label string) func(finding.Finding) string {
	return func(finding.Finding) string { return label }
}

// newEntry is the label of all that succeed none.
const newEntry = "new"

func (s Charts) label(chart string) string {
	return fmt.Sprintf("chart %q %q %q %q %q %q %q",
		filepath.Clean(chart), s.Release, s.Namespace, s.Values, s.Deployer, s.Method, s.Installed)
}

func (s Platform) label() string {
	return fmt.Sprintf("platform %q %q %q %q %q", source.ChartRoot(s.Entry), s.Release, s.Namespace, s.Values, s.With)
}

// pathLabel returns the innermost of the paths that holds a finding. Those that only one of the trees names count as one,
// so that a folder can be renamed.
func (p Plan) pathLabel(found finding.Finding) (label string) {
	if p.counterpart == nil {
		return ""
	}
	others := p.counterpart.paths()
	for _, path := range p.paths() {
		if slices.Contains(others, path) && len(path) > len(label) && source.Within(found.File, path) {
			label = path
		}
	}
	return label
}

func (p Plan) paths() (paths []string) {
	for _, step := range p.Steps {
		if files, isFiles := step.(Files); isFiles {
			paths = append(paths, files.Paths...)
		}
	}
	return paths
}

// configuredPlatform is one of the base revision.
type configuredPlatform struct {
	Platform
	paired bool
}

func (p Plan) platforms() (all []*configuredPlatform) {
	for _, step := range p.Steps {
		if platform, isPlatform := step.(Platform); isPlatform {
			all = append(all, &configuredPlatform{Platform: platform})
		}
	}
	return all
}

// pairPlatform returns the platform of the base revision that one succeeds, or nil. Of several with its entry, that is the
// most alike. An entry that has moved is known by the end of its path.
func (r *run) pairPlatform(s Platform) *configuredPlatform {
	current := r.plan.platforms()
	isSameEntry := func(old *configuredPlatform) bool { return source.ChartRoot(old.Entry) == s.Entry }
	// One that is still there as it was belongs to that one.
	free := slices.DeleteFunc(slices.Clone(r.base.platforms), func(old *configuredPlatform) bool {
		isKept := slices.ContainsFunc(current, func(other *configuredPlatform) bool { return other.label() == old.label() })
		isStillEntry := slices.ContainsFunc(current, func(other *configuredPlatform) bool { return other.Entry == old.Entry })
		return old.paired || isKept && old.label() != s.label() || !isSameEntry(old) && isStillEntry
	})
	if len(free) == 0 {
		return nil
	}
	likeness := func(old *configuredPlatform) int {
		score := source.SharedTail(old.Entry, s.Entry, filepath.Base)
		for _, holds := range []bool{isSameEntry(old), reflect.DeepEqual(old.Values, s.Values), old.Release == s.Release} {
			if holds {
				score += 100
			}
		}
		return score
	}
	best := slices.MaxFunc(free, func(a, b *configuredPlatform) int { return likeness(a) - likeness(b) })
	if !isSameEntry(best) && !r.hasMoved(best.Entry, s.Entry, len(free) == 1) {
		return nil
	}
	best.paired = true
	return best
}

// hasMoved takes an entry that is gone, and one that succeeds no other. isOnly says that no other entry is gone.
func (r *run) hasMoved(old, current string, isOnly bool) bool {
	isNew := !r.base.revision.Has(current)
	return isNew && (source.SharedTail(old, current, filepath.Base) > 0 || isOnly && r.base.revision.IsRenamed(old, current))
}
