// Package gitref reads manifests as a git revision has them, with the git command.
package gitref

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

// Snapshot is part of a revision, unpacked into a temporary folder so that it is searched like any other.
type Snapshot struct {
	revision, commit string
	// top is the working tree's root, and folder its stand-in.
	top, folder string
	// blobs maps a path in the revision to its object, and links holds the paths that are symbolic links.
	blobs map[string]string
	links map[string]bool
}

// Open resolves a revision in the repository that holds a path. Close the snapshot after use.
func Open(revision, inside string) (*Snapshot, error) {
	s := &Snapshot{revision: revision, top: source.RealPath(inside), blobs: map[string]string{}, links: map[string]bool{}}
	for info, err := os.Stat(s.top); (err != nil || !info.IsDir()) && s.top != filepath.Dir(s.top); info, err = os.Stat(s.top) {
		s.top = filepath.Dir(s.top)
	}
	top, err := s.git("", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("--base needs %s to be in a git working tree: %w", inside, err)
	}
	s.top = source.RealPath(strings.TrimSuffix(top, "\n"))
	commit, err := s.git("", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, s.explainMissing()
	}
	s.commit = strings.TrimSpace(commit)
	listing, err := s.git("", "ls-tree", "-r", "-z", s.commit)
	if err != nil {
		return nil, err
	}
	for entry := range strings.SplitSeq(listing, "\x00") {
		details, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(details); len(fields) == 3 && fields[1] == "blob" && filepath.IsLocal(name) {
			s.blobs[name], s.links[name] = fields[2], fields[0] == "120000"
		}
	}
	if s.folder, err = os.MkdirTemp("", "crdgate-base"); err != nil {
		return nil, err
	}
	// It marks the root, above which the search for charts and kustomizations stops.
	return s, os.Mkdir(filepath.Join(s.folder, ".git"), 0o700)
}

// Close removes the temporary folder.
func (s *Snapshot) Close() error {
	return os.RemoveAll(s.folder)
}

func (s *Snapshot) git(stdin string, arguments ...string) (string, error) {
	command := exec.Command("git", arguments...)
	command.Dir, command.Stdin = s.top, strings.NewReader(stdin)
	output, err := command.Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("git %s: %s", arguments[0], bytes.TrimSpace(exit.Stderr))
	}
	return string(output), err
}

func (s *Snapshot) explainMissing() error {
	if shallow, _ := s.git("", "rev-parse", "--is-shallow-repository"); strings.TrimSpace(shallow) == "true" {
		return fmt.Errorf("this shallow clone does not have %q; run git fetch --unshallow, fetch that branch, or set fetch-depth: 0 in actions/checkout", s.revision)
	}
	return fmt.Errorf("the repository has no commit %q; check the name, or git fetch it", s.revision)
}

func (s *Snapshot) relative(name string) (string, error) {
	relative, err := filepath.Rel(s.top, source.RealPath(name))
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("%s is outside the repository %s", name, s.top)
	}
	return filepath.ToSlash(relative), nil
}

func within(name, root string) bool {
	return root == "." || name == root || strings.HasPrefix(name, root+"/")
}

// Has reports whether the revision has anything at a path of the working tree.
func (s *Snapshot) Has(name string) bool {
	root, err := s.relative(name)
	return err == nil && s.has(root)
}

func (s *Snapshot) has(root string) bool {
	for name := range s.blobs {
		if within(name, root) {
			return true
		}
	}
	return false
}

// Sources returns the revision's manifests at the given paths of the working tree.
func (s *Snapshot) Sources(paths []string) ([]source.File, error) {
	var roots []string
	for _, name := range paths {
		root, err := s.relative(name)
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	roots, err := s.withLinkTargets(roots)
	if err != nil {
		return nil, err
	}
	return s.unpack(roots)
}

// Deleted returns the revision's manifests that the working tree no longer has, wherever they were.
func (s *Snapshot) Deleted() ([]source.File, error) {
	listing, err := s.git("", "diff", "--name-only", "--no-renames", "--diff-filter=D", "-z", s.commit, "--")
	if err != nil {
		return nil, err
	}
	return s.unpack(slices.DeleteFunc(strings.Split(listing, "\x00"), func(name string) bool { return !source.IsManifestName(name) }))
}

// withLinkTargets adds where links lead, since the links themselves are not recreated.
func (s *Snapshot) withLinkTargets(roots []string) ([]string, error) {
	for followed := map[string]bool{}; ; {
		var links []string
		for name, isLink := range s.links {
			if isLink && !followed[name] && slices.ContainsFunc(roots, func(root string) bool { return within(name, root) }) {
				links, followed[name] = append(links, name), true
			}
		}
		if len(links) == 0 {
			return roots, nil
		}
		if err := s.read(links, func(name string, data []byte) error {
			if target := path.Join(path.Dir(name), string(data)); !path.IsAbs(string(data)) && (s.blobs[target] == "" || source.IsManifestName(name)) {
				roots = append(roots, target)
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
}

func (s *Snapshot) unpack(roots []string) ([]source.File, error) {
	var names, unpacked []string
	for name := range s.blobs {
		wanted := slices.ContainsFunc(roots, func(root string) bool { return name == root || within(name, root) && source.IsManifestName(name) })
		// Charts and kustomizations decide which files are skipped.
		if !s.links[name] && (wanted || len(roots) > 0 && source.IsLandmark(path.Base(name))) {
			names = append(names, name)
		}
	}
	if err := s.read(names, s.write); err != nil {
		return nil, err
	}
	for _, root := range roots {
		target := s.copyOf(root)
		if _, err := os.Stat(target); err == nil && filepath.IsLocal(root) {
			unpacked = append(unpacked, target)
		}
	}
	sources, errs := source.Finder{}.Find(unpacked)
	for i := range sources {
		sources[i].Name, _ = s.Original(sources[i].Name)
		sources[i].Revision = s.revision
	}
	return sources, errors.Join(errs...)
}

func (s *Snapshot) read(names []string, visit func(name string, data []byte) error) error {
	var request strings.Builder
	for _, name := range names {
		request.WriteString(s.blobs[name] + "\n")
	}
	output, err := s.git(request.String(), "cat-file", "--batch")
	if err != nil {
		return err
	}
	stream := bufio.NewReader(strings.NewReader(output))
	for _, name := range names {
		var id, kind string
		var size int
		if _, err := fmt.Fscanln(stream, &id, &kind, &size); err != nil {
			return fmt.Errorf("git has no content for %s in %s: %w", name, s.revision, err)
		}
		data := make([]byte, size+len("\n"))
		if _, err := io.ReadFull(stream, data); err != nil {
			return err
		}
		if err := visit(name, data[:size]); err != nil {
			return err
		}
	}
	return nil
}
