// Package revision is the source.Tree of a git revision, read with the git command.
package revision

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

// Tree is a revision. What is asked for is unpacked into a temporary folder, so that it is searched like any other.
// It is for one goroutine.
type Tree struct {
	revision, commit string
	// top is the working tree's root, and folder its stand-in.
	top, folder string
	// blobs holds the revision's files by their paths from the root.
	blobs map[string]blob
	// unpacked holds the paths that the folder has.
	unpacked map[string]bool
}

type blob struct {
	id     string
	isLink bool
}

// Open resolves a revision in the repository that holds a path. Close the tree after use.
func Open(revision, inside string) (*Tree, error) {
	t := &Tree{revision: revision, top: nearestFolder(inside), blobs: map[string]blob{}, unpacked: map[string]bool{}}
	top, err := t.git("", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("--base needs %s to be in a git working tree: %w", inside, err)
	}
	t.top = source.RealPath(strings.TrimSuffix(top, "\n"))
	commit, err := t.git("", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, t.explainMissing()
	}
	t.commit = strings.TrimSpace(commit)
	if err := t.list(); err != nil {
		return nil, err
	}
	if t.folder, err = os.MkdirTemp("", "crdgate-base"); err != nil {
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

func (t *Tree) list() error {
	const linkMode = "120000"
	listing, err := t.git("", "ls-tree", "-r", "-z", t.commit)
	for entry := range strings.SplitSeq(listing, "\x00") {
		details, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(details); len(fields) == 3 && fields[1] == "blob" && filepath.IsLocal(name) {
			t.blobs[name] = blob{id: fields[2], isLink: fields[0] == linkMode}
		}
	}
	return err
}

// Close removes the temporary folder.
func (t *Tree) Close() error {
	return os.RemoveAll(t.folder)
}

func (t *Tree) git(stdin string, arguments ...string) (string, error) {
	command := exec.Command("git", arguments...)
	command.Dir = t.top
	command.Stdin = strings.NewReader(stdin)
	output, err := command.Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("git %s: %s", arguments[0], bytes.TrimSpace(exit.Stderr))
	}
	return string(output), err
}

func (t *Tree) explainMissing() error {
	if shallow, _ := t.git("", "rev-parse", "--is-shallow-repository"); strings.TrimSpace(shallow) == "true" {
		return fmt.Errorf("this shallow clone does not have %q; "+
			"run git fetch --unshallow, fetch that branch, or set fetch-depth: 0 in actions/checkout", t.revision)
	}
	return fmt.Errorf("the repository has no commit %q; check the name, or git fetch it", t.revision)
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

// read passes the content of each of the named files to visit.
func (t *Tree) read(names []string, visit func(name string, data []byte) error) error {
	if len(names) == 0 {
		return nil
	}
	var request strings.Builder
	for _, name := range names {
		request.WriteString(t.blobs[name].id + "\n")
	}
	output, err := t.git(request.String(), "cat-file", "--batch")
	if err != nil {
		return err
	}
	stream := bufio.NewReader(strings.NewReader(output))
	for _, name := range names {
		var id, kind string
		var size int
		if _, err := fmt.Fscanln(stream, &id, &kind, &size); err != nil {
			return fmt.Errorf("git has no content for %s in %s: %w", name, t.revision, err)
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
