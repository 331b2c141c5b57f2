package revision

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// checkOut unpacks some files, none of them a link, as a checkout of the revision would have them: through the filters
// and with the line ends that its attributes and the user's settings ask for.
func (t *Tree) checkOut(names []string) error {
	byRepository := map[string][]string{}
	for _, name := range names {
		repository := t.blobs[name].repository
		byRepository[repository] = append(byRepository[repository], name)
		t.unpacked[name] = true
	}
	for repository, names := range byRepository {
		if err := t.checkOutFrom(repository, names); err != nil {
			return t.explainMissing(err)
		}
	}
	for _, name := range names {
		if err := t.replacePointer(name); err != nil {
			return err
		}
	}
	return nil
}

// checkOutFrom works with an index of its own, so that the user's stays as it is.
func (t *Tree) checkOutFrom(repository string, names []string) error {
	prefix, err := t.relative(repository)
	if err != nil {
		return err
	}
	index := filepath.Join(t.folder, ".git", fmt.Sprintf("index-%x", prefix))
	git := func(stdin string, arguments ...string) error {
		settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"}
		_, err := t.gitWith([]string{"GIT_INDEX_FILE=" + index}, repository, stdin, append(settings, arguments...)...)
		return err
	}
	if !exists(index) {
		if err := git("", "read-tree", t.commits[repository]); err != nil {
			return err
		}
	}
	var request strings.Builder
	for _, name := range names {
		request.WriteString(strings.TrimPrefix(name, prefix+"/") + "\x00")
	}
	return git(request.String(), "checkout-index", "--force", "-z", "--stdin", "--prefix="+filepath.ToSlash(t.copyOf(prefix))+"/")
}

func (t *Tree) explainMissing(err error) error {
	if setting, _ := t.git("config", "--get-regexp", `^remote\..*\.promisor$`); setting != "" {
		return fmt.Errorf("this partial clone lacks files of %s, and crdgate uses no network; "+
			"clone without a filter, or download them with: git diff %s >/dev/null", t.revision, t.commit)
	}
	return fmt.Errorf("cannot read %s: %w", t.revision, err)
}

func (t *Tree) replacePointer(name string) error {
	const longestPointer = 1024
	copied := t.copyOf(name)
	if info, err := os.Stat(copied); err != nil || info.Size() > longestPointer {
		return err
	}
	data, err := os.ReadFile(copied)
	if err != nil || !lfsPointer.Match(data) {
		return err
	}
	if data, err = t.withoutPointer(name, data); err != nil {
		return err
	}
	return os.WriteFile(copied, data, 0o600)
}
