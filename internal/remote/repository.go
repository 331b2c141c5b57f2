package remote

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	repo "helm.sh/helm/v4/pkg/repo/v1"
	"sigs.k8s.io/yaml"
)

// indexEntry is one version of a chart in index.yaml. The other fields are left out, so that a mistake in them does no harm.
type indexEntry struct {
	Version string    `json:"version"`
	URLs    []string  `json:"urls"`
	Digest  string    `json:"digest"`
	Created time.Time `json:"created"`
}

// index is a repository's index.yaml.
type index struct {
	APIVersion string                  `json:"apiVersion"`
	Entries    map[string][]indexEntry `json:"entries"`
}

// loadedIndex keeps a failure too, so that a repository which is down is not asked for each of its charts.
type loadedIndex struct {
	index index
	err   error
}

func (f *Fetcher) indexAt(ctx context.Context, client *httpClient, location string) (index, error) {
	if loaded, isKnown := f.indexes[location]; isKnown {
		return loaded.index, loaded.err
	}
	var loaded loadedIndex
	text, err := client.get(ctx, location, maxIndexBytes)
	if err != nil {
		loaded.err = err
	} else if err := yaml.Unmarshal(text, &loaded.index); err != nil {
		loaded.err = fmt.Errorf("index.yaml is not the index of a Helm repository: %w", err)
	}
	if f.indexes == nil {
		f.indexes = map[string]loadedIndex{}
	}
	f.indexes[location] = loaded
	return loaded.index, loaded.err
}

// fromRepository downloads a chart that a repository's index.yaml lists.
func (f *Fetcher) fromRepository(ctx context.Context, c Chart, address *url.URL) (download, error) {
	client, err := newClient(address)
	if err != nil {
		return download{}, err
	}
	base := *address
	base.User = nil
	listing, err := f.indexAt(ctx, client, base.JoinPath("index.yaml").String())
	if err != nil {
		return download{}, err
	}
	entry, err := c.pickEntry(listing)
	if err != nil {
		return download{}, err
	}
	if len(entry.URLs) == 0 {
		return download{}, fmt.Errorf("index.yaml has no URL for version %q", entry.Version)
	}
	location, err := repo.ResolveReferenceURL(base.String(), entry.URLs[0])
	if err != nil {
		return download{}, fmt.Errorf("index.yaml has a malformed URL for version %q", entry.Version)
	}
	body, err := client.get(ctx, location, maxDownloadBytes)
	if err != nil {
		return download{}, err
	}
	promised := strings.TrimPrefix(entry.Digest, "sha256:")
	actual := fmt.Sprintf("%x", sha256.Sum256(body))
	if promised != "" && !strings.EqualFold(promised, actual) {
		return download{}, fmt.Errorf("the archive's digest is %s, but index.yaml gives %q", actual, promised)
	}
	return download{version: entry.Version, data: body, lacksAPIVersion: listing.APIVersion == ""}, nil
}

func (c Chart) pickEntry(listing index) (indexEntry, error) {
	entries := slices.DeleteFunc(slices.Clone(listing.Entries[c.Name]), func(entry indexEntry) bool { return entry.Version == "" })
	if len(entries) == 0 {
		return indexEntry{}, errors.New("index.yaml has no chart of that name")
	}
	// Of versions that differ only in their build, Flux takes the one that was made last.
	slices.SortStableFunc(entries, func(a, b indexEntry) int { return b.Created.Compare(a.Created) })
	var versions []string
	for _, entry := range entries {
		versions = append(versions, entry.Version)
	}
	version, err := c.pick(versions)
	if err != nil {
		return indexEntry{}, err
	}
	return entries[slices.Index(versions, version)], nil
}
