package pipeline

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/cozystack/crdgate/internal/source"
)

// comparer tells whether the inputs of some work are the same in two trees, before that work is done.
type comparer struct {
	head, base *tree
	// compared remembers whether two real paths have the same content.
	compared map[[2]string]bool
}

// sameInputs reports whether all at some paths is as in the base revision. In doubt, it is not.
func (c *comparer) sameInputs(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		if path == "" {
			return false
		}
		path = source.ChartRoot(path)
		old, err := c.base.place(path)
		return err != nil || path == "-" || old.Path != path && !c.sameFiles(path, old.Path)
	})
}

// sameFiles follows links, so that a chart changes with a library that it links to.
func (c *comparer) sameFiles(current, old string) bool {
	pair := [2]string{source.RealPath(current), source.RealPath(old)}
	if same, known := c.compared[pair]; known {
		return same
	}
	// A link that leads back here adds no difference of its own.
	c.compared[pair] = true
	c.compared[pair] = c.sameContent(current, old)
	return c.compared[pair]
}

func (c *comparer) sameContent(current, old string) bool {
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
		return name != ".git" && !c.sameFiles(filepath.Join(current, name), filepath.Join(old, name))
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

// sameManifests reports whether some paths hold the manifests that they did, with the same kustomizations over them.
func (c *comparer) sameManifests(paths []string) bool {
	current, errs := source.Finder{Exclude: c.head.isExcluded}.Find(slices.DeleteFunc(slices.Clone(paths), isMissing))
	old, oldErrs := c.base.manifests(paths)
	isUnknown := func(path string) bool { return isMissing(path) && !c.base.revision.Has(path) }
	if len(errs)+len(oldErrs) > 0 || len(current) != len(old) || slices.ContainsFunc(paths, isUnknown) {
		return false
	}
	var inputs []string
	for i, file := range current {
		// A kustomization above the paths may have let go of it.
		if len(file.Kustomizations) != len(old[i].Kustomizations) {
			return false
		}
		inputs = append(inputs, file.Name)
		for _, k := range append([]*source.Kustomization{file.Root}, file.Kustomizations...) {
			if k != nil {
				inputs = withMentioned(inputs, k.RealFolder())
			}
		}
	}
	return c.sameInputs(inputs...)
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
