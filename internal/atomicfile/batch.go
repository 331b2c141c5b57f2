// Package atomicfile holds writes back until all inputs are checked, and then makes them so that a
// full disk or a kill leaves no damaged file.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cozystack/crdgate/internal/source"
)

// Batch is a set of pending files. Its zero value is empty.
type Batch struct {
	// files is keyed by real path, so that a write goes through a link and does not replace it.
	files map[string][]byte
}

// Add sets the new content of a file.
func (b *Batch) Add(path string, data []byte) {
	if b.files == nil {
		b.files = map[string][]byte{}
	}
	b.files[source.RealPath(path)] = data
}

// Pending returns the content that a file is about to get.
func (b *Batch) Pending(path string) ([]byte, bool) {
	data, found := b.files[source.RealPath(path)]
	return data, found
}

// Paths returns the real paths of the pending files, sorted.
func (b *Batch) Paths() []string {
	return slices.Sorted(maps.Keys(b.files))
}

// Commit writes every file beside its target, and only then renames them into place.
func (b *Batch) Commit() error {
	temporaries := map[string]string{}
	defer func() {
		for _, temporary := range temporaries {
			_ = os.Remove(temporary) // The error that led here is the one to report.
		}
	}()
	for _, path := range b.Paths() {
		temporaries[path] = filepath.Join(filepath.Dir(path), ".crdgate-"+rand.Text()+".tmp")
		if err := writeBeside(path, temporaries[path], b.files[path]); err != nil {
			return fmt.Errorf("cannot write %s, so no file was changed: %w", path, err)
		}
	}
	for _, path := range b.Paths() {
		if err := os.Rename(temporaries[path], path); err != nil {
			return fmt.Errorf("cannot replace %s: %w", path, err)
		}
		delete(temporaries, path)
	}
	return nil
}

func writeBeside(path, temporary string, data []byte) error {
	existing, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if existing != nil && !existing.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	var modeErr error
	if existing != nil {
		modeErr = file.Chmod(existing.Mode())
	}
	_, writeErr := file.Write(data)
	return cmp.Or(modeErr, writeErr, file.Sync(), file.Close())
}
