package remote_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/registry"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/testkit/chartserver"
)

func TestRegistryRefs(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRegistry(t)
	digests := map[string]string{}
	for _, tag := range []string{"1.2.0", "1.10.0_b", "v2.0.0", "3.0.0-rc.1", "3.0.0-test.1", "latest"} {
		digests[tag] = server.Add("app", tag, app(t, tag))
	}
	artifact := server.URL() + "/app"
	for chart, tag := range map[remote.Chart]string{
		{URL: server.URL(), Name: "app"}:                        "1.10.0_b",
		{URL: server.URL() + "/", Name: "app", Version: "~1.2"}: "1.2.0",
		{URL: server.URL(), Name: "app", Version: "1.10.0+b"}:   "1.10.0_b",
		{URL: server.URL(), Name: "app", Version: "v2.0.0"}:     "v2.0.0",
		{URL: artifact}: "latest",
		{URL: artifact, Tag: "1.2.0", Insecure: true}:               "1.2.0",
		{URL: artifact, Tag: "1.2.0", SemVer: "*"}:                  "v2.0.0",
		{URL: artifact, SemVer: ">=1.0.0-0", SemVerFilter: `-rc\.`}: "3.0.0-rc.1",
		{URL: artifact, SemVer: "*", Digest: digests["3.0.0-rc.1"]}: "3.0.0-rc.1",
	} {
		assertFetches(t, chart, app(t, tag))
	}
}

func TestRegistryVerifiesDigests(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRegistry(t)
	server.Add("app", "1.0.0", app(t, "1.0.0"))
	server.Tamper(chartserver.Digest(app(t, "1.0.0")), flipLastByte)
	assert.ErrorContains(t, failure(t, remote.Chart{URL: server.URL() + "/app", Tag: "1.0.0"}), "mismatched digest")

	pinned := server.Add("app", "2.0.0", app(t, "2.0.0"))
	server.Tamper(pinned, func(data []byte) []byte { return bytes.Replace(data, []byte(`Version":2`), []byte(`Version":3`), 1) })
	assert.ErrorContains(t, failure(t, remote.Chart{URL: server.URL() + "/app", Digest: pinned}), "mismatched digest")
}

func TestRegistryFailures(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRegistry(t)
	server.Add("app", "huge", make([]byte, 33<<20))
	artifact := server.URL() + "/app"
	for want, chart := range map[string]remote.Chart{
		"larger than the limit":     {URL: artifact, Tag: "huge"},
		"not found":                 {URL: artifact, Tag: "1.0.0"},
		"no version matches":        {URL: artifact, SemVer: "1.x"},
		"semverFilter is malformed": {URL: artifact, SemVer: "1.x", SemVerFilter: "("},
		"invalid tag":               {URL: artifact, Tag: "../a"},
		"invalid digest":            {URL: artifact, Digest: "sha256:12"},
		"no tag or digest":          {URL: artifact + ":1.0.0"},
		"invalid repository":        {URL: server.URL(), Name: "../app"},
	} {
		assert.ErrorContains(t, failure(t, chart), want)
	}
}

func TestOtherArtifactsAreNoCharts(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRegistry(t)
	manifests := chartserver.Archive(t, map[string]string{"base/namespace.yaml": "kind: Namespace"})
	server.AddArtifact("app", "flux", "application/vnd.cncf.flux.content.v1.tar+gzip", manifests)
	server.AddArtifact("app", "image", "application/vnd.oci.image.layer.v1.tar+gzip", manifests)
	for _, tag := range []string{"flux", "image"} {
		assert.ErrorIs(t, failure(t, remote.Chart{URL: server.URL() + "/app", Tag: tag}), remote.ErrNotAChart)
	}
}

func TestRegistryLogins(t *testing.T) {
	_, registries := chartserver.NoLogins(t)
	server := chartserver.NewRegistry(t)
	server.RequireLogin("me", "s3cret")
	server.Add("app", "1.0.0", app(t, "1.0.0"))
	chart := remote.Chart{URL: server.URL(), Name: "app"}
	assert.ErrorContains(t, failure(t, chart), "credential not found")

	logIn := func(login string) {
		text := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, server.Host(), base64.StdEncoding.EncodeToString([]byte(login)))
		require.NoError(t, os.WriteFile(registries, []byte(text), 0o600))
	}
	logIn("you:s3cret")
	assert.ErrorContains(t, failure(t, chart), "401")
	logIn("s3cret")
	assert.ErrorContains(t, failure(t, chart), "helm registry login")
	logIn("me:s3cret")
	assertFetches(t, chart, app(t, "1.0.0"))
}

func TestLayersAreSelectedAsByFlux(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRegistry(t)
	const provenance, chart = "application/vnd.cncf.helm.chart.provenance.v1.prov", registry.ChartLayerMediaType
	server.AddLayers("app", "1.0.0", chartserver.Layer{MediaType: provenance, Data: []byte("signed")},
		chartserver.Layer{MediaType: chart, Data: app(t, "1.0.0")})
	server.Add("app", "1.1.0_b", app(t, "1.1.0+b"))
	url := server.URL() + "/app"
	assert.ErrorContains(t, failure(t, remote.Chart{URL: url, Tag: "1.0.0"}), provenance)
	assert.ErrorContains(t, failure(t, remote.Chart{URL: url, Tag: "1.0.0", Layer: "other"}), "no layer of type other")
	assertFetches(t, remote.Chart{URL: url, Tag: "1.0.0", Layer: chart}, app(t, "1.0.0"))
	assertFetches(t, remote.Chart{URL: server.URL(), Name: "app", Version: "1.0.0"}, app(t, "1.0.0"))

	// Only a selector for charts makes a version of a tag with an underscore.
	assertFetches(t, remote.Chart{URL: url, SemVer: "1.x", Layer: chart}, app(t, "1.1.0+b"))
	assert.ErrorContains(t, failure(t, remote.Chart{URL: url, SemVer: "1.1.x"}), "no version matches")
}

func TestArtifactsStayInTheirFolder(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRegistry(t)
	server.AddArtifact("fleet", "1", "any", chartserver.Archive(t, map[string]string{"../../out.yaml": ""}))
	assert.ErrorContains(t, failure(t, remote.Artifact{URL: server.URL() + "/fleet", Tag: "1"}), "invalid name")
}
