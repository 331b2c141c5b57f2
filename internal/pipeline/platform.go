package pipeline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/cozystack"
	"github.com/cozystack/crdgate/internal/deploy/flux"
	"github.com/cozystack/crdgate/internal/deploy/plain"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Platform is the step that deploys an entry, and every unit that follows from it.
type Platform struct {
	// Entry is a Flux cluster folder, a kustomize folder, or a chart that renders the rest.
	Entry string
	// Root is where the entry's source starts. The default is the root of its repository, or else the working folder.
	Root string
	// UpgradeFrom is an old copy of Root. If it is "", that is the base revision's, if any.
	UpgradeFrom string
	// Charts holds the remote charts. The default is in the user's cache.
	Charts string
	// With adds to Plan.With.
	With       []string
	Provisions []platform.Provision
	// These are for an entry that is a chart.
	Release, Namespace string
	Values             helm.ValueFlags
	// FetchCommand is what the summary tells the user to run for the remote charts that are missing.
	FetchCommand string
	// Missing, if set, is given those charts.
	Missing func([]remote.Chart)
}

// platformTree is one revision of a platform.
type platformTree struct {
	root, entry source.Place
	settings    release.Settings
	start       *cluster.Cluster
}

type platformTrial struct {
	step    Platform
	plan    Plan
	current platformTree
	// old is nil if there is nothing to upgrade from.
	old *platformTree
	// oldInstall, if set, is given what the old tree's install found.
	oldInstall *finding.Result
}

func (s Platform) trials(r *run) ([]trial, finding.Result, error) {
	var result finding.Result
	s.Entry = helm.Root(s.Entry)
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
	isUnchanged := func() bool {
		return r.sameInputs(slices.Concat([]string{s.Root, s.Entry, s.UpgradeFrom, s.Charts}, s.Values.ValueFiles, s.With)...)
	}
	if r.skips("platform "+s.Entry, isUnchanged) {
		return nil, result, nil
	}
	root, rootErr := r.place(s.Root)
	values, valuesErr := r.readableValues(s.Values)
	with, withErr := r.readable(s.With)
	if err := errors.Join(rootErr, valuesErr, withErr); err != nil {
		return nil, result, err
	}
	if s.Charts == "" {
		// Without a home folder there is no cache, and every remote chart is missing.
		s.Charts, _ = remote.DefaultDir()
	}
	t := platformTrial{step: s, plan: r.plan}
	t.current = platformTree{root: root, entry: entry, start: r.cluster.Fork()}
	t.current.settings = release.Settings{
		Name:        s.Release,
		Namespace:   s.Namespace,
		KubeVersion: r.plan.KubeVersion,
		AllowAlpha:  r.plan.AllowAlpha,
	}
	if t.current.settings.Values, err = helm.MergeValues(values); err != nil {
		return nil, result, err
	}
	files, errs := source.Finder{}.Find(with)
	if err := errors.Join(append(errs, t.current.settings.Check())...); err != nil {
		return nil, result, err
	}
	result = plain.PutExisting(t.current.start, files)
	if known := r.knownInstall(s); known != nil {
		result.Add(*known)
		return nil, result, nil
	}
	if t.old, err = s.oldTree(r, t.current); err != nil {
		return nil, result, err
	}
	if t.old != nil {
		t.oldInstall = r.shareInstall(s)
	}
	return []trial{t}, result, nil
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
	return entry
}

