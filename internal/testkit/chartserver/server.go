// Package chartserver serves charts on loopback for tests, as a Helm repository and as an OCI registry.
package chartserver

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// server answers each path with a fixed body.
type server struct {
	t        *testing.T
	listener *httptest.Server

	mutex          sync.Mutex
	bodies         map[string]body
	user, password string
	logins         int
	// token, if set, is what a login has to be exchanged for.
	token    string
	requests map[string]int
	// statuses are the answers to the next requests.
	statuses []int
}

type body struct {
	mediaType string
	data      []byte
	// digest is what the server claims, which stays as it is when the data is replaced.
	digest string
}

func newServer(t *testing.T, start func(http.Handler) *httptest.Server) *server {
	s := &server{t: t, bodies: map[string]body{}, requests: map[string]int{}}
	s.listener = start(http.HandlerFunc(s.serve))
	t.Cleanup(s.Stop)
	return s
}

func (s *server) serve(response http.ResponseWriter, request *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	user, password, hasLogin := request.BasicAuth()
	if hasLogin {
		s.logins++
	}
	answer, found := s.bodies[request.URL.Path]
	s.requests[request.URL.Path]++
	const tokenPath = "/token"
	needsToken := s.token != "" && request.URL.Path != tokenPath
	switch {
	case len(s.statuses) > 0:
		response.Header().Set("Retry-After", "0")
		response.WriteHeader(s.statuses[0])
		s.statuses = s.statuses[1:]
	case needsToken && request.Header.Get("Authorization") != "Bearer "+s.token:
		response.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm=%q,service="charts"`, s.listener.URL+tokenPath))
		response.WriteHeader(http.StatusUnauthorized)
	case !needsToken && s.user != "" && (user != s.user || password != s.password):
		response.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
		response.WriteHeader(http.StatusUnauthorized)
	case !found:
		response.WriteHeader(http.StatusNotFound)
	default:
		response.Header().Set("Content-Type", answer.mediaType)
		response.Header().Set("Content-Length", fmt.Sprint(len(answer.data)))
		response.Header().Set("Docker-Content-Digest", answer.digest)
		_, _ = response.Write(answer.data) // A client may hang up.
	}
}

func (s *server) put(path, mediaType string, data []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.bodies[path] = body{mediaType: mediaType, data: data, digest: Digest(data)}
}

func (s *server) toJSON(value any) []byte {
	data, err := json.Marshal(value)
	require.NoError(s.t, err)
	return data
}

// Host returns the server's address and port.
func (s *server) Host() string { return s.listener.Listener.Addr().String() }

// Stop closes the server before the test ends.
func (s *server) Stop() { s.listener.Close() }

// RequireLogin makes the server ask for basic authentication.
func (s *server) RequireLogin(user, password string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.user = user
	s.password = password
}

// RequireToken makes the server give a token for a login, and ask for that.
func (s *server) RequireToken(user, password string) {
	s.RequireLogin(user, password)
	s.put("/token", "application/json", []byte(`{"token": "granted"}`))
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.token = "granted"
}

// AnswerFirst gives the next requests some statuses.
func (s *server) AnswerFirst(statuses ...int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.statuses = statuses
}

// Requests counts those for a path.
func (s *server) Requests(path string) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.requests[path]
}

// AddFile serves a text, and returns its URL.
func (s *server) AddFile(path, text string) string {
	s.put(path, "text/plain", []byte(text))
	return s.listener.URL + path
}

// Authority returns a file with the certificate of a server that speaks TLS. It is the same for all of them.
func (s *server) Authority() string {
	path := filepath.Join(s.t.TempDir(), "authority.pem")
	block := &pem.Block{Type: "CERTIFICATE", Bytes: s.listener.Certificate().Raw}
	require.NoError(s.t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	return path
}

// Logins counts the requests that came with credentials.
func (s *server) Logins() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.logins
}

// Tamper serves other data in place of that which has a digest, and goes on claiming the digest.
func (s *server) Tamper(digest string, change func(data []byte) []byte) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for path, answer := range s.bodies {
		if answer.digest == digest {
			answer.data = change(slices.Clone(answer.data))
			s.bodies[path] = answer
		}
	}
}

// Digest returns "sha256:" and the hash of some data.
func Digest(data []byte) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}

// Chart packs a chart with one template.
func Chart(t *testing.T, name, version, template string) []byte {
	return Archive(t, map[string]string{
		name + "/Chart.yaml":       fmt.Sprintf("{apiVersion: v2, name: %q, version: %q}", name, version),
		name + "/templates/a.yaml": template,
	})
}

// Archive packs files as a .tgz.
func Archive(t *testing.T, files map[string]string) []byte {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := archive.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, compressor.Close())
	return packed.Bytes()
}

// NoLogins points Helm and Docker at an empty home for the rest of a test, so that no real credential is read. It returns
// the paths of Helm's list of repositories and of its registry logins, which do not exist yet.
func NoLogins(t *testing.T) (repositories, registries string) {
	home := t.TempDir()
	repositories = filepath.Join(home, "repositories.yaml")
	registries = filepath.Join(home, "registries.json")
	t.Setenv("HELM_REPOSITORY_CONFIG", repositories)
	t.Setenv("HELM_REGISTRY_CONFIG", registries)
	t.Setenv("DOCKER_CONFIG", home)
	// With no logins in their files, both would look for the system's keychain program.
	t.Setenv("PATH", home)
	return repositories, registries
}
