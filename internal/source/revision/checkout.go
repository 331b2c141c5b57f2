package revision

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

// list records the files of a commit of the repository at a prefix, and those of its submodules.
func (t *Tree) list(prefix, commit string) error {
	const linkMode = "120000"
	repository := t.onDisk(prefix)
	t.commits[repository] = commit
	listing, err := t.gitIn(repository, "", "ls-tree", "-r", "-z", commit)
	for entry := range strings.SplitSeq(listing, "\x00") {
		details, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(details)
		if len(fields) != 3 || !filepath.IsLocal(name) {
			continue
		}
		name = path.Join(prefix, name)
		if fields[1] == "commit" {
			t.listSubmodule(name, fields[2])
		} else {
			t.blobs[name] = blob{id: fields[2], repository: repository, isLink: fields[0] == linkMode}
		}
	}
	return err
}

func (t *Tree) listSubmodule(name, commit string) {
	if !exists(t.onDisk(name + "/.git")) {
		t.absentSubmodules = append(t.absentSubmodules, name)
		return
	}
	if err := t.list(name, commit); err != nil {
		t.staleSubmodules = append(t.staleSubmodules, name)
	}
}

// listSparse records the files that a sparse checkout leaves out, which would look removed.
func (t *Tree) listSparse() error {
	listing, err := t.git("ls-files", "-t", "-z")
	for entry := range strings.SplitSeq(listing, "\x00") {
		if name, isSkipped := strings.CutPrefix(entry, "S "); isSkipped && !exists(t.onDisk(name)) {
			t.sparse = append(t.sparse, name)
		}
	}
	return err
}

// checkComparable returns an error if this checkout cannot show both sides of the files that matter beneath a root.
func (t *Tree) checkComparable(root string, matters func(name string) bool) error {
	for _, name := range t.sparse {
		if within(name, root) && matters(name) {
			return fmt.Errorf("this sparse checkout leaves out %s, so it cannot be compared with %s; "+
				"run git sparse-checkout add %s", name, t.revision, path.Dir(name))
		}
	}
	for _, name := range t.absentSubmodules {
		if within(root, name) && exists(t.onDisk(name)) {
			return fmt.Errorf("the submodule %s is not checked out; run git submodule update --init %[1]s", name)
		}
	}
	for _, name := range t.staleSubmodules {
		if within(root, name) || within(name, root) {
			return fmt.Errorf("the submodule %s lacks the commit that %s has it at; run git fetch in it, "+
				"with --unshallow if it is shallow", name, t.revision)
		}
	}
	return nil
}

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n`)

// withoutPointer returns what a Git LFS pointer stands for, from the working tree or the local store.
func (t *Tree) withoutPointer(name string, data []byte) ([]byte, error) {
	match := lfsPointer.FindSubmatch(data)
	if match == nil {
		return data, nil
	}
	id := string(match[1])
	store, err := t.gitIn(t.blobs[name].repository, "", "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	stored := filepath.Join(strings.TrimSpace(store), "lfs", "objects", id[:2], id[2:4], id)
	for _, candidate := range []string{t.onDisk(name), stored} {
		content, err := os.ReadFile(candidate)
		if err == nil && fmt.Sprintf("%x", sha256.Sum256(content)) == id {
			return content, nil
		}
	}
	if source.IsManifestName(name) || strings.HasSuffix(name, ".tgz") {
		return nil, fmt.Errorf("%s:%s is a Git LFS pointer whose content is not here; run git lfs fetch origin %s",
			t.revision, name, t.commit)
	}
	return data, nil
}

func (t *Tree) onDisk(name string) string {
	return filepath.Join(t.top, filepath.FromSlash(name))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
