package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RealPath returns a path that is the same for all names of one file, as far as they resolve.
func RealPath(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	if parent := filepath.Dir(absolute); parent != absolute {
		return filepath.Join(RealPath(parent), filepath.Base(absolute))
	}
	return absolute
}

// Within reports whether a path is a folder or lies beneath it.
func Within(path, folder string) bool {
	relative, err := filepath.Rel(RealPath(folder), RealPath(path))
	return err == nil && filepath.IsLocal(relative)
}

// SharedTail counts the last elements that two paths have in common, once name has been applied to each.
func SharedTail(a, b string, name func(path string) string) (shared int) {
	for ; a != filepath.Dir(a) && name(a) == name(b); a, b = filepath.Dir(a), filepath.Dir(b) {
		shared++
	}
	return shared
}

// Unreadable words an error from the file system.
func Unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

// RepositoryOf returns the top of the git working tree that holds an absolute path, or "".
func RepositoryOf(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(filepath.Join(path, ".git")); err == nil {
			return path
		}
	}
	return ""
}

// LeadsOutside reports whether a path in a git repository is a link, or beneath one, to something that is not part of it.
// Whoever can commit such a link must not get to read its target in a report.
func LeadsOutside(path string) bool {
	absolute, err := filepath.Abs(path)
	if err != nil || RealPath(absolute) == absolute {
		return false
	}
	// From the top, since the target may be in a repository of its own.
	repository := ""
	for folder := RepositoryOf(filepath.Dir(absolute)); folder != ""; folder = RepositoryOf(filepath.Dir(folder)) {
		if repository == "" || !Within(repository, folder) {
			repository = folder
		}
	}
	return repository != "" && !IsPartOf(absolute, repository)
}

// IsPartOf reports whether a path is in a repository's working tree, which git's own files are not.
func IsPartOf(path, repository string) bool {
	return repository != "" && Within(path, repository) && !Within(path, filepath.Join(repository, ".git"))
}

// LocatesRepository reports whether an entry of the environment tells git where its repository is, as those of a hook do.
func LocatesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
}
