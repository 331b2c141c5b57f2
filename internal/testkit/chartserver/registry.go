package chartserver

import (
	"net/http/httptest"
	"testing"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/registry"
)

// Registry is as much of an OCI registry as a pull needs.
type Registry struct {
	*server
	tags map[string][]string
}

// NewRegistry starts one that holds nothing, over plain HTTP.
func NewRegistry(t *testing.T) *Registry {
	return &Registry{server: newServer(t, httptest.NewServer), tags: map[string][]string{}}
}

// NewTLSRegistry is NewRegistry over TLS.
func NewTLSRegistry(t *testing.T) *Registry {
	return &Registry{server: newServer(t, httptest.NewTLSServer), tags: map[string][]string{}}
}

// URL is what a HelmRepository would name. An OCIRepository adds a slash and the artifact's name.
func (r *Registry) URL() string { return "oci://" + r.Host() + "/charts" }

// Add serves a chart under a tag, and returns the digest of its manifest.
func (r *Registry) Add(name, tag string, archive []byte) string {
	return r.AddArtifact(name, tag, registry.ChartLayerMediaType, archive)
}

// AddArtifact is Add for a layer of any type.
func (r *Registry) AddArtifact(name, tag, mediaType string, layer []byte) string {
	return r.AddLayers(name, tag, Layer{mediaType, layer})
}

// Layer is a part of an artifact.
type Layer struct {
	MediaType string
	Data      []byte
}

// AddLayers is Add for several layers.
func (r *Registry) AddLayers(name, tag string, layers ...Layer) string {
	base := "/v2/charts/" + name
	blob := func(mediaType string, data []byte) ocispec.Descriptor {
		r.put(base+"/blobs/"+Digest(data), "application/octet-stream", data)
		return ocispec.Descriptor{MediaType: mediaType, Digest: digest.Digest(Digest(data)), Size: int64(len(data))}
	}
	var descriptors []ocispec.Descriptor
	for _, layer := range layers {
		descriptors = append(descriptors, blob(layer.MediaType, layer.Data))
	}
	manifest := r.toJSON(ocispec.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2},
		MediaType: ocispec.MediaTypeImageManifest,
		Config:    blob(registry.ConfigMediaType, []byte("{}")),
		Layers:    descriptors,
	})
	r.put(base+"/manifests/"+tag, ocispec.MediaTypeImageManifest, manifest)
	r.put(base+"/manifests/"+Digest(manifest), ocispec.MediaTypeImageManifest, manifest)
	r.tags[name] = append(r.tags[name], tag)
	r.put(base+"/tags/list", "application/json", r.toJSON(map[string][]string{"tags": r.tags[name]}))
	return Digest(manifest)
}
