package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/helmpath"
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

// fromRepository downloads a chart that a repository's index.yaml lists.
func fromRepository(ctx context.Context, c Chart, address *url.URL) (download, error) {
	client, err := newRepositoryClient(address)
	if err != nil {
		return download{}, err
	}
	base := *address
	base.User = nil
	index, err := client.get(ctx, base.JoinPath("index.yaml").String(), maxIndexBytes)
	if err != nil {
		return download{}, err
	}
	entry, err := c.pickEntry(index)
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
	body, err := client.get(ctx, location, maxChartBytes)
	if err != nil {
		return download{}, err
	}
	promised := strings.TrimPrefix(entry.Digest, "sha256:")
	actual := fmt.Sprintf("%x", sha256.Sum256(body))
	if promised != "" && !strings.EqualFold(promised, actual) {
		return download{}, fmt.Errorf("the archive's digest is %s, but index.yaml gives %q", actual, promised)
	}
	return download{version: entry.Version, data: body}, nil
}

func (c Chart) pickEntry(text []byte) (indexEntry, error) {
	var index struct {
		Entries map[string][]indexEntry `json:"entries"`
	}
	if err := yaml.Unmarshal(text, &index); err != nil {
		return indexEntry{}, fmt.Errorf("index.yaml is not the index of a Helm repository: %w", err)
	}
	entries := slices.DeleteFunc(index.Entries[c.Name], func(entry indexEntry) bool { return entry.Version == "" })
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

// repositoryClient reads from a Helm repository. Helm's own getter follows a redirect with the password, even to plain HTTP.
type repositoryClient struct {
	http  *http.Client
	home  *url.URL
	entry repo.Entry
}

func newRepositoryClient(address *url.URL) (*repositoryClient, error) {
	entry, err := addedRepository(address)
	if err != nil {
		return nil, err
	}
	if password, given := address.User.Password(); given {
		entry.Username = address.User.Username()
		entry.Password = password
	}
	transport, err := transportFor(entry)
	if err != nil {
		return nil, err
	}
	return &repositoryClient{http: newHTTPClient(transport), home: address, entry: entry}, nil
}

// get sends credentials to the repository's own host alone, unless its entry says to pass them on.
func (c *repositoryClient) get(ctx context.Context, location string, maxBytes int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	hasLogin := c.entry.Username != "" && c.entry.Password != ""
	if hasLogin && (isSameOrigin(request.URL, c.home) || c.entry.PassCredentialsAll) {
		request.SetBasicAuth(c.entry.Username, c.entry.Password)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // It is only read.
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("failed to fetch %s: %s", publicURL(location), response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if int64(len(data)) > maxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", publicURL(location), maxBytes>>20)
	}
	return data, err
}

// addedRepository returns what "helm repo add" noted for a URL, or an empty entry.
func addedRepository(address *url.URL) (repo.Entry, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	file, err := repo.LoadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return repo.Entry{}, nil
	}
	if err != nil {
		// The parser's error might quote a password.
		return repo.Entry{}, fmt.Errorf("cannot read %s as Helm's list of repositories", path)
	}
	for _, entry := range file.Repositories {
		if entry != nil && publicURL(entry.URL) == publicURL(address.String()) {
			return *entry, nil
		}
	}
	return repo.Entry{}, nil
}
