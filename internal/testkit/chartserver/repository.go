package chartserver

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

// Repository is a Helm repository with an index.yaml.
type Repository struct {
	*server
	entries map[string][]indexEntry
}

type indexEntry struct {
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
	Digest  string   `json:"digest"`
}

// NewRepository starts one that holds no chart.
func NewRepository(t *testing.T) *Repository {
	return &Repository{server: newServer(t, httptest.NewServer), entries: map[string][]indexEntry{}}
}

// URL is what a HelmRepository would name.
func (r *Repository) URL() string { return "http://" + r.Host() + "/charts" }

// Add serves an archive and lists it by a relative URL. It returns the full URL.
func (r *Repository) Add(name, version string, archive []byte) string {
	file := fmt.Sprintf("%s.tgz", strings.TrimPrefix(Digest(archive), "sha256:"))
	r.put("/charts/"+file, "application/gzip", archive)
	r.List(name, version, file, archive)
	return r.URL() + "/" + file
}

// List puts an archive in the index, and leaves serving it to others.
func (r *Repository) List(name, version, url string, archive []byte) {
	entry := indexEntry{Version: version, URLs: []string{url}, Digest: strings.TrimPrefix(Digest(archive), "sha256:")}
	r.entries[name] = append(r.entries[name], entry)
	r.writeIndex()
}

// Withdraw takes a version out of the index.
func (r *Repository) Withdraw(name, version string) {
	r.entries[name] = slices.DeleteFunc(r.entries[name], func(entry indexEntry) bool { return entry.Version == version })
	r.writeIndex()
}

func (r *Repository) writeIndex() {
	r.put("/charts/index.yaml", "application/yaml", r.toJSON(map[string]any{"apiVersion": "v1", "entries": r.entries}))
}
