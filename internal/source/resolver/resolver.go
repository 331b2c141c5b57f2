// Package resolver leads from a URL and a ref to files, with no network: to a folder that the user has named for it,
// or to what has been fetched.
package resolver

import (
	"os"
	"strings"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
)

// Resolver is safe for concurrent use if Wanted is.
type Resolver struct {
	Store remote.Store
	// Repos are the folders that stand for repositories, by their URLs.
	Repos map[string]source.Place
	// Wanted, if set, is told of each item that is looked for in the store.
	Wanted func(remote.Store, remote.Item)
}

// Address returns a URL without what differs between the ways of reaching one repository: scheme, user, port of SSH,
// case and suffix.
func Address(url string) string {
	scheme, address, hasScheme := strings.Cut(strings.ToLower(url), "://")
	if !hasScheme {
		// As in git@example.com:team/fleet.
		address = strings.Replace(scheme[strings.LastIndex(scheme, "@")+1:], ":", "/", 1)
	}
	host, path, _ := strings.Cut(address, "/")
	host = host[strings.LastIndex(host, "@")+1:]
	if scheme == "ssh" {
		host, _, _ = strings.Cut(host, ":")
	}
	path, _, _ = strings.Cut(path, "?")
	return strings.TrimSuffix(strings.TrimRight(host+"/"+path, "/"), ".git")
}

// StandIn returns the folder that the user has named for a repository.
func (r Resolver) StandIn(url string) (folder source.Place, found bool) {
	for given, folder := range r.Repos {
		if Address(given) == Address(url) {
			return folder, true
		}
	}
	return folder, false
}

// Find returns where an item is stored.
func (r Resolver) Find(item remote.Item) (path string, found bool) {
	if r.Wanted != nil {
		r.Wanted(r.Store, item)
	}
	if r.Store.Dir == "" {
		return "", false
	}
	return r.Store.Find(item)
}

// Repository returns the folder of a git repository. Findings name a fetched one by its address and ref.
func (r Resolver) Repository(repository remote.Repository) (source.Place, bool) {
	if folder, found := r.StandIn(repository.URL); found {
		return folder, true
	}
	path, found := r.Find(repository)
	return source.Place{Path: path, Name: Address(repository.URL), Revision: repository.Revision()}, found
}

// Artifact returns the folder of an OCI artifact.
func (r Resolver) Artifact(artifact remote.Artifact) (source.Place, bool) {
	if folder, found := r.StandIn(artifact.URL); found {
		return folder, true
	}
	path, found := r.Find(artifact)
	return source.Place{Path: path, Name: Address(artifact.URL), Revision: fetchedCopy}, found
}

// fetchedCopy stands for the revision of what has none.
const fetchedCopy = "the fetched copy"

// Read returns what a web server has given for a URL.
func (r Resolver) Read(url string) (data []byte, found bool) {
	path, found := r.Find(remote.File{URL: url})
	if !found {
		return nil, false
	}
	data, err := os.ReadFile(path)
	return data, err == nil // One that cannot be read has to be fetched again.
}
