package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/registry"
	"oras.land/oras-go/v2/content"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// fromRegistry tries HTTPS first, also where plain HTTP is allowed.
func fromRegistry(ctx context.Context, c Chart, address *url.URL) (download, error) {
	repository, err := oras.NewRepository(strings.TrimRight(address.Host+strings.TrimRight(address.Path, "/")+"/"+c.Name, "/"))
	if err != nil {
		return download{}, err
	}
	if repository.Reference.Reference != "" {
		return download{}, errors.New("the URL must have no tag or digest")
	}
	authorizer, err := registryAuthorizer()
	if err != nil {
		return download{}, err
	}
	repository.Client = &authorizer
	got, err := pull(ctx, c, repository)
	if !c.mayRetryPlain(address.Hostname(), err) {
		return got, err
	}
	repository.PlainHTTP = true
	return pull(ctx, c, repository)
}

// mayRetryPlain reports whether a registry that failed over HTTPS may be asked over HTTP.
func (c Chart) mayRetryPlain(host string, err error) bool {
	speaksPlain := errors.Is(err, http.ErrSchemeMismatch)
	if c.Insecure {
		_, unreachable := errors.AsType[*net.OpError](err)
		return speaksPlain || unreachable
	}
	return speaksPlain && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

// registryAuthorizer has the logins of Helm and then those of Docker, as Helm's own has.
func registryAuthorizer() (auth.Client, error) {
	path := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath(registry.CredentialsFileBasename))
	options := credentials.StoreOptions{DetectDefaultNativeStore: true}
	helmLogins, err := credentials.NewStore(path, options)
	if err != nil {
		return auth.Client{}, fmt.Errorf("cannot read %s as Helm's registry logins", path)
	}
	logins := credentials.Store(helmLogins)
	if dockerLogins, err := credentials.NewStoreFromDocker(options); err == nil {
		logins = credentials.NewStoreWithFallbacks(helmLogins, dockerLogins)
	}
	lookUp := func(ctx context.Context, host string) (auth.Credential, error) {
		credential, err := credentials.Credential(logins)(ctx, host)
		if err != nil {
			// The store's error quotes a malformed login.
			return credential, fmt.Errorf("cannot read the stored login; run: helm registry login %s", host)
		}
		return credential, nil
	}
	client := newHTTPClient(http.DefaultTransport)
	return auth.Client{Client: client, Credential: lookUp, Cache: auth.NewCache()}, nil
}

// pull verifies the manifest and the layer against their digests.
func pull(ctx context.Context, c Chart, repository *oras.Repository) (download, error) {
	version, err := c.resolveTag(ctx, repository)
	if err != nil {
		return download{}, err
	}
	reference := repository.Reference
	reference.Reference = strings.ReplaceAll(version, "+", "_")
	if c.Digest != "" {
		err = reference.ValidateReferenceAsDigest()
	} else {
		err = reference.ValidateReferenceAsTag()
	}
	if err != nil {
		return download{}, err
	}
	layers, err := layersOf(ctx, repository, reference.Reference)
	if err != nil {
		return download{}, err
	}
	layer, err := c.pickLayer(layers)
	if err != nil {
		return download{}, err
	}
	if layer.Size > maxDownloadBytes {
		return download{}, fmt.Errorf("the artifact is larger than the limit of %d MiB", maxDownloadBytes>>20)
	}
	data, err := content.FetchAll(ctx, repository.Blobs(), layer)
	return download{version: version, data: data, layer: layer.MediaType}, err
}

func layersOf(ctx context.Context, repository *oras.Repository, reference string) ([]ocispec.Descriptor, error) {
	descriptor, body, err := repository.FetchReference(ctx, reference)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }() // It is only read.
	if descriptor.Size > maxDownloadBytes {
		return nil, fmt.Errorf("the manifest is larger than the limit of %d MiB", maxDownloadBytes>>20)
	}
	text, err := content.ReadAll(body, descriptor)
	if err != nil {
		return nil, err
	}
	var manifest ocispec.Manifest
	err = json.Unmarshal(text, &manifest)
	return manifest.Layers, err
}

// pickLayer does as selectLayer in source-controller v1.9 for an OCIRepository, and as Helm for a HelmRepository.
func (c Chart) pickLayer(layers []ocispec.Descriptor) (ocispec.Descriptor, error) {
	wanted := []string{c.Layer}
	if c.Name != "" {
		wanted = []string{registry.ChartLayerMediaType, registry.LegacyChartLayerMediaType}
	}
	var offered []string
	for _, layer := range layers {
		if wanted[0] == "" || slices.Contains(wanted, layer.MediaType) {
			return layer, nil
		}
		offered = append(offered, layer.MediaType)
	}
	if len(layers) == 0 {
		return ocispec.Descriptor{}, errors.New("the artifact has no layers")
	}
	return ocispec.Descriptor{}, fmt.Errorf("the artifact has no layer of type %s, only %q", wanted[0], offered)
}

// resolveTag lists the tags itself, because Helm's client leaves out those that start with a v.
func (c Chart) resolveTag(ctx context.Context, repository *oras.Repository) (string, error) {
	if pinned := c.pinned(); pinned != "" {
		return pinned, nil
	}
	if _, isVersion := parseVersion(c.Version); isVersion {
		return c.Version, nil
	}
	var tags []string
	err := repository.Tags(ctx, "", func(page []string) error {
		tags = append(tags, page...)
		if len(tags) > maxTags {
			return fmt.Errorf("the registry lists more than %d tags", maxTags)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if c.Name != "" {
		// For a HelmRepository, Flux asks Helm's client.
		tags = slices.DeleteFunc(tags, func(tag string) bool { return strings.HasPrefix(tag, "v") })
	}
	return c.pick(tags)
}
