// Package revision is the source.Tree of a git revision, read with the git command.
package revision

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cozystack/crdgate/internal/scratch"
	"github.com/cozystack/crdgate/internal/source"
)

// Tree is a revision. What is asked for is unpacked into a temporary folder, so that it is searched like any other.
// It is for one goroutine.
type Tree struct {
	revision, commit string
	// command makes a call of git that ends with the context that the tree was opened under.
	command func(arguments ...string) *exec.Cmd
	// top is the working tree's root, and folder its stand-in.
	top, folder string
	// blobs holds the revision's files by their paths from the root.
	blobs map[string]blob
	// commits holds the commit of the repository and of each submodule, by their roots.
	commits map[string]string
	// unpacked holds the paths that the folder has.
	unpacked map[string]bool
	// sparse holds the files that the checkout leaves out.
	sparse []string
	// absentSubmodules are not checked out, and staleSubmodules lack the revision's commit.
	absentSubmodules, staleSubmodules []string
}

type blob struct {
	id string
	// repository is the root of the working tree or submodule that stores it.
	repository string
	isLink     bool
}

// Open finds where the working tree left a revision, in the repository that holds a path.
// Close the tree after use.
func Open(ctx context.Context, revision, inside string) (*Tree, error) {
	t, err := newTree(ctx, revision, inside)
	if err != nil {
		return nil, fmt.Errorf("--base needs %s to be in a git working tree: %w", inside, err)
	}
	if t.commit, err = t.mergeBase(); err != nil {
		return nil, err
	}
	return t.open()
}

func newTree(ctx context.Context, revision, inside string) (*Tree, error) {
	t := &Tree{revision: revision, top: nearestFolder(inside), blobs: map[string]blob{}, unpacked: map[string]bool{}}
	t.commits = map[string]string{}
	t.command = func(arguments ...string) *exec.Cmd { return exec.CommandContext(ctx, "git", arguments...) }
	top, err := t.git("rev-parse", "--show-toplevel")
	t.top = source.RealPath(strings.TrimSuffix(top, "\n"))
	return t, err
}

// open lists the files of the commit, and makes the folder for them.
func (t *Tree) open() (_ *Tree, err error) {
	if err := errors.Join(t.list(".", t.commit), t.listSparse()); err != nil {
		return nil, err
	}
	if t.folder, err = scratch.Make(); err != nil {
		return nil, err
	}
	// It marks the root, above which the search for charts and kustomizations stops.
	if err := os.Mkdir(filepath.Join(t.folder, ".git"), 0o700); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func nearestFolder(path string) string {
	path = source.RealPath(path)
	for !source.OnDisk(path).IsFolder() && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}

// Close removes the temporary folder.
func (t *Tree) Close() error {
	return scratch.Remove(t.folder)
}

// Covers reports whether a path lies in the repository.
func (t *Tree) Covers(path string) bool {
	_, err := t.relative(path)
	return err == nil
}

// relative turns a path of the working tree into one of the revision.
func (t *Tree) relative(path string) (string, error) {
	relative, err := filepath.Rel(t.top, source.RealPath(path))
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("%s is outside the repository %s", path, t.top)
	}
	return filepath.ToSlash(relative), nil
}

func within(name, root string) bool {
	return root == "." || name == root || strings.HasPrefix(name, root+"/")
}

// Has reports whether the revision has anything at a path of the working tree.
func (t *Tree) Has(path string) bool {
	root, err := t.relative(path)
	if err != nil {
		return false
	}
	for name := range t.blobs {
		if within(name, root) {
			return true
		}
	}
	return false
}

// read passes the stored content of each of the named files to visit.
func (t *Tree) read(names []string, visit func(name string, data []byte) error) error {
	byRepository := map[string][]string{}
	for _, name := range names {
		repository := t.blobs[name].repository
		byRepository[repository] = append(byRepository[repository], name)
	}
	for repository, names := range byRepository {
		if err := t.readFrom(repository, names, visit); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) readFrom(repository string, names []string, visit func(name string, data []byte) error) error {
	var request strings.Builder
	for _, name := range names {
		request.WriteString(t.blobs[name].id + "\n")
	}
	output, err := t.gitIn(repository, request.String(), "cat-file", "--batch")
	if err != nil {
		return t.explainMissing(err)
	}
	stream := bufio.NewReader(strings.NewReader(output))
	for _, name := range names {
		var id, kind string
		var size int
		if _, err := fmt.Fscanln(stream, &id, &kind, &size); err != nil {
			return t.explainMissing(fmt.Errorf("git has no content for %s: %w", name, err))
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
