package revision

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/source"
)

func (t *Tree) git(arguments ...string) (string, error) {
	return t.gitIn(t.top, "", arguments...)
}

// gitIn runs git in the working tree's root, or in that of a submodule.
func (t *Tree) gitIn(folder, stdin string, arguments ...string) (string, error) {
	command := t.command(arguments...)
	command.Dir = folder
	command.Env = environment(folder == t.top)
	command.Stdin = strings.NewReader(stdin)
	output, err := command.Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("git %s: %s", arguments[0], bytes.TrimSpace(exit.Stderr))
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
