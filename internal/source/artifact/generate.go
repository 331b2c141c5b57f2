package artifact

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/source"
)

// Copy is a copy operation of an ArtifactGenerator.
type Copy struct {
	From, To, Strategy string
	Exclude            []string
}

// Generate returns what source-watcher makes of the copies, with the sources by their aliases. It checks that each copy
// has something to copy, and leaves the copying until the artifact is used. The Extract strategy is errors.ErrUnsupported.
func Generate(sources map[string]*Artifact, copies []Copy) (*Artifact, error) {
	selections := make([]*selection, len(copies))
	for i, each := range copies {
		var err error
		selections[i], err = selectFiles(sources, each)
		if err != nil {
			return nil, fmt.Errorf("cannot copy %s to %s: %w", each.From, each.To, err)
		}
	}
	root := &entry{list: sync.OnceValues(func() (map[string]*entry, error) { return stage(selections) })}
	for _, each := range selections {
		if root.place == (source.Place{}) {
			root.place = each.placeOfFolder(".")
		}
	}
	return &Artifact{root: root}, nil
}

// staging is an artifact that is being put together. It has the content of each folder, by the folder's path.
type staging map[string]map[string]*entry

func stage(selections []*selection) (map[string]*entry, error) {
	s := staging{".": {}}
	for _, selected := range selections {
		for _, match := range selected.matches {
			if err := s.copy(selected, match); err != nil {
				return nil, fmt.Errorf("cannot copy %s to %s: %w", selected.copy.From, selected.copy.To, err)
			}
		}
		if s.size() > maxGeneratedEntries {
			return nil, fmt.Errorf("the artifact has more than the limit of %d files and folders", maxGeneratedEntries)
		}
	}
	return s["."], nil
}

// maxGeneratedEntries stops generators that each copy the last one's artifact twice.
const maxGeneratedEntries = 100_000

func (s staging) size() (entries int) {
	for _, children := range s {
		entries += len(children)
	}
	return entries
}

func (s staging) copy(selected *selection, match string) error {
	found, err := selected.source.find(match)
	if err != nil {
		return err
	}
	target := s.destination(selected, match, found)
	if err := s.addFolder(path.Dir(target), selected.placeOfFolder); err != nil {
		return err
	}
	if !found.isFolder() {
		// Only a file that the pattern itself matches is merged, and none within a folder that it matches.
		if existing := s[path.Dir(target)][path.Base(target)]; existing != nil && selected.copy.Strategy == "Merge" {
			return s.add(target, merged(existing, found))
		}
		return s.add(target, found)
	}
	errs := []error{s.add(target, found)}
	err = found.walk("", func(name string, child *entry) bool {
		if selected.excludes(path.Join(match, name)) {
			return false
		}
		errs = append(errs, s.add(path.Join(target, name), child))
		return true
	})
	return errors.Join(append(errs, err)...)
}

// destination works as cp does, except that a pattern keeps the path of a match, all but a FOLDER before /**.
func (s staging) destination(selected *selection, match string, found *entry) string {
	if folder, isContent := strings.CutSuffix(selected.pattern, "/**"); isContent {
		return path.Join(selected.target, strings.TrimPrefix(match, folder+"/"))
	}
	switch {
	case isGlob(selected.pattern):
		return path.Join(selected.target, match)
	case found.isFolder() || strings.HasSuffix(selected.copy.To, "/") || s[selected.target] != nil:
		return path.Join(selected.target, path.Base(match))
	}
	return selected.target
}

// add puts a file, or a folder without its content, into a folder that is there.
func (s staging) add(name string, added *entry) error {
	if added.isFolder() {
		return s.addFolder(name, func(string) source.Place { return added.place })
	}
	if s[name] != nil || s[path.Dir(name)] == nil {
		return fmt.Errorf("%s is both a file and a folder", name)
	}
	s[path.Dir(name)][path.Base(name)] = added
	return nil
}

func (s staging) addFolder(name string, placeOf func(folder string) source.Place) error {
	if s[name] != nil {
		return nil
	}
	if err := s.addFolder(path.Dir(name), placeOf); err != nil {
		return err
	}
	siblings := s[path.Dir(name)]
	if siblings[path.Base(name)] != nil {
		return fmt.Errorf("%s is both a file and a folder", name)
	}
	children := map[string]*entry{}
	s[name] = children
	siblings[path.Base(name)] = &entry{place: placeOf(name), list: func() (map[string]*entry, error) { return children, nil }}
	return nil
}
