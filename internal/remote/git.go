package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cozystack/crdgate/internal/source"
)

// Repository is a git repository at a ref. It is stored as a folder, without its history.
type Repository struct {
	URL string
	// Ref is a commit or the name of a ref, or "" for the default branch. SemVer, a range of tags, comes before it.
	Ref, SemVer string
	Submodules  bool
}

func (r Repository) String() string {
	return publicURL(r.URL) + " at " + r.Revision()
}

// Revision is the ref as people call it.
func (r Repository) Revision() string {
	return cmp.Or(r.SemVer, strings.TrimPrefix(strings.TrimPrefix(r.Ref, tagPrefix), "refs/heads/"), "HEAD")
}

const tagPrefix = "refs/tags/"

var commitForm = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)

// IsPinned reports whether it names a tag or a commit, and no branch.
func (r Repository) IsPinned() bool {
	return r.SemVer != "" || strings.HasPrefix(r.Ref, tagPrefix) || commitForm.MatchString(r.Ref)
}

// RefAmong returns the ref that it stands for in a repository with some tags.
func (r Repository) RefAmong(tags []string) (string, error) {
	if r.SemVer == "" {
		return cmp.Or(r.Ref, "HEAD"), nil
	}
	tag, err := Chart{SemVer: r.SemVer}.pick(tags)
	return tagPrefix + tag, err
}

func (r Repository) find(s Store) (folder string, found bool) {
	address := publicURL(r.URL)
	folder = s.folderOf(path.Base(address), fmt.Sprintf("git %q %q %q %t", address, r.Ref, r.SemVer, r.Submodules))
	return folder, exists(folder)
}

func (r Repository) isFixed(Store) bool {
	return r.SemVer == "" && commitForm.MatchString(r.Ref)
}

func (r Repository) fetch(ctx context.Context, f *Fetcher) error {
	target, _ := r.find(f.Store)
	return f.Store.putFolder(target, func(folder string) error {
		if err := r.checkOut(ctx, folder); err != nil {
			return err
		}
		// It holds the URL, with any password.
		return os.RemoveAll(filepath.Join(folder, ".git"))
	})
}

func (r Repository) checkOut(ctx context.Context, folder string) error {
	for _, step := range [][]string{{"init", "--quiet"}, {"remote", "add", "--", "origin", r.URL}} {
		if _, err := git(ctx, folder, step...); err != nil {
			return err
		}
	}
	var tags []string
	if r.SemVer != "" {
		listing, err := git(ctx, folder, "ls-remote", "--tags", "--refs", "origin")
		if err != nil {
			return err
		}
		for _, word := range strings.Fields(listing) {
			if tag, isTag := strings.CutPrefix(word, tagPrefix); isTag {
				tags = append(tags, tag)
			}
		}
	}
	ref, err := r.RefAmong(tags)
	if err != nil {
		return err
	}
	steps := [][]string{{"fetch", "--quiet", "--depth=1", "--no-tags", "--", "origin", ref}, {"checkout", "--quiet", "FETCH_HEAD"}}
	if r.Submodules {
		steps = append(steps, []string{"submodule", "update", "--quiet", "--init", "--recursive", "--depth=1"})
	}
	for _, step := range steps {
		if _, err := git(ctx, folder, step...); err != nil {
			return err
		}
	}
	return nil
}

var busyAnswer = regexp.MustCompile(`(?:returned error:|HTTP) (?:429|50[234])\b`)

// git tries again if the server is busy, of which git tells only in words.
func git(ctx context.Context, folder string, arguments ...string) (output string, err error) {
	for attempt := 0; ; attempt++ {
		output, err = runGit(ctx, folder, arguments)
		if err == nil || attempt == retryPolicy.MaxRetry || !busyAnswer.MatchString(err.Error()) {
			return output, err
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(time.Second << attempt):
		}
	}
}

// runGit has the user's logins. The URL comes from the tree, so it may name no local folder and no helper program.
func runGit(ctx context.Context, folder string, arguments []string) (string, error) {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.autocrlf=false"}
	command := exec.CommandContext(ctx, "git", append(settings, arguments...)...)
	command.Dir = folder
	command.Env = slices.DeleteFunc(os.Environ(), source.LocatesRepository)
	command.Env = append(command.Env, "GIT_ALLOW_PROTOCOL=https:http:ssh", "GIT_TERMINAL_PROMPT=0", "GIT_LFS_SKIP_SMUDGE=1")
	command.WaitDelay = time.Second
	output, err := command.Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("git %s: %s", arguments[0], bytes.Join(bytes.Fields(exit.Stderr), []byte(" ")))
	}
	return string(output), err
}
