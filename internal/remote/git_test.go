package remote_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/testkit"
	"github.com/cozystack/crdgate/internal/testkit/chartserver"
)

func TestGitRefs(t *testing.T) {
	server := chartserver.NewGit(t)
	first := server.Commit(testkit.Files{"a.txt": "first"}, "v1.0.0")
	server.Commit(testkit.Files{"a.txt": "second"}, "v1.1.0")
	server.Commit(testkit.Files{"a.txt": "third"})
	store := remote.Store{Dir: t.TempDir()}
	read := func(repository remote.Repository) string {
		repository.URL = server.URL()
		folder := fetch(t, store, repository)
		assert.NoDirExists(t, filepath.Join(folder, ".git"))
		return testkit.Read(t, filepath.Join(folder, "a.txt"))
	}
	for repository, want := range map[remote.Repository]string{
		{}: "third", {Ref: "refs/heads/main"}: "third", {Ref: "v1.0.0"}: "first", {Ref: first}: "first", {SemVer: "1.x"}: "second",
	} {
		assert.Equal(t, want, read(repository), repository)
	}
	server.Commit(testkit.Files{"a.txt": "fourth"})
	assert.Equal(t, "fourth", read(remote.Repository{Ref: "refs/heads/main"}))
}

func TestGitFailures(t *testing.T) {
	server := chartserver.NewGit(t)
	server.Commit(testkit.Files{"a.txt": ""})
	local := testkit.Files{"a.txt": ""}.Write(t)
	testkit.Commit(t, local)
	for want, repository := range map[string]remote.Repository{
		"couldn't find remote ref": {URL: strings.Replace(server.URL(), "//", "//me:s3cret@", 1), Ref: "gone"},
		"no version matches":       {URL: server.URL(), SemVer: "1.x"},
		"'file' not allowed":       {URL: local},
		"'ext' not allowed":        {URL: "ext::true"},
	} {
		assert.ErrorContains(t, failure(t, repository), want)
	}
}
