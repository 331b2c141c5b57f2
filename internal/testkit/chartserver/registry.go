package chartserver

import (
	"testing"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/registry"
)

// Registry is as much of an OCI registry as a pull needs, over plain HTTP.
type Registry struct {
	*server
	tags map[string][]string
}

// NewRegistry starts one that holds nothing.
func NewRegistry(t *testing.T) *Registry {
	return &Registry{server: newServer(t), tags: map[string][]string{}}
}

// URL is what a HelmRepository would name. An OCIRepository adds a slash and the artifact's name.
func (r *Registry) URL() string { return "oci://" + r.Host() + "/charts" }

// Add serves a chart under a tag, and returns the digest of its manifest.
func (r *Registry) Add(name, tag string, archive []byte) string {
	return r.AddArtifact(name, tag, registry.ChartLayerMediaType, archive)
}

// AddArtifact is Add for a layer of any type.
func (r *Registry) AddArtifact(name, tag, mediaType string, layer []byte) string {
	base := "/v2/charts/" + name
	blob := func(mediaType string, data []byte) ocispec.Descriptor {
		r.put(base+"/blobs/"+Digest(data), "application/octet-stream", data)
		return ocispec.Descriptor{MediaType: mediaType, Digest: digest.Digest(Digest(data)), Size: int64(len(data))}
	}
	manifest := r.toJSON(ocispec.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2},
		MediaType: ocispec.MediaTypeImageManifest,
		Config:    blob(registry.ConfigMediaType, []byte("{}")),
		Layers:    []ocispec.Descriptor{blob(mediaType, layer)},
	})
	r.put(base+"/manifests/"+tag, ocispec.MediaTypeImageManifest, manifest)
	r.put(base+"/manifests/"+Digest(manifest), ocispec.MediaTypeImageManifest, manifest)
	r.tags[name] = append(r.tags[name], tag)
	r.put(base+"/tags/list", "application/json", r.toJSON(map[string][]string{"tags": r.tags[name]}))
	return Digest(manifest)
}
