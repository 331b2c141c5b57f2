package remote

import (
	"context"
	"errors"
	"net/url"
	"path"
	"path/filepath"

	"github.com/cozystack/crdgate/internal/atomicfile"
)

// File is what a web server gives for a URL.
type File struct{ URL string }

func (f File) String() string {
	return publicURL(f.URL)
}

func (f File) find(s Store) (file string, found bool) {
	origin := f.String()
	if address, err := url.Parse(f.URL); err == nil {
		origin += "?" + address.RawQuery
	}
	file = filepath.Join(s.folderOf(path.Base(f.String()), "file "+origin), "file")
	return file, exists(file)
}

func (File) isFixed(Store) bool {
	return false
}

func (f File) fetch(ctx context.Context, fetcher *Fetcher) error {
	address, err := url.Parse(f.URL)
	if err != nil {
		return errors.New("the URL is malformed") // The parser's error would quote any password.
	}
	client, err := newClient(address)
	if err != nil {
		return err
	}
	data, err := client.get(ctx, f.URL, maxDownloadBytes)
	if err != nil {
		return err
	}
	target, _ := f.find(fetcher.Store)
	var batch atomicfile.Batch
	batch.Add(target, data)
	return batch.Commit()
}
