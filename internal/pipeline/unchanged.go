package pipeline

import (
	"slices"

	"github.com/cozystack/crdgate/internal/source"
)

// comparer tells whether the inputs of some work are the same in two trees, before that work is done.
type comparer struct {
	head, base *tree
	files      sameFiles
}

// sameInputs reports whether all at some paths is as in the base revision. In doubt, it is not.
func (c *comparer) sameInputs(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		if path == "" {
			return false
		}
		path = source.ChartRoot(path)
		old, err := c.base.place(path)
		return err != nil || path == "-" || old.Path != path && !c.files.at(path, old.Path)
	})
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
