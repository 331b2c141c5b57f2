package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// Platform is the step that deploys an entry, and every unit that follows from it.
type Platform struct {
	// Entry is a Flux cluster folder, a folder or file of Applications, a kustomize folder, or a chart that renders the rest.
	Entry string
	// Root is where the entry's source starts. The default is the root of its repository, or else the working folder.
	Root string
	// UpgradeFrom is an old copy of Root. If it is "", that is the base revision's, if any.
	UpgradeFrom string
	// Charts holds what has been fetched. The default is in the user's cache.
	Charts string
	// With adds to Plan.With.
	With       []string
	Provisions []platform.Provision
	// These are for an entry that is a chart.
	Release, Namespace string
	Values             helm.ValueFlags
	// Preset is the last of the values files, if the entry is run with several in turn.
	Preset string
	// FetchCommand is what hints tell the user to run for what is remote.
	FetchCommand string
}

func (s Platform) scenarios(ctx context.Context, r *run) ([]scenario, finding.Result, error) {
	var result finding.Result
	s.Entry = source.ChartRoot(s.Entry)
	entry, err := r.place(s.Entry)
	if err != nil {
		return nil, result, err
	}
	if _, err := os.Stat(entry.Path); err != nil {
		if r.revision != nil {
			return nil, result, nil // The platform is new.
		}
		return nil, result, source.Unreadable(s.Entry, err)
	}
	if s.Root == "" {
		s.Root = repositoryRoot(s.Entry)
	}
	if !source.OnDisk(s.Root).IsFolder() {
		return nil, result, fmt.Errorf("the root, %s, is not a folder", s.Root)
	}
	predecessor := r.pairPlatform(s)
	label := s.label()
	if predecessor != nil {
		label = predecessor.label()
	} else if r.revision == nil {
		label = newEntry
	}
	isUnchanged := func(c *comparer) bool {
		// git tells at once of most changes, where comparing would read all that has not changed.
		if c.base.revision.HasChangedIn(s.Root) {
			return false
		}
		folders := append(slices.Collect(maps.Values(r.plan.Repos)), s.Root, s.Entry, s.UpgradeFrom, s.Charts)
		return c.sameInputs(slices.Concat(folders, s.Values.ValueFiles, s.With)...)
	}
	if r.work.spares("platform "+s.Entry, isUnchanged) {
		return nil, result, nil
	}
	root, rootErr := r.place(s.Root)
	values, valuesErr := r.readableValues(s.Values)
	with, withErr := r.readable(s.With)
	if err := errors.Join(rootErr, valuesErr, withErr); err != nil {
		return nil, result, err
	}
	t := platformScenario{step: s, env: r.env(r.start.Fork()), progress: r.plan.Progress, allowEmpty: r.plan.AllowEmpty}
	t.observers = r.plan.observers(s.Entry, s.Values)
	t.explores, t.onlyChanged = r.plan.Explore, r.plan.OnlyNew && s.UpgradeFrom == ""
	t.recalls = !r.plan.repeatsAll
	t.excusesInstall = s.UpgradeFrom != "" && !r.plan.MustInstall
	t.current = platformTree{root: root, entry: entry, settings: release.Settings{Name: s.Release, Namespace: s.Namespace}}
	t.current.resolver = r.resolver(s.Charts)
	t.env.Fetched = t.current.resolver.Read
	if t.current.resolver.Repos, err = r.repos(); err != nil {
		return nil, result, err
	}
	if t.current.settings.Values, err = helm.MergeValues(values); err != nil {
		return nil, result, err
	}
	files, errs := source.Finder{}.Find(with)
	if err := errors.Join(append(errs, t.current.settings.Check())...); err != nil {
		return nil, result, err
	}
	result = plain.PutExisting(ctx, t.env.Cluster, files)
	if t.old, err = s.oldTree(ctx, r, t.current, predecessor); err != nil {
		return nil, result, err
	}
	if t.old == nil && r.plan.Base != "" {
		result.Note(finding.Inconclusive, s.Entry, r.plan.Base+" has no platform that this one succeeds, so no upgrade is checked")
	}
	switch shared := r.work.oldInstall(s); {
	case shared != nil && r.revision != nil:
		result.Add(withLabels(*shared, always(label)))
		return nil, result, nil
	case t.old != nil:
		t.oldInstall = shared
	}
	return []scenario{labelled{t, always(label), s.Preset}}, result, nil
}

