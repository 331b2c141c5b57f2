// Package chartserver serves charts on loopback for tests, as a Helm repository and as an OCI registry.
package chartserver

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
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
}

type body struct {
	mediaType string
	data      []byte
	// digest is what the server claims, which stays as it is when the data is replaced.
	digest string
}

func newServer(t *testing.T) *server {
	s := &server{t: t, bodies: map[string]body{}}
	s.listener = httptest.NewServer(http.HandlerFunc(s.serve))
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
	switch {
	case s.user != "" && (user != s.user || password != s.password):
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
