package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/testkit/chartserver"
)

func app(t *testing.T, version string) []byte {
	return chartserver.Chart(t, "app", version, "")
}

// assertFetches also checks that Find gives the same archive afterwards, and none before.
func assertFetches(t *testing.T, chart remote.Chart, want []byte) {
	t.Helper()
	store := remote.Store{Dir: filepath.Join(t.TempDir(), "charts")}
	_, found := store.Find(chart)
	assert.False(t, found, chart)
	archive := fetch(t, store, chart)
	assert.Equal(t, store.Dir, filepath.Dir(filepath.Dir(archive)))
	data, err := os.ReadFile(archive)
	require.NoError(t, err)
	assert.Equal(t, want, data, chart)
}

func fetch(t *testing.T, store remote.Store, item remote.Item) (path string) {
	t.Helper()
	_, err := (&remote.Fetcher{Store: store}).Fetch(t.Context(), item)
	require.NoError(t, err)
	path, found := store.Find(item)
	require.True(t, found, item)
	return path
}

// failure returns the error of a fetch, which must leave nothing behind and tell no secret.
func failure(t *testing.T, chart remote.Item) error {
	t.Helper()
	store := remote.Store{Dir: t.TempDir()}
	_, err := (&remote.Fetcher{Store: store}).Fetch(t.Context(), chart)
	require.Error(t, err, chart)
	assert.NotContains(t, err.Error(), "s3cret")
	left, readErr := os.ReadDir(store.Dir)
	require.NoError(t, readErr)
	assert.Empty(t, left)
	return err
}

func flipLastByte(data []byte) []byte {
	data[len(data)-1] ^= 1
	return data
}

func TestRepositoryVersions(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRepository(t)
	for _, version := range []string{"1.2.0", "1.10.0", "v2.0.0", "2.1.0+a", "3.0.0-rc.1", "nightly", "../../../out"} {
		server.Add("app", version, app(t, version))
	}
	for wanted, version := range map[string]string{
		"": "2.1.0+a", "*": "2.1.0+a", "1.2.0": "1.2.0", "1.x": "1.10.0", "2.0.0": "v2.0.0", ">=1.0.0-0": "3.0.0-rc.1",
		"nightly": "nightly", "../../../out": "../../../out",
	} {
		assertFetches(t, remote.Chart{URL: server.URL() + "/", Name: "app", Version: wanted}, app(t, version))
	}
	server.Add("../../app", "1.0.0", app(t, "1.0.0"))
	assertFetches(t, remote.Chart{URL: server.URL(), Name: "../../app"}, app(t, "1.0.0"))
}

func TestRepositoryFailures(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRepository(t)
	server.Add("app", "1.0.0", app(t, "1.0.0"))
	server.Tamper(chartserver.Digest(app(t, "1.0.0")), flipLastByte)
	server.Add("page", "1.0.0", []byte("<html>"))
	server.Add("huge", "1.0.0", make([]byte, 33<<20))
	server.List("gone", "1.0.0", server.URL()+"/gone.tgz?token=s3cret", nil)
	server.List("local", "1.0.0", "file:///app.tgz", nil)
	for want, chart := range map[string]remote.Chart{
		"but index.yaml gives":            {URL: server.URL(), Name: "app"},
		`no version matches "2.x"`:        {URL: server.URL(), Name: "app", Version: "2.x"},
		"neither a version nor a range":   {URL: server.URL(), Name: "app", Version: "newest"},
		"no chart of that name":           {URL: server.URL(), Name: "other"},
		"not a Helm chart":                {URL: server.URL(), Name: "page"},
		"larger than the limit of 32 MiB": {URL: server.URL(), Name: "huge"},
		"gone.tgz: 404":                   {URL: server.URL(), Name: "gone"},
		"unsupported protocol":            {URL: server.URL(), Name: "local"},
		"index.yaml: 404":                 {URL: server.URL() + "/other?token=s3cret", Name: "app"},
		"the URL is malformed":            {URL: "http://me:s3cret/@" + server.Host(), Name: "app"},
		"OCIRepository must start with":   {URL: server.URL()},
		"HelmRepository must start with":  {URL: "ftp://" + server.Host(), Name: "app"},
	} {
		assert.ErrorContains(t, failure(t, chart), want)
	}
}