// repos returns the folders that stand for other repositories, as the tree has them.
func (t *tree) repos() (map[string]source.Place, error) {
	repos := map[string]source.Place{}
	for url, folder := range t.plan.Repos {
		if !source.OnDisk(folder).IsFolder() && t.revision == nil {
			return nil, fmt.Errorf("%s, which is to stand for %s, is not a folder", folder, remote.File{URL: url})
		}
		place, err := t.place(folder)
		if err != nil {
			return nil, err
		}
		// A clone that lies in this one is not committed to it.
		if !place.IsFolder() {
			place = source.OnDisk(folder)
		}
		repos[url] = place
	}
	return repos, nil
}

func repositoryRoot(entry string) string {
	for folder := filepath.Clean(entry); ; folder = filepath.Join(folder, "..") {
		if !isMissing(filepath.Join(folder, ".git")) && source.OnDisk(folder).IsFolder() {
			return folder
		}
		if absolute := source.RealPath(folder); absolute == filepath.Dir(absolute) {
			break
		}
	}
	if source.Within(entry, ".") {
		return "."
	}
	if !source.OnDisk(entry).IsFolder() {
		return filepath.Dir(entry)
	}
	return entry
}

// oldTree has the entry, and the values files within the root, at the same places in the old root, unless the base
// revision's own configuration has a predecessor for it.
func (s Platform) oldTree(
	ctx context.Context, r *run, current platformTree, predecessor *configuredPlatform,
) (*platformTree, error) {
	old := current
	if s.UpgradeFrom != "" {
		predecessor = nil
	}
	if predecessor != nil && source.ChartRoot(predecessor.Entry) != s.Entry {
		s.Entry = source.ChartRoot(predecessor.Entry)
		s.Root = cmp.Or(predecessor.Root, repositoryRoot(s.Entry))
	}
	switch {
	case s.UpgradeFrom != "":
		if old.root = source.OnDisk(s.UpgradeFrom); !old.root.IsFolder() {
			return nil, fmt.Errorf("--upgrade-from %s is not a folder; it takes an old copy of the root, %s", s.UpgradeFrom, s.Root)
		}
	case r.plan.Base != "":
		base, err := r.base.open(ctx, s.Root)
		if err != nil {
			return nil, err
		}
		if old.root, err = base.Place(s.Root); err != nil {
			return nil, err
		}
	default:
		return nil, nil
	}
	inOld := func(path string) (source.Place, bool) {
		relative, err := filepath.Rel(source.RealPath(s.Root), source.RealPath(path))
		place := old.root.Join(relative)
		return place, err == nil && filepath.IsLocal(relative) && !isMissing(place.Path)
	}
	old.resolver.Repos = maps.Clone(current.resolver.Repos)
	for url, folder := range old.resolver.Repos {
		if place, exists := inOld(folder.Path); exists {
			old.resolver.Repos[url] = place
		}
	}
	var hasEntry bool
	switch old.entry, hasEntry = inOld(s.Entry); {
	case !hasEntry && s.UpgradeFrom != "":
		return nil, fmt.Errorf("--upgrade-from takes an old copy of the root, %s, and there is no %s", s.Root, old.entry)
	case !hasEntry:
		return nil, nil // The platform is new.
	}
	if predecessor != nil {
		flags, err := r.base.tree.readableValues(predecessor.Values)
		if err != nil {
			return nil, err
		}
		old.settings.Values, err = helm.MergeValues(flags)
		return &old, err
	}
	flags := s.Values
	flags.ValueFiles = slices.Clone(flags.ValueFiles)
	for i, path := range flags.ValueFiles {
		if place, exists := inOld(path); exists {
			flags.ValueFiles[i] = place.Path
		}
	}
	var err error
	old.settings.Values, err = helm.MergeValues(flags)
	return &old, err
}

func (Platform) merge(total *finding.Result, own finding.Result) {
	total.Add(own)
}
