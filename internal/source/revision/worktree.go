package revision

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
)

// Worktree is what git knows of a folder on disk. That of a folder in no repository is empty.
type Worktree struct {
	// Remotes are the URLs of its repository, if it is the top of that.
	Remotes []string
	// Ignored and Submodules have slashes, and start at the folder.
	Ignored, Submodules []string

	// name is the folder as it was given, and folder its real path.
	name, folder string
	repo         *Tree
	// pinned are the refs that have been opened. One that the clone lacks is nil.
	pinned map[string]*Tree
}

// Worktrees asks git only once about each folder. It is to be closed.
type Worktrees map[string]*Worktree

// Of is about the folder on disk, also for a copy of it from a revision.
func (w Worktrees) Of(ctx context.Context, folder source.Place) *Worktree {
	if w[folder.Name] == nil {
		w[folder.Name] = Inspect(ctx, folder.Name)
	}
	return w[folder.Name]
}

// Close closes each of them.
func (w Worktrees) Close() (err error) {
	for _, worktree := range w {
		err = errors.Join(err, worktree.Close())
	}
	return err
}

// Inspect asks git about a folder. What git cannot tell is left empty, since a platform need not be in a repository.
func Inspect(ctx context.Context, folder string) *Worktree {
	w := &Worktree{name: folder, folder: source.RealPath(folder), pinned: map[string]*Tree{}}
	repo, err := newTree(ctx, "", folder)
	if err != nil {
		return w
	}
	w.repo = repo
	inside, _ := repo.relative(folder) // git has found the repository from there.
	for _, entry := range w.list("config", "--null", "--get-regexp", `^remote\..*\.url$`) {
		if _, address, _ := strings.Cut(entry, "\n"); inside == "." {
			w.Remotes = append(w.Remotes, address)
		}
	}
	if _, err := repo.git("check-ignore", "--quiet", "--", inside); err == nil {
		return w // The folder is built or unpacked here, and so git says nothing of its files.
	}
	beneath := func(name string) (string, bool) {
		relative, err := filepath.Rel(inside, name)
		return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
	}
	for _, name := range w.list("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") {
		if name, isBeneath := beneath(name); isBeneath {
			w.Ignored = append(w.Ignored, name)
		}
	}
	for _, entry := range w.list("ls-files", "-z", "--stage") {
		details, name, _ := strings.Cut(entry, "\t")
		if name, isBeneath := beneath(name); isBeneath && strings.HasPrefix(details, "160000 ") {
			w.Submodules = append(w.Submodules, name)
		}
	}
	return w
}

// list returns the entries of an output in which each ends in a zero byte.
func (w *Worktree) list(arguments ...string) []string {
	output, _ := w.repo.git(arguments...) // Some commands fail if they have nothing to list.
	return slices.DeleteFunc(strings.Split(output, "\x00"), func(entry string) bool { return entry == "" })
}

// Tags returns those that the clone has.
func (w *Worktree) Tags() []string {
	if w.repo == nil {
		return nil
	}
	output, _ := w.repo.git("tag", "--list") // Then there are none.
	return strings.Fields(output)
}

// Pinned returns the folder as it is at the tag or commit of a repository, if the clone has that. Close removes the copy.
func (w *Worktree) Pinned(ctx context.Context, repository remote.Repository) (place source.Place, found bool, err error) {
	ref, noTag := repository.RefAmong(w.Tags())
	if _, isTried := w.pinned[ref]; noTag == nil && !isTried {
		w.pinned[ref], err = w.openAt(ctx, ref)
	}
	if w.pinned[ref] == nil {
		return place, false, err
	}
	place, err = w.pinned[ref].Place(w.name)
	return place, true, err
}

// Close removes the copies that it has made of other refs.
func (w *Worktree) Close() (err error) {
	for _, tree := range w.pinned {
		if tree != nil {
			err = errors.Join(err, tree.Close())
		}
	}
	return err
}

// openAt returns nil if the clone lacks the ref.
func (w *Worktree) openAt(ctx context.Context, ref string) (*Tree, error) {
	if w.repo == nil {
		return nil, nil
	}
	t, err := newTree(ctx, strings.TrimPrefix(ref, "refs/tags/"), w.folder)
	if err != nil {
		return nil, err
	}
	var exists bool
	if t.commit, exists = t.resolve(ref); !exists {
		return nil, nil
	}
	return t.open()
}
