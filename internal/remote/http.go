package remote

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	repo "helm.sh/helm/v4/pkg/repo/v1"
)

func newHTTPClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: checkRedirect}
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
