package artifact

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// Packing is what a source leaves out of a folder, besides what its .sourceignore files name.
type Packing struct {
	// Ignore is the source's spec.ignore.
	Ignore string
	// Absent maps the paths that are not in the source at all to the reasons.
	Absent map[string]string
	// Sparse, if any, are the only folders that are checked out.
	Sparse []string
}

// FromTree returns a folder as source-controller packs it. Only regular files are in it: no symbolic link, pipe or device.
func FromTree(root source.Place, rules Packing) *Artifact {
	p := &packing{
		vcs:           sourceignore.VCSPatterns(nil),
		spec:          sourceignore.ReadPatterns(strings.NewReader(rules.Ignore), nil),
		defaults:      sourceignore.NewMatcher(sourceignore.DefaultPatterns(nil)),
		hasIgnoreFile: sync.OnceValue(func() bool { return hasIgnoreFile(root) }),
		absent:        rules.Absent,
		sparse:        rules.Sparse,
	}
	return &Artifact{root: p.folder(root, nil, nil)}
}

// packing decides what is left out of a repository.
type packing struct {
	vcs, spec []gitignore.Pattern
	// defaults apply only to a repository that has no pattern of its own, in any folder.
	defaults      gitignore.Matcher
	hasIgnoreFile func() bool
	absent        map[string]string
	sparse        []string
}

// folder takes the folder's path as domain, and the patterns of the .sourceignore files above it.
func (p *packing) folder(place source.Place, domain []string, inherited []gitignore.Pattern) *entry {
	folder := &entry{place: place, leftOut: map[string]string{}}
	folder.list = sync.OnceValues(func() (map[string]*entry, error) { return p.list(folder, domain, inherited) })
	return folder
}

func (p *packing) list(parent *entry, domain []string, inherited []gitignore.Pattern) (map[string]*entry, error) {
	place := parent.place
	found, err := os.ReadDir(place.Path)
	if err != nil {
		return nil, source.Unreadable(place.String(), err)
	}
	own, err := readPatterns(place, domain)
	if err != nil {
		return nil, err
	}
	patterns := slices.Concat(inherited, own)
	matcher := sourceignore.NewMatcher(slices.Concat(p.vcs, patterns, p.spec))
	children := map[string]*entry{}
	for _, each := range found {
		name := each.Name()
		childPlace := place.Join(name)
		childPath := slices.Concat(domain, []string{name})
		ignored := matcher.Match(childPath, each.IsDir()) || p.isIgnoredByDefault(childPath, each.IsDir())
		switch reason := p.whyAbsent(strings.Join(childPath, "/"), each.IsDir()); {
		case reason != "" && !ignored:
			parent.leftOut[name] = reason
		case each.Type()&fs.ModeSymlink != 0 && !ignored:
			parent.leftOut[name] = "it is a symbolic link"
		case each.Type().IsRegular() && !ignored:
			// Many charts copy one library, and an upgrade asks for every chart again.
			read := sync.OnceValues(func() ([]byte, error) { return readFile(childPlace) })
			children[name] = &entry{place: childPlace, read: read}
		case each.IsDir() && name != ".git":
			folder := p.folder(childPlace, childPath, patterns)
			// Unlike in git, a pattern can bring back a file whose folder is ignored.
			if !ignored || hasContent(folder) {
				children[name] = folder
			}
		}
	}
	return children, nil
}

func (p *packing) whyAbsent(name string, isFolder bool) string {
	// go-git takes each as a plain prefix.
	isCheckedOut := slices.ContainsFunc(p.sparse, func(folder string) bool {
		folder = strings.TrimPrefix(folder, "./")
		return strings.HasPrefix(name, folder) || isFolder && strings.HasPrefix(folder, name+"/")
	})
	if len(p.sparse) > 0 && !isCheckedOut {
		return "the source's sparseCheckout or prefix leaves it out"
	}
	return p.absent[name]
}

func (p *packing) isIgnoredByDefault(path []string, isFolder bool) bool {
	return len(p.spec) == 0 && p.defaults.Match(path, isFolder) && !p.hasIgnoreFile()
}

func hasContent(folder *entry) bool {
	children, _ := folder.list() // An ignored folder need not be readable.
	return len(children) > 0
}

func readPatterns(folder source.Place, domain []string) ([]gitignore.Pattern, error) {
	place := folder.Join(sourceignore.IgnoreFile)
	if !isRegular(place) {
		return nil, nil
	}
	data, err := readFile(place)
	return sourceignore.ReadPatterns(bytes.NewReader(data), domain), err
}

func isRegular(place source.Place) bool {
	info, err := os.Lstat(place.Path)
	return err == nil && info.Mode().IsRegular()
}

// hasIgnoreFile reports whether a .sourceignore at any depth has a pattern.
// What cannot be read here is an error when its folder is listed.
func hasIgnoreFile(folder source.Place) bool {
	if patterns, _ := readPatterns(folder, nil); len(patterns) > 0 {
		return true
	}
	children, _ := os.ReadDir(folder.Path)
	return slices.ContainsFunc(children, func(child fs.DirEntry) bool {
		return child.IsDir() && child.Name() != ".git" && hasIgnoreFile(folder.Join(child.Name()))
	})
}

func readFile(place source.Place) ([]byte, error) {
	info, err := os.Stat(place.Path)
	if err != nil {
		return nil, source.Unreadable(place.String(), err)
	}
	if info.Size() > manifest.MaxFileBytes {
		return nil, source.Unreadable(place.String(), manifest.ErrFileTooLarge)
	}
	data, err := os.ReadFile(place.Path)
	if err != nil {
		return nil, source.Unreadable(place.String(), err)
	}
	return data, nil
}
