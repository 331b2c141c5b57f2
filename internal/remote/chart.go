package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
)

// Chart is a chart of a HelmRepository, or that of an OCIRepository if Name is "". It is stored as an archive.
type Chart struct {
	// URL is that of a HelmRepository, with the scheme http, https or oci, or that of an OCIRepository.
	URL string
	// Name and Version pick a HelmRepository's chart. Version may be a range, or "" for the newest.
	Name, Version string
	// These are an OCIRepository's ref. Digest comes before SemVer, and that before Tag.
	Tag, SemVer, SemVerFilter, Digest string
	// Layer is the media type that an OCIRepository selects, or "" for the first layer.
	Layer string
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

func (c Chart) fetch(ctx context.Context, f *Fetcher) error {
	address, err := c.address()
	if err != nil {
		return err
	}
	var got download
	if address.Scheme == ociScheme {
		got, err = fromRegistry(ctx, c, address)
	} else {
		got, err = f.fromRepository(ctx, c, address)
	}
	if err != nil {
		return err
	}
	if err := checkArchive(got); err != nil {
		return err
	}
	return f.Store.putChart(c, got)
}

// download is an archive whose digest has been verified, with the version, tag or digest that it goes by.
type download struct {
	version string
	data    []byte
	// layer is the media type of one from a registry.
	layer string
	// lacksAPIVersion is set if the index that lists it does.
	lacksAPIVersion bool
}

// ErrNotAChart means that a source holds something else, as an OCIRepository of plain manifests does.
var ErrNotAChart = errors.New("it is not a Helm chart")

func checkArchive(got download) error {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(got.data))
	if err == nil && !slices.ContainsFunc(files, func(file *archive.BufferedFile) bool { return file.Name == "Chart.yaml" }) {
		err = errors.New("the archive has no Chart.yaml")
	}
	switch {
	case err == nil:
		return nil
	case got.layer != "":
		return fmt.Errorf("%w: Flux takes the layer of type %s, unless layerSelector names another: %w", ErrNotAChart, got.layer, err)
	}
	return fmt.Errorf("%w: %w", ErrNotAChart, err)
}

// isFixed is false for a chart whose index was faulty, so that a later fetch sees it mended.
func (c Chart) isFixed(s Store) bool {
	_, isVersion := parseVersion(c.Version)
	return c.Digest != "" || isVersion && !s.IndexLacksAPIVersion(c)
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
