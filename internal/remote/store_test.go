package remote_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/testkit"
	"github.com/cozystack/crdgate/internal/testkit/chartserver"
)

func TestFindTakesDroppedArchives(t *testing.T) {
	store := remote.Store{Dir: testkit.Files{
		"app-1.2.0.tgz": "", "app-1.10.0+b.tgz": "", "app-edge.tgz": "", "app-2-9.0.0.tgz": "", "app-3.0.0.tgz/folder": "",
	}.Write(t)}
	const repository, artifact = "https://example.com", "oci://example.com/charts/app"
	for chart, want := range map[remote.Chart]string{
		{URL: repository, Name: "app"}:                   "app-1.10.0+b.tgz",
		{URL: repository, Name: "app", Version: "<1.5"}:  "app-1.2.0.tgz",
		{URL: repository, Name: "app", Version: "1.3.0"}: "",
		{URL: repository, Name: "other"}:                 "",
		{URL: artifact}:                                  "app-1.10.0+b.tgz",
		{URL: artifact, Tag: "edge"}:                     "app-edge.tgz",
		{URL: artifact, Tag: "v1.2.0"}:                   "app-1.2.0.tgz",
		{URL: artifact, Tag: "stable"}:                   "",
		{URL: artifact, SemVer: "1.2.x"}:                 "app-1.2.0.tgz",
		{URL: artifact, Digest: "sha256:12"}:             "",
	} {
		archive, found := store.Find(chart)
		assert.Equal(t, want != "", found, chart)
		if found {
			assert.Equal(t, filepath.Join(store.Dir, want), archive, chart)
		}
	}
}

func TestOriginsDoNotShareDownloads(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRepository(t)
	server.Add("app", "1.0.0", app(t, "1.0.0"))
	store := remote.Store{Dir: t.TempDir()}
	fetch(t, store, remote.Chart{URL: server.URL(), Name: "app"})
	_, found := store.Find(remote.Chart{URL: server.URL() + "/", Name: "app", Version: "1.x"})
	assert.True(t, found)
	_, found = store.Find(remote.Chart{URL: server.URL() + "/other", Name: "app"})
	assert.False(t, found)
}

func TestStringHasNoCredentials(t *testing.T) {
	for chart, want := range map[remote.Chart]string{
		{URL: "https://me:s3cret@example.com/a?token=s3cret", Name: "app"}: "app * from https://example.com/a",
		{URL: "me:s3cret@example.com", Name: "app", Version: "1.x"}:        "app 1.x from example.com",
		{URL: "oci://s3cret@example.com/app"}:                              "oci://example.com/app:latest",
		{URL: "oci://example.com/app", Tag: "1", Digest: "sha256:12"}:      "oci://example.com/app@sha256:12",
	} {
		assert.Equal(t, want, chart.String())
	}
}
