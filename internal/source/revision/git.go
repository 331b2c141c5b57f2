package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

func (t *Tree) git(arguments ...string) (string, error) {
	return t.gitIn(t.top, "", arguments...)
}

// gitIn runs git in the working tree's root, or in that of a submodule.
func (t *Tree) gitIn(folder, stdin string, arguments ...string) (string, error) {
	return t.gitWith(nil, folder, stdin, arguments...)
}

// gitWith takes further variables for its environment.
func (t *Tree) gitWith(variables []string, folder, stdin string, arguments ...string) (string, error) {
	command := t.command(arguments...)
	command.Dir = folder
	command.Env = environment(folder == t.top)
	// A partial clone would download what it lacks, and the filter of Git LFS its files.
	command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_LFS_SKIP_SMUDGE=1")
	command.Env = append(command.Env, variables...)
	command.Stdin = strings.NewReader(stdin)
	output, err := command.Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return string(output), err
}

// environment lets git find the repository by itself. A hook is given GIT_DIR alone, with which git would take any
// folder for the root. Together with GIT_WORK_TREE it is the user's choice, and holds for the main repository.
func environment(isMain bool) []string {
	variables := slices.DeleteFunc(os.Environ(), source.LocatesRepository)
	gitDir, workTree := os.Getenv("GIT_DIR"), os.Getenv("GIT_WORK_TREE")
	if isMain && gitDir != "" && workTree != "" {
		variables = append(variables, "GIT_DIR="+source.RealPath(gitDir), "GIT_WORK_TREE="+source.RealPath(workTree))
	}
	return variables
}

func (t *Tree) resolve(revision string) (commit string, exists bool) {
	commit, err := t.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return strings.TrimSpace(commit), err == nil
}

// mergeBase returns the last commit of the revision that the working tree has taken in. With no shared history,
// that is the revision itself.
func (t *Tree) mergeBase() (string, error) {
	const deepen = "run git fetch --unshallow, fetch that branch, or set fetch-depth: 0 in actions/checkout"
	tip, exists := t.resolve(t.revision)
	switch {
	case !exists && t.isShallow():
		return "", fmt.Errorf("this shallow clone does not have %q; %s", t.revision, deepen)
	case !exists:
		return "", fmt.Errorf("the repository has no commit %q; check the name, or git fetch it", t.revision)
	}
	head, isBorn := t.resolve("HEAD")
	if !isBorn {
		return tip, nil
	}
	arguments := []string{"merge-base", tip, head}
	if merging, isMerging := t.resolve("MERGE_HEAD"); isMerging {
		arguments = append(arguments, merging)
	}
	shared, err := t.git(arguments...)
	switch {
	case err == nil:
		return strings.TrimSpace(shared), nil
	case t.isShallow():
		return "", fmt.Errorf("this shallow clone does not reach the commit where HEAD left %q; %s", t.revision, deepen)
	}
	return tip, nil
}

func (t *Tree) isShallow() bool {
	answer, err := t.git("rev-parse", "--is-shallow-repository")
	return err == nil && strings.TrimSpace(answer) == "true"
}

// IsWorkingTree reports whether the revision is what is checked out, with no change to it and no new manifest or template.
func (t *Tree) IsWorkingTree() bool {
	if head, _ := t.resolve("HEAD"); head != t.commit {
		return false
	}
	_, err := t.git("diff", "--quiet", t.commit, "--")
	return err == nil && !t.HasChanged(func(name string) bool { return source.IsManifestName(name) || path.Ext(name) == ".tpl" })
}

// HasParent reports whether the clone has the commit before the revision.
func (t *Tree) HasParent() bool {
	_, exists := t.resolve(t.commit + "~1")
	return exists
}

// IsRenamed reports whether git takes a file beneath one folder to have moved beneath another.
func (t *Tree) IsRenamed(old, current string) bool {
	from, fromErr := t.relative(old)
	to, toErr := t.relative(current)
	listing, err := t.git("diff", "--name-only", "--find-renames", "--diff-filter=R", t.commit, "--", from, to)
	return errors.Join(fromErr, toErr, err) == nil && listing != ""
}

// MainBranch returns the branch that the working folder's repository is merged into, as far as the clone shows.
func MainBranch(ctx context.Context) string {
	t, err := newTree(ctx, "", ".")
	if err != nil {
		return "main"
	}
	if name, err := t.git("symbolic-ref", "--short", "refs/remotes/origin/HEAD"); err == nil {
		return strings.TrimPrefix(strings.TrimSpace(name), "origin/")
	}
	_, hasMain := t.resolve("main")
	if _, hasMaster := t.resolve("master"); hasMaster && !hasMain {
		return "master"
	}
	return "main"
}
