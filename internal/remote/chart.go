// Package remote downloads the charts that Flux's sources name, and finds them again with no network.
package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
)

// Chart is a chart of a HelmRepository, or the artifact of an OCIRepository if Name is "".
type Chart struct {
	// URL is that of a HelmRepository, with the scheme http, https or oci, or that of an OCIRepository.
	URL string
	// Name and Version pick a HelmRepository's chart. Version may be a range, or "" for the newest.
	Name, Version string
	// These are an OCIRepository's ref. Digest comes before SemVer, and that before Tag.
	Tag, SemVer, SemVerFilter, Digest string
	// Insecure lets a registry speak plain HTTP.
	Insecure bool
}

const (
	ociScheme = "oci"
	latestTag = "latest"
)

// String names the chart in a message, without the URL's user, password and query.
func (c Chart) String() string {
	address := publicURL(c.URL)
	switch {
	case c.Name != "":
		return fmt.Sprintf("%s %s from %s", c.Name, cmp.Or(c.Version, "*"), address)
	case c.Digest != "":
		return address + "@" + c.Digest
	case c.SemVer != "":
		return address + " " + c.SemVer
	}
	return address + ":" + cmp.Or(c.Tag, latestTag)
}

// name is what "helm package" would put before the version in the archive's name.
func (c Chart) name() string {
	return path.Base(cmp.Or(c.Name, publicURL(c.URL)))
}

func (c Chart) address() (*url.URL, error) {
	address, err := url.Parse(c.URL)
	switch {
	case err != nil || address.Host == "":
		// The parser's error would quote the URL, with any password in it.
		return nil, errors.New("the URL is malformed")
	case address.Scheme == ociScheme:
		return address, nil
	case c.Name == "":
		return nil, errors.New("the URL of an OCIRepository must start with oci://")
	case address.Scheme != "http" && address.Scheme != "https":
		return nil, errors.New("the URL of a HelmRepository must start with http://, https:// or oci://")
	}
	return address, nil
}

// publicURL drops the parts of a URL that may hold a secret, and a final slash.
func publicURL(written string) string {
	if address, err := url.Parse(written); err == nil && address.Host != "" {
		public := url.URL{Scheme: address.Scheme, Host: address.Host, Path: strings.TrimRight(address.Path, "/")}
		return public.String()
	}
	afterUser := written[strings.LastIndex(written, "@")+1:]
	beforeQuery, _, _ := strings.Cut(afterUser, "?")
	return beforeQuery
}