// oldTree has the entry, and the values files within the root, at the same places in the old root.
func (s Platform) oldTree(r *run, current platformTree) (*platformTree, error) {
	old := current
	switch {
	case s.UpgradeFrom != "":
		if old.root = source.OnDisk(s.UpgradeFrom); !old.root.IsFolder() {
			return nil, fmt.Errorf("--upgrade-from %s is not a folder; it takes an old copy of the root, %s", s.UpgradeFrom, s.Root)
		}
	case r.plan.Base != "":
		base, err := r.openBase(s.Root)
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
	var hasEntry bool
	switch old.entry, hasEntry = inOld(s.Entry); {
	case !hasEntry && s.UpgradeFrom != "":
		return nil, fmt.Errorf("--upgrade-from takes an old copy of the root, %s, and there is no %s", s.Root, old.entry)
	case !hasEntry:
		return nil, nil // The platform is new.
	}
	if flags, found := r.oldValuesOf(s); found && s.UpgradeFrom == "" {
		flags, err := r.old.readableValues(flags)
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

// oldValuesOf returns the values that the base revision's plan gives a platform.
// Of several with its entry, the most alike is taken.
func (r *run) oldValuesOf(s Platform) (flags helm.ValueFlags, found bool) {
	if r.old == nil {
		return flags, false
	}
	for _, step := range r.old.plan.Steps {
		old, isPlatform := step.(Platform)
		if !isPlatform || helm.Root(old.Entry) != s.Entry {
			continue
		}
		if reflect.DeepEqual(old.Values, s.Values) {
			return old.Values, true
		}
		if !found || slices.Equal(old.Values.ValueFiles, s.Values.ValueFiles) {
			flags = old.Values
		}
		found = true
	}
	return flags, found
}

func (Platform) merge(total *finding.Result, own finding.Result) {
	total.Add(own)
}

func (t platformTrial) name() string {
	return t.step.Entry
}

// assemble returns a tree's platform with controllers of its own, which is good for one deployment.
func (t platformTrial) assemble(tree platformTree) (platform.Platform, *flux.Controller, error) {
	controller := flux.New(flux.Settings{
		Root:        tree.root,
		Charts:      remote.Store{Dir: t.step.Charts},
		KubeVersion: t.plan.KubeVersion,
		AllowAlpha:  t.plan.AllowAlpha,
	})
	p := platform.Platform{
		Controllers: []platform.Controller{cozystack.New(controller), controller},
		Provisions:  t.step.Provisions,
		Start:       tree.start.Fork(),
		Progress:    t.plan.Progress,
	}
	p.Start.EnsureNode()
	flux.ServeKinds(p.Start)
	controller.Adopt(p.Start)
	var err error
	switch {
	case helm.IsChartFolder(tree.entry.Path) || strings.HasSuffix(tree.entry.Path, ".tgz"):
		p.Entry = flux.ChartEntry(tree.entry, tree.settings)
	case !tree.entry.IsFolder():
		err = fmt.Errorf("%s is no entry: name a Flux cluster folder, a kustomize folder or a chart", tree.entry)
	default:
		p.Entry, err = controller.Bootstrap(p.Start, tree.entry)
	}
	return p, controller, err
}

func (t platformTrial) play() (result finding.Result) {
	current, controller, err := t.assemble(t.current)
	if err != nil {
		result.Fail(err)
		return result
	}
	fresh := current.Install()
	result = fresh.Result
	missing := controller.Missing()
	if t.old != nil {
		var oldMissing []remote.Chart
		result, oldMissing = t.upgrade(fresh)
		missing = append(missing, oldMissing...)
	}
	t.accountFor(missing, &result)
	if t.plan.Progress != nil {
		t.plan.Progress(result.Units, result.Units)
	}
	return result
}

// upgrade also returns the remote charts that the old tree lacks.
func (t platformTrial) upgrade(fresh *platform.Installation) (finding.Result, []remote.Chart) {
	result := fresh.Result
	old, oldController, oldErr := t.assemble(*t.old)
	current, _, err := t.assemble(t.current)
	if err := errors.Join(oldErr, err); err != nil {
		result.Fail(err)
		return result, nil
	}
	installed := old.Install()
	if t.oldInstall != nil {
		t.oldInstall.Add(installed.Result)
	}
	upgraded := current.Upgrade(installed, fresh)
	return combine(fresh.Beside(installed), upgraded, t.step.UpgradeFrom != ""), oldController.Missing()
}

func (t platformTrial) accountFor(missing []remote.Chart, result *finding.Result) {
	if t.step.Missing != nil {
		t.step.Missing(missing)
	}
	var names []string
	for _, chart := range missing {
		names = append(names, chart.String())
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > 0 {
		message := fmt.Sprintf("the releases of charts that have not been fetched (%s); run: %s",
			suggest.List(names, 3), t.step.FetchCommand)
		result.Note(finding.Unchecked, "", message)
	}
}
