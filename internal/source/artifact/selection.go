package artifact

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/cozystack/crdgate/internal/source"
)

// selection is a copy with the files and folders that it matches in its source.
type selection struct {
	copy   Copy
	source *Artifact
	// pattern and target are From and To without their aliases. base is the folder of the source that the pattern starts in.
	pattern, target, base string
	exclusions            []exclusion
	matches               []string
}

func selectFiles(sources map[string]*Artifact, operation Copy) (*selection, error) {
	alias, pattern, hasPattern := strings.Cut(operation.From, "/")
	alias, hasAlias := strings.CutPrefix(alias, "@")
	target, hasTarget := strings.CutPrefix(operation.To, "@artifact/")
	s := &selection{copy: operation, source: sources[alias], pattern: pattern, target: path.Clean(target)}
	switch {
	case !hasAlias || !hasPattern:
		return nil, errors.New("from must have the form @ALIAS/PATH")
	case !hasTarget:
		return nil, errors.New("to must start with @artifact/")
	case s.source == nil:
		return nil, fmt.Errorf("no source has the alias %q", alias)
	case !fs.ValidPath(s.target) || !fs.ValidPath(path.Clean(pattern)):
		return nil, errors.New("the path leads out of the artifact")
	case operation.Strategy == "Extract":
		return nil, fmt.Errorf("the strategy Extract: %w", errors.ErrUnsupported)
	}
	for _, text := range operation.Exclude {
		parsed, err := parseExclusion(text)
		if err != nil {
			return nil, fmt.Errorf("the exclude pattern %q is invalid: %w", text, err)
		}
		s.exclusions = append(s.exclusions, parsed)
	}
	if isGlob(pattern) {
		return s, s.matchGlob()
	}
	return s, s.matchPath()
}

func isGlob(pattern string) bool {
	return strings.ContainsAny(pattern, "*?[]")
}

func (s *selection) matchPath() error {
	name := path.Clean(s.pattern)
	found, err := s.source.find(name)
	if err != nil {
		return err
	}
	if found.isFolder() {
		s.base = name
	}
	if found.isFolder() || !s.excludes(name) {
		s.matches = []string{name}
	}
	return nil
}

// matchGlob matches as fs.Glob does, so ** is no more than *. A folder that matches is copied with all in it.
func (s *selection) matchGlob() error {
	if _, err := path.Match(s.pattern, ""); err != nil {
		return err
	}
	parts := segments(s.pattern)
	literal := max(slices.IndexFunc(parts, isGlob), 0)
	s.base = path.Join(parts[:literal]...)
	matches := []string{s.base}
	for _, part := range parts[literal:] {
		var deeper []string
		for _, folder := range matches {
			names, err := s.source.namesLike(folder, part)
			if err != nil {
				return err
			}
			deeper = append(deeper, names...)
		}
		matches = deeper
	}
	if len(matches) == 0 {
		return errors.New("no file matches")
	}
	s.matches = slices.DeleteFunc(matches, s.excludes)
	if len(s.matches) == 0 {
		return errors.New("every file that matches is excluded")
	}
	return nil
}

func (a *Artifact) namesLike(folder, pattern string) (paths []string, err error) {
	found, rest, err := a.nearest(folder)
	if err != nil || len(rest) > 0 || !found.isFolder() {
		return nil, err
	}
	children, err := found.list()
	for _, name := range slices.Sorted(maps.Keys(children)) {
		if matches, _ := path.Match(pattern, name); matches {
			paths = append(paths, path.Join(folder, name))
		}
	}
	return paths, err
}

// placeOfFolder returns what stands for a folder of the new artifact that the copy makes on the way to its files.
func (s *selection) placeOfFolder(folder string) source.Place {
	if folder == s.target && strings.HasSuffix(s.pattern, "/**") {
		return s.source.PlaceOf(s.base)
	}
	return s.source.PlaceOf(".")
}

// excludes tries each pattern on the path from the source's root and from the base, and one without a slash on the name.
func (s *selection) excludes(name string) bool {
	return slices.ContainsFunc(s.exclusions, func(e exclusion) bool {
		fromBase := strings.TrimPrefix(name, s.base+"/")
		return e.matches(segments(name)) || e.matches(segments(fromBase)) || len(e) == 1 && e.matches(segments(path.Base(name)))
	})
}

// exclusion has a pattern for each segment of a path. nil stands for **, which is any number of segments.
type exclusion []glob.Glob

func parseExclusion(text string) (parsed exclusion, err error) {
	for part := range strings.SplitSeq(text, "/") {
		var pattern glob.Glob
		if part != "**" {
			pattern, err = glob.Compile(part)
		}
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, pattern)
	}
	return parsed, nil
}

func (e exclusion) matches(parts []string) bool {
	switch {
	case len(e) == 0:
		return len(parts) == 0
	case e[0] == nil:
		return e[1:].matches(parts) || len(parts) > 0 && e.matches(parts[1:])
	}
	return len(parts) > 0 && e[0].Match(parts[0]) && e[1:].matches(parts[1:])
}
