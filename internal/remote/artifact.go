package remote

import (
	"bytes"
	"context"
	"fmt"

	"github.com/fluxcd/pkg/tar"
)

// Artifact is the files of an OCIRepository, which is named as for its chart. It is stored as a folder.
type Artifact Chart

func (a Artifact) String() string {
	return Chart(a).String()
}

func (a Artifact) find(s Store) (folder string, found bool) {
	folder = s.folderOf(Chart(a).name(), fmt.Sprintf("files %q %q %q", a, a.SemVerFilter, a.Layer))
	return folder, exists(folder)
}

func (a Artifact) isFixed(Store) bool {
	return a.Digest != ""
}

func (a Artifact) fetch(ctx context.Context, f *Fetcher) error {
	address, err := Chart(a).address()
	if err != nil {
		return err
	}
	got, err := fromRegistry(ctx, Chart(a), address)
	if err != nil {
		return err
	}
	target, _ := a.find(f.Store)
	return f.Store.putFolder(target, func(folder string) error {
		err := tar.Untar(bytes.NewReader(got.data), folder, tar.WithMaxUntarSize(maxUnpackedBytes), tar.WithSkipSymlinks())
		if err != nil {
			return fmt.Errorf("the source takes the layer of type %s, unless layerSelector names another: %w", got.layer, err)
		}
		return nil
	})
}
