package remote

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/getter"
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
func fromRepository(c Chart, address *url.URL) (download, error) {
	client, err := repositoryClient(address)
	if err != nil {
		return download{}, err
	}
	base := *address
	base.User = nil
	index, err := client.Get(base.JoinPath("index.yaml").String(), getter.WithMaxResponseBodySize(maxIndexBytes))
	if err != nil {
		return download{}, err
	}
	entry, err := c.pickEntry(index.Bytes())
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
	body, err := client.Get(location, getter.WithMaxResponseBodySize(maxChartBytes))
	if err != nil {
		return download{}, err
	}
	promised := strings.TrimPrefix(entry.Digest, "sha256:")
	actual := fmt.Sprintf("%x", sha256.Sum256(body.Bytes()))
	if promised != "" && !strings.EqualFold(promised, actual) {
		return download{}, fmt.Errorf("the archive's digest is %s, but index.yaml gives %q", actual, promised)
	}
	return download{version: entry.Version, data: body.Bytes()}, nil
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

// repositoryClient sends credentials to the repository's own host alone, unless its entry says to pass them on.
func repositoryClient(address *url.URL) (getter.Getter, error) {
	entry, err := addedRepository(address)
	if err != nil {
		return nil, err
	}
	if password, given := address.User.Password(); given {
		entry.Username = address.User.Username()
		entry.Password = password
	}
	return getter.NewHTTPGetter(
		getter.WithURL(publicURL(address.String())),
		getter.WithTimeout(requestTimeout),
		getter.WithBasicAuth(entry.Username, entry.Password),
		getter.WithPassCredentialsAll(entry.PassCredentialsAll),
		getter.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile),
		getter.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSVerify),
	)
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
