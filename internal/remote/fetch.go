package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/cozystack/crdgate/internal/atomicfile"
)

const (
	maxIndexBytes = 100 << 20
	maxChartBytes = 32 << 20
	maxTags       = 1_000_000
	// requestTimeout bounds one request, and fetchTimeout all those for one chart.
	requestTimeout = 2 * time.Minute
	fetchTimeout   = 5 * time.Minute
)

// ErrNotAChart means that a source holds something else, as an OCIRepository of plain manifests does.
var ErrNotAChart = errors.New("it is not a Helm chart")

// download is an archive whose digest has been verified, with the version, tag or digest that it goes by.
type download struct {
	version string
	data    []byte
}

// Fetch downloads a chart, even if it is stored, since a tag or a range may have moved. It returns the archive's path.
// An error tells no credential, and leaves naming the chart to the caller.
func (s Store) Fetch(ctx context.Context, c Chart) (string, error) {
	got, err := downloadUntilDone(ctx, c)
	if err != nil {
		return "", scrubbedError{err}
	}
	path := s.path(c, got.version)
	var batch atomicfile.Batch
	batch.Add(path, got.data)
	if err := batch.Commit(); err != nil {
		return "", err
	}
	return path, nil
}

// downloadUntilDone stops waiting when the context ends. Helm's registry client takes none, and runs on until its own timeout.
func downloadUntilDone(ctx context.Context, c Chart) (download, error) {
	if err := ctx.Err(); err != nil {
		return download{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var got download
	done := make(chan error, 1)
	go func() {
		var err error
		got, err = downloadChart(ctx, c)
		done <- err
	}()
	select {
	case err := <-done:
		return got, err
	case <-ctx.Done():
		return download{}, ctx.Err()
	}
}

func downloadChart(ctx context.Context, c Chart) (got download, err error) {
	address, err := c.address()
	if err != nil {
		return download{}, err
	}
	if address.Scheme == ociScheme {
		got, err = fromRegistry(ctx, c, address)
	} else {
		got, err = fromRepository(ctx, c, address)
	}
	if err != nil {
		return download{}, err
	}
	files, err := archive.LoadArchiveFiles(bytes.NewReader(got.data))
	if err != nil {
		return download{}, fmt.Errorf("%w: %w", ErrNotAChart, err)
	}
	if !slices.ContainsFunc(files, func(file *archive.BufferedFile) bool { return file.Name == "Chart.yaml" }) {
		return download{}, fmt.Errorf("%w: the archive has no Chart.yaml", ErrNotAChart)
	}
	return got, nil
}

// scrubbedError takes the user and the query out of each URL that a client quotes. A redirect's query is often a signature.
type scrubbedError struct{ cause error }

var quotedURL = regexp.MustCompile(`[a-z]+://[^\s"]+`)

func (e scrubbedError) Error() string {
	return quotedURL.ReplaceAllStringFunc(e.cause.Error(), publicURL)
}

func (e scrubbedError) Unwrap() error { return e.cause }
