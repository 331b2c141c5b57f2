package revision

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

// Worktree is what git knows of a folder on disk. That of a folder in no repository is empty.
type Worktree struct {
	// Remotes are the URLs of its repository, if it is the top of that.
	Remotes []string
	// Ignored and Submodules have slashes, and start at the folder.
	Ignored, Submodules []string

	folder string
	repo   *Tree
}

// Inspect asks git about a folder. What git cannot tell is left empty, since a platform need not be in a repository.
func Inspect(ctx context.Context, folder string) *Worktree {
	w := &Worktree{folder: source.RealPath(folder)}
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

// OpenAt returns the repository exactly as a ref has it, or nil if the clone lacks that. Findings call it by a name.
func (w *Worktree) OpenAt(ctx context.Context, ref, name string) (*Tree, error) {
	if w.repo == nil {
		return nil, nil
	}
	t, err := newTree(ctx, name, w.folder)
	if err != nil {
		return nil, err
	}
	var exists bool
	if t.commit, exists = t.resolve(ref); !exists {
		return nil, nil
	}
	return t.open()
}
