package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/registry"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// chartLayers are the media types that may hold a chart, the likeliest first. The last is that of "flux push artifact".
var chartLayers = []string{
	registry.ChartLayerMediaType,
	registry.LegacyChartLayerMediaType,
	"application/vnd.cncf.flux.content.v1.tar+gzip",
}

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
	got, err := pull(ctx, c, repository, authorizer)
	if !c.mayRetryPlain(address.Hostname(), err) {
		return got, err
	}
	repository.PlainHTTP = true
	return pull(ctx, c, repository, authorizer)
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

// registryAuthorizer has the logins of Helm and then those of Docker, as Helm's own has, which cannot be shared.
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
	client := newHTTPClient(registry.NewTransport(false))
	return auth.Client{Client: client, Credential: lookUp, Cache: auth.NewCache()}, nil
}

// pull leaves digests to the client, which verifies the manifest and each layer as it reads them.
func pull(ctx context.Context, c Chart, repository *oras.Repository, authorizer auth.Client) (download, error) {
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
	options := []registry.ClientOption{
		registry.ClientOptAuthorizer(authorizer),
		registry.ClientOptCredentialsFile(os.Getenv("HELM_REGISTRY_CONFIG")),
	}
	if repository.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return download{}, err
	}
	data, err := pullChartLayer(client.Generic(), reference.String())
	return download{version: version, data: data}, err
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

func pullChartLayer(client *registry.GenericClient, reference string) ([]byte, error) {
	var total atomic.Int64
	limitSize := func(_ context.Context, part ocispec.Descriptor) error {
		if slices.Contains(chartLayers, part.MediaType) && (part.Size > maxChartBytes || total.Add(part.Size) > maxChartBytes) {
			return fmt.Errorf("the artifact is larger than the limit of %d MiB", maxChartBytes>>20)
		}
		return nil
	}
	pulled, err := client.PullGeneric(reference, registry.GenericPullOptions{
		AllowedMediaTypes: append([]string{ocispec.MediaTypeImageManifest}, chartLayers...),
		PreCopy:           limitSize,
	})
	if err != nil {
		return nil, err
	}
	for _, mediaType := range chartLayers {
		for _, part := range pulled.Descriptors {
			if part.MediaType == mediaType {
				return client.GetDescriptorData(pulled.MemoryStore, part)
			}
		}
	}
	return nil, fmt.Errorf("%w: the artifact has no layer of type %s", ErrNotAChart, registry.ChartLayerMediaType)
}
