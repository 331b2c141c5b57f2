package revision

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

// Find implements source.Tree.
func (t *Tree) Find(paths []string) ([]source.File, []error) {
	var roots []string
	for _, each := range paths {
		root, err := t.relative(each)
		if err != nil {
			return nil, []error{err}
		}
		roots = append(roots, root)
	}
	roots, err := t.withLinkTargets(roots)
	if err != nil {
		return nil, []error{err}
	}
	for _, root := range roots {
		if err := t.checkComparable(root, source.IsManifestName); err != nil {
			return nil, []error{err}
		}
	}
	return t.manifestsAt(roots)
}

// Deleted returns the revision's manifests that the working tree no longer has, wherever they were.
func (t *Tree) Deleted() ([]source.File, []error) {
	listing, err := t.git("diff", "--name-only", "--no-renames", "--diff-filter=D", "-z", t.commit, "--")
	if err != nil {
		return nil, []error{err}
	}
	names := strings.Split(listing, "\x00")
	return t.manifestsAt(slices.DeleteFunc(names, func(name string) bool { return !source.IsManifestName(name) }))
}

// withLinkTargets adds where links lead, so that a search finds those files under their own names.
func (t *Tree) withLinkTargets(roots []string) ([]string, error) {
	followed := map[string]bool{}
	for {
		var links []string
		for name, blob := range t.blobs {
			if blob.isLink && !followed[name] && slices.ContainsFunc(roots, func(root string) bool { return within(name, root) }) {
				links = append(links, name)
				followed[name] = true
			}
		}
		if len(links) == 0 {
			return roots, nil
		}
		err := t.read(links, func(name string, data []byte) error {
			target, isInside := linkTarget(name, data)
			if _, isFile := t.blobs[target]; isInside && (!isFile || source.IsManifestName(name)) {
				roots = append(roots, target)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
}

func linkTarget(link string, content []byte) (target string, isInside bool) {
	target = path.Join(path.Dir(link), string(content))
	return target, !path.IsAbs(string(content)) && filepath.IsLocal(target)
}

func (t *Tree) manifestsAt(roots []string) ([]source.File, []error) {
	if len(roots) == 0 {
		return nil, nil
	}
	var names []string
	for name, blob := range t.blobs {
		wanted := slices.ContainsFunc(roots, func(root string) bool {
			return name == root || within(name, root) && source.IsManifestName(name)
		})
		// Charts and kustomizations decide which files are skipped.
		if !blob.isLink && !t.unpacked[name] && (wanted || source.IsLandmark(path.Base(name))) {
			names = append(names, name)
		}
	}
	if err := t.checkOut(names); err != nil {
		return nil, []error{err}
	}
	var copies []string
	for _, root := range roots {
		if _, err := os.Stat(t.copyOf(root)); err == nil {
			copies = append(copies, t.copyOf(root))
		}
	}
	files, errs := source.Finder{}.Find(copies)
	added, err := t.unpackBuilds(files)
	if err != nil {
		return nil, []error{err}
	}
	if added {
		// Only a patch's file tells which object it is for.
		files, errs = source.Finder{}.Find(copies)
	}
	for i := range files {
		files[i].Name = t.nameOf(files[i].Name)
		files[i].Revision = t.revision
	}
	return files, errs
}

// Place implements source.Tree. It unpacks links too, and what they lead to within the repository.
func (t *Tree) Place(name string) (source.Place, error) {
	root, err := t.relative(name)
	if err != nil {
		return source.Place{}, err
	}
	for pending := []string{root}; len(pending) > 0; pending = pending[1:] {
		if err := t.checkComparable(pending[0], func(string) bool { return true }); err != nil {
			return source.Place{}, err
		}
		var files, links []string
		for _, name := range t.packedAt(pending[0]) {
			if t.blobs[name].isLink {
				links = append(links, name)
			} else {
				files = append(files, name)
			}
		}
		if err := t.checkOut(files); err != nil {
			return source.Place{}, err
		}
		err := t.read(links, func(name string, data []byte) error {
			target, isInside := linkTarget(name, data)
			if !isInside {
				return nil
			}
			pending = append(pending, target)
			return errors.Join(t.prepare(name), os.Symlink(t.copyOf(target), t.copyOf(name)))
		})
		if err != nil {
			return source.Place{}, err
		}
	}
	return source.Place{Path: t.copyOf(root), Name: t.nameOf(t.copyOf(root)), Revision: t.revision}, nil
}

// packedAt returns the files at or beneath a root that have not been unpacked.
func (t *Tree) packedAt(root string) (names []string) {
	if t.unpacked[root] {
		return nil
	}
	for name := range t.blobs {
		if within(name, root) && !t.unpacked[name] {
			names = append(names, name)
		}
	}
	return names
}

func (t *Tree) copyOf(name string) string {
	return filepath.Join(t.folder, filepath.FromSlash(name))
}

// prepare makes room for a file's copy.
func (t *Tree) prepare(name string) error {
	t.unpacked[name] = true
	return os.MkdirAll(filepath.Dir(t.copyOf(name)), 0o700)
}

// nameOf returns what the working tree calls a copy.
func (t *Tree) nameOf(copied string) string {
	original := t.top + strings.TrimPrefix(copied, t.folder)
	if relative, err := filepath.Rel(source.RealPath("."), original); err == nil {
		return relative
	}
	return original
}

// Unpack copies the files of the whole revision that have some names. It returns what leads from a path of the working
// tree to its copy. A path outside the repository is its own.
func (t *Tree) Unpack(isWanted func(name string) bool) (copyOf func(path string) string, err error) {
	names := slices.DeleteFunc(t.packedAt("."), func(name string) bool { return !isWanted(name) || t.blobs[name].isLink })
	return func(path string) string {
		name, err := t.relative(path)
		if err != nil {
			return source.RealPath(path)
		}
		return t.copyOf(name)
	}, t.checkOut(names)
}

// HasChanged reports whether a file of some names, or a submodule, differs in the working tree. In doubt, one does.
func (t *Tree) HasChanged(isWanted func(name string) bool) bool {
	names, err := t.changed()
	return err != nil || slices.ContainsFunc(names, func(name string) bool {
		return isWanted(name) || source.OnDisk(filepath.Join(t.top, name)).IsFolder()
	})
}

// changed returns the paths that differ in the working tree, or are new there.
func (t *Tree) changed() ([]string, error) {
	changed, changedErr := t.git("diff", "--name-only", "--no-renames", "-z", t.commit, "--")
	added, addedErr := t.git("ls-files", "--others", "--exclude-standard", "-z")
	return strings.FieldsFunc(changed+added, func(r rune) bool { return r == 0 }), errors.Join(changedErr, addedErr)
}

// HasChangedIn reports whether git knows of a change beneath a path of the working tree.
func (t *Tree) HasChangedIn(path string) bool {
	root, err := t.relative(path)
	names, _ := t.changed() // Then it knows of none.
	return err == nil && slices.ContainsFunc(names, func(name string) bool { return within(name, root) })
}
