package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/helmpath"
	repo "helm.sh/helm/v4/pkg/repo/v1"
	"oras.land/oras-go/v2/registry/remote/retry"
)

func newHTTPClient(transport http.RoundTripper) *http.Client {
	retrying := &retry.Transport{Base: transport, Policy: func() retry.Policy { return retryPolicy }}
	return &http.Client{Transport: retrying, Timeout: requestTimeout, CheckRedirect: checkRedirect}
}

// retryPolicy is for a server that is busy or limits its rate.
var retryPolicy = &retry.GenericPolicy{
	Retryable: func(response *http.Response, err error) (bool, error) {
		busy := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
		return err == nil && slices.Contains(busy, response.StatusCode), nil
	},
	Backoff: func(attempt int, response *http.Response) time.Duration {
		if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
			return time.Duration(seconds) * time.Second
		}
		return time.Second << attempt
	},
	MaxWait:  30 * time.Second,
	MaxRetry: 3,
}

// checkRedirect keeps credentials to the origin that they were sent to. Go's own rule goes by the host's name alone.
func checkRedirect(request *http.Request, via []*http.Request) error {
	const maxRedirects = 10
	if len(via) >= maxRedirects {
		return fmt.Errorf("stopped after %d redirects", maxRedirects)
	}
	if !isSameOrigin(request.URL, via[0].URL) {
		request.Header.Del("Authorization")
		// It may hold a token, too.
		request.Header.Del("Referer")
	}
	return nil
}

func isSameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host)
}

// transportFor has the certificates that "helm repo add" noted for a repository.
func transportFor(entry repo.Entry) (*http.Transport, error) {
	config := &tls.Config{InsecureSkipVerify: entry.InsecureSkipTLSVerify} //nolint:gosec // The user has asked for that.
	if entry.CertFile != "" && entry.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(entry.CertFile, entry.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the repository's client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if entry.CAFile != "" {
		authorities, err := os.ReadFile(entry.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no certificate", entry.CAFile)
		}
	}
	// An archive must arrive as it is, even from a server that calls it gzip-encoded.
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableCompression: true}, nil
}

// httpClient reads from a web server with Helm's logins.
// Helm's own getter follows a redirect with the password, even to plain HTTP.
type httpClient struct {
	http  *http.Client
	home  *url.URL
	entry repo.Entry
}

func newClient(address *url.URL) (*httpClient, error) {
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
	return &httpClient{http: newHTTPClient(transport), home: address, entry: entry}, nil
}

// get sends credentials to the repository's own host alone, unless its entry says to pass them on.
func (c *httpClient) get(ctx context.Context, location string, maxBytes int64) ([]byte, error) {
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