func TestRepositoryLogins(t *testing.T) {
	repositories, _ := chartserver.NoLogins(t)
	server := chartserver.NewRepository(t)
	server.RequireLogin("me", "s3cret")
	server.Add("app", "1.0.0", app(t, "1.0.0"))
	mirror := chartserver.NewRepository(t)
	server.List("app", "2.0.0", mirror.Add("app", "2.0.0", app(t, "2.0.0")), app(t, "2.0.0"))
	chart := remote.Chart{URL: server.URL(), Name: "app", Version: "1.0.0"}
	assert.ErrorContains(t, failure(t, chart), "401")

	inURL := chart
	inURL.URL = strings.Replace(chart.URL, "//", "//me:s3cret@", 1)
	assertFetches(t, inURL, app(t, "1.0.0"))
	inURL.URL = strings.Replace(chart.URL, "//", "//you:s3cret@", 1)
	assert.ErrorContains(t, failure(t, inURL), "401")

	added := fmt.Sprintf("repositories: [{name: mine, url: '%s/', username: me, password: s3cret}]", server.URL())
	require.NoError(t, os.WriteFile(repositories, []byte(added), 0o600))
	assertFetches(t, chart, app(t, "1.0.0"))
	chart.Version = "2.0.0"
	assertFetches(t, chart, app(t, "2.0.0"))
	assert.Zero(t, mirror.Logins(), "another host gets no credentials")
}

func TestFetchEndsWithItsContext(t *testing.T) {
	chartserver.NoLogins(t)
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		cancel()
		<-release
	}))
	defer server.Close()
	defer close(release)
	_, err := (&remote.Fetcher{Store: remote.Store{Dir: t.TempDir()}}).Fetch(ctx, remote.Chart{URL: server.URL, Name: "app"})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestRedirectToAnotherOriginCarriesNoLogin(t *testing.T) {
	chartserver.NoLogins(t)
	other := chartserver.NewRepository(t)
	archive := app(t, "1.0.0")
	other.Add("app", "1.0.0", archive)
	var logins atomic.Int32
	redirecting := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if _, _, hasLogin := request.BasicAuth(); hasLogin {
			logins.Add(1)
		}
		http.Redirect(response, request, "http://"+other.Host()+request.URL.Path, http.StatusFound)
	}))
	defer redirecting.Close()

	address := "http://user:s3cret@" + redirecting.Listener.Addr().String() + "/charts"
	assertFetches(t, remote.Chart{URL: address, Name: "app"}, archive)
	assert.EqualValues(t, 2, logins.Load())
	assert.Zero(t, other.Logins())
}

func TestIndexIsReadOnce(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRepository(t)
	fetcher := &remote.Fetcher{Store: remote.Store{Dir: t.TempDir()}}
	for _, name := range []string{"a", "b"} {
		server.Add(name, "1.0.0", app(t, "1.0.0"))
	}
	for _, name := range []string{"a", "b"} {
		_, err := fetcher.Fetch(t.Context(), remote.Chart{URL: server.URL(), Name: name})
		require.NoError(t, err)
	}
	assert.Equal(t, 1, server.Requests("/charts/index.yaml"))
}

func TestRangesFollowTheRepository(t *testing.T) {
	chartserver.NoLogins(t)
	server := chartserver.NewRepository(t)
	store := remote.Store{Dir: t.TempDir()}
	exact, ranged := remote.Chart{URL: server.URL(), Name: "app", Version: "1.0.0"}, remote.Chart{URL: server.URL(), Name: "app"}
	server.Add("app", "1.0.0", app(t, "1.0.0"))
	first := fetch(t, store, ranged)
	assert.Equal(t, first, fetch(t, store, exact))
	assert.Equal(t, 1, server.Requests("/charts/index.yaml"), "an exact version that is stored is not asked for again")

	server.Add("app", "1.1.0", app(t, "1.1.0"))
	assert.Equal(t, "1.1.0.tgz", filepath.Base(fetch(t, store, ranged)))
	server.Withdraw("app", "1.1.0")
	assert.Equal(t, first, fetch(t, store, ranged))
}

func TestBusyServersAreAskedAgain(t *testing.T) {
	chartserver.NoLogins(t)
	repository, registry := chartserver.NewRepository(t), chartserver.NewRegistry(t)
	repository.Add("app", "1.0.0", app(t, "1.0.0"))
	registry.Add("app", "1.0.0", app(t, "1.0.0"))
	repository.AnswerFirst(http.StatusTooManyRequests, http.StatusServiceUnavailable)
	registry.AnswerFirst(http.StatusTooManyRequests, http.StatusServiceUnavailable)
	assertFetches(t, remote.Chart{URL: repository.URL(), Name: "app"}, app(t, "1.0.0"))
	assertFetches(t, remote.Chart{URL: registry.URL(), Name: "app"}, app(t, "1.0.0"))

	repository.AnswerFirst(503, 503, 503, 503)
	assert.ErrorContains(t, failure(t, remote.Chart{URL: repository.URL(), Name: "app"}), "503")
}
