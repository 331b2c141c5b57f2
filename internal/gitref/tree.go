package gitref

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

// Tree unpacks every file at a path of the working tree, with its links and what they lead to,
// and returns where the copy is. If the revision lacks the path, nothing is there.
func (s *Snapshot) Tree(name string) (string, error) {
	root, err := s.relative(name)
	if err != nil {
		return "", err
	}
	links := map[string]string{}
	for pending := []string{root}; len(pending) > 0; pending = pending[1:] {
		var names []string
		for name := range s.blobs {
			if _, seen := links[name]; !seen && within(name, pending[0]) {
				names = append(names, name)
			}
		}
		if err := s.read(names, func(name string, data []byte) error {
			if !s.links[name] {
				return s.write(name, data)
			}
			if target := path.Join(path.Dir(name), string(data)); !path.IsAbs(string(data)) && filepath.IsLocal(target) {
				links[name], pending = target, append(pending, target)
			}
			return nil
		}); err != nil {
			return "", err
		}
	}
	for name, target := range links {
		if err := errors.Join(os.MkdirAll(filepath.Dir(s.copyOf(name)), 0o700), os.Symlink(s.copyOf(target), s.copyOf(name))); err != nil {
			return "", err
		}
	}
	return s.copyOf(root), nil
}

func (s *Snapshot) copyOf(name string) string {
	return filepath.Join(s.folder, filepath.FromSlash(name))
}

func (s *Snapshot) write(name string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(s.copyOf(name)), 0o700), os.WriteFile(s.copyOf(name), data, 0o600))
}

// Original returns what the working tree calls an unpacked file, and whether it is one.
func (s *Snapshot) Original(unpacked string) (string, bool) {
	rest, isUnpacked := strings.CutPrefix(unpacked, s.folder)
	if !isUnpacked {
		return unpacked, false
	}
	if relative, err := filepath.Rel(source.RealPath("."), s.top+rest); err == nil {
		return relative, true
	}
	return s.top + rest, true
}

// Reword names the unpacked files in a text as git does, REVISION:PATH.
func (s *Snapshot) Reword(text string) string {
	return strings.ReplaceAll(text, s.folder+string(filepath.Separator), s.revision+":")
}
