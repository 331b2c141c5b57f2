// Package remote downloads what a tree refers to, and finds it again with no network: charts, git repositories, OCI
// artifacts and single files.
package remote

import (
	"context"
	"fmt"
	"regexp"
	"time"
)

const (
	maxIndexBytes = 100 << 20
	// maxDownloadBytes bounds an archive, a layer or a file, and maxUnpackedBytes what an artifact holds.
	maxDownloadBytes = 32 << 20
	maxUnpackedBytes = 256 << 20
	maxTags          = 1_000_000
	// requestTimeout bounds one request, and fetchTimeout all those for one item.
	requestTimeout = 2 * time.Minute
	fetchTimeout   = 5 * time.Minute
)

// Item is a Chart, an Artifact, a Repository or a File. Items can be compared, and their names hold no credentials.
type Item interface {
	fmt.Stringer
	// find returns where a store has it.
	find(Store) (path string, found bool)
	fetch(context.Context, *Fetcher) error
	// isFixed reports whether the stored one is what the server would give again.
	isFixed(Store) bool
}

// Fetcher fills a store. It is for one goroutine, and reads each repository's index once.
type Fetcher struct {
	Store   Store
	indexes map[string]loadedIndex
}

// Fetch downloads an item, unless it is stored and cannot have moved as a tag, a branch or a range can.
// An error tells no credential, and leaves naming the item to the caller.
func (f *Fetcher) Fetch(ctx context.Context, item Item) (isDownloaded bool, err error) {
	if _, isStored := item.find(f.Store); isStored && item.isFixed(f.Store) {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	if err := item.fetch(ctx, f); err != nil {
		return false, scrubbedError{err}
	}
	return true, nil
}

// scrubbedError takes the user and the query out of each URL that a client quotes. A redirect's query is often a signature.
type scrubbedError struct{ cause error }

var quotedURL = regexp.MustCompile(`[a-z]+://[^\s"']+`)

func (e scrubbedError) Error() string {
	return quotedURL.ReplaceAllStringFunc(e.cause.Error(), publicURL)
}

func (e scrubbedError) Unwrap() error { return e.cause }
