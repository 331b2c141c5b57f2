package chartserver

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/testkit"
)

// Git serves one repository with git's own backend.
type Git struct {
	t        *testing.T
	listener *httptest.Server
	folder   string
}

// NewGit starts one that anyone may read over plain HTTP.
func NewGit(t *testing.T) *Git {
	return newGit(t, httptest.NewServer, "")
}

// NewTLSGit starts one that speaks TLS, and takes a token as the password.
func NewTLSGit(t *testing.T, token string) *Git {
	return newGit(t, httptest.NewTLSServer, token)
}

func newGit(t *testing.T, start func(http.Handler) *httptest.Server, token string) *Git {
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	root := t.TempDir()
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}}
	backend.Env = []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}
	listener := start(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); token != "" && password != token {
			response.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			response.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(response, request)
	}))
	t.Cleanup(listener.Close)
	return &Git{t: t, listener: listener, folder: filepath.Join(root, "team", "repo")}
}

// URL is what a GitRepository would name.
func (g *Git) URL() string { return g.listener.URL + "/team/repo" }

// Stop ends the server.
func (g *Git) Stop() { g.listener.Close() }

// Commit adds some files to the branch main, tags that, and returns the commit.
func (g *Git) Commit(files testkit.Files, tags ...string) string {
	files.WriteTo(g.t, g.folder)
	testkit.Commit(g.t, g.folder)
	for _, tag := range tags {
		testkit.Git(g.t, g.folder, "tag", tag)
	}
	return strings.TrimSpace(testkit.Git(g.t, g.folder, "rev-parse", "HEAD"))
}
