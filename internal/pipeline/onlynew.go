package pipeline

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// skips reports whether Plan.OnlyNew spares a piece of work. The base plays only what was not spared.
func (r *run) skips(work string, isUnchanged func() bool) bool {
	if r.spared[work] && r.revision != nil {
		return true
	}
	if !r.maySkip {
		return false
	}
	if !isUnchanged() {
		r.old.needed[work] = true
		delete(r.old.spared, work)
		return false
	}
	// Several releases of one chart share a name here, and the base must play them if any has changed.
	r.old.spared[work] = !r.old.needed[work]
	r.unchanged++
	return true
}

// sharedInstall is what a platform's install found in the base revision.
type sharedInstall struct {
	step   Platform
	result finding.Result
}

// shareInstall returns where to put the result of the install that a platform upgrades from, so that the base need not
// play it again. It is nil unless the base would play just that install.
func (r *run) shareInstall(s Platform) *finding.Result {
	if !r.maySkip || s.UpgradeFrom != "" || !r.sameInputs(s.With...) {
		return nil
	}
	shared := &sharedInstall{step: s}
	r.old.installs = append(r.old.installs, shared)
	return &shared.result
}

// knownInstall is nil if the install is still to be played, as it is when the trial that was to share it stopped early.
func (r *run) knownInstall(s Platform) *finding.Result {
	for _, shared := range r.installs {
		if shared.result.Units > 0 && reflect.DeepEqual(shared.step, s) {
			return &shared.result
		}
	}
	return nil
}

// subtractBase takes out the findings that the base revision has too.
func (r *run) subtractBase(total *finding.Result) {
	total.Unchanged = r.unchanged
	if len(total.Findings) == 0 {
		return
	}
	old, err := r.old.execute()
	if err != nil {
		old.Fail(err)
	}
	for _, failure := range old.Failures {
		total.Note(finding.Unchecked, "", "part of "+r.plan.Base+", so old findings may count as new: "+failure)
	}
	all := finding.Sorted(total.Findings)
	total.Findings = finding.Without(all, old.Findings)
	total.Old = len(all) - len(total.Findings)
}

// sameInputs reports whether all at some paths is as in the base revision. In doubt, it is not.
func (r *run) sameInputs(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		if path == "" {
			return false
		}
		path = helm.Root(path)
		old, err := r.old.place(path)
		return err != nil || path == "-" || old.Path != path && !r.sameFiles(path, old.Path)
	})
}

// sameFiles follows links, so that a chart changes with a library that it links to.
func (r *run) sameFiles(current, old string) bool {
	pair := [2]string{source.RealPath(current), source.RealPath(old)}
	if same, known := r.compared[pair]; known {
		return same
	}
	// A link that leads back here adds no difference of its own.
	r.compared[pair] = true
	r.compared[pair] = r.sameContent(current, old)
	return r.compared[pair]
}

func (r *run) sameContent(current, old string) bool {
	if !source.OnDisk(current).IsFolder() && !source.OnDisk(old).IsFolder() {
		return sameFile(current, old)
	}
	// git keeps no empty folder, so one that is missing is as good.
	var names []string
	for _, folder := range []string{current, old} {
		entries, err := os.ReadDir(folder)
		if err != nil && !isMissing(folder) {
			return false
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return !slices.ContainsFunc(slices.Compact(names), func(name string) bool {
		return name != ".git" && !r.sameFiles(filepath.Join(current, name), filepath.Join(old, name))
	})
}

func sameFile(current, old string) bool {
	info, err := os.Stat(current)
	if err != nil {
		return isMissing(current) && isMissing(old)
	}
	if !info.Mode().IsRegular() {
		return false
	}
	after, afterErr := os.ReadFile(current)
	before, beforeErr := os.ReadFile(old)
	return afterErr == nil && beforeErr == nil && bytes.Equal(before, after)
}

// sameManifests reports whether some paths hold the manifests that they did, with the same patches over them.
func (r *run) sameManifests(paths []string) bool {
	current, errs := source.Finder{Exclude: r.isExcluded}.Find(slices.DeleteFunc(slices.Clone(paths), isMissing))
	old, oldErrs := r.old.manifests(paths)
	isUnknown := func(path string) bool { return isMissing(path) && !r.base.Has(path) }
	if len(errs)+len(oldErrs) > 0 || len(current) != len(old) || slices.ContainsFunc(paths, isUnknown) {
		return false
	}
	var inputs []string
	for _, file := range current {
		inputs = append(inputs, file.Name)
		if slices.ContainsFunc(file.Kustomizations, (*source.Kustomization).HasPatches) {
			for _, k := range file.Kustomizations {
				inputs = withMentioned(inputs, k.RealFolder())
			}
		}
	}
	return r.sameInputs(inputs...)
}

// withMentioned adds a path, and all that a kustomization there refers to.
func withMentioned(paths []string, path string) []string {
	if slices.Contains(paths, path) {
		return paths
	}
	paths = append(paths, path)
	if source.OnDisk(path).IsFolder() {
		for _, mentioned := range source.MentionedIn(path) {
			paths = withMentioned(paths, mentioned)
		}
	}
	return paths
}
