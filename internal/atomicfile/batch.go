// Package atomicfile holds writes back until all inputs are checked, and then makes them so that a
// full disk or a kill leaves no damaged file.
package atomicfile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/cozystack/crdgate/internal/source"
)

// Batch is a set of pending files. Its zero value is empty.
type Batch struct {
	// files is keyed by real path, so that a write goes through a link and does not replace it.
	files map[string][]byte
	// originals holds what each edited file had when it was read.
	originals map[string][]byte
}

// Add sets the new content of a file.
func (b *Batch) Add(path string, data []byte) {
	if b.files == nil {
		b.files = map[string][]byte{}
	}
	b.files[target(path)] = data
}

// Edit is Add for content that was made from the file's own. Commit fails if the file no longer holds that.
func (b *Batch) Edit(path string, original, edited []byte) {
	if b.originals == nil {
		b.originals = map[string][]byte{}
	}
	if _, isPending := b.Pending(path); !isPending {
		b.originals[target(path)] = original
	}
	b.Add(path, edited)
}

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// target returns the file that a write to a path reaches, even through a link to one that does not exist yet.
func target(path string) string {
	path = source.RealPath(path)
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = source.RealPath(next)
	}
	return path
}

// Pending returns the content that a file is about to get.
func (b *Batch) Pending(path string) ([]byte, bool) {
	data, found := b.files[target(path)]
	return data, found
}

// Paths returns the real paths of the pending files, sorted.
func (b *Batch) Paths() []string {
	return slices.Sorted(maps.Keys(b.files))
}

// Commit writes every file beside its target, and only then renames them into place.
// An interrupt before the renames changes no file, and one during them is ignored.
func (b *Batch) Commit() error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return b.commit(interrupted)
}

func (b *Batch) commit(interrupted context.Context) error {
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
		if interrupted.Err() != nil {
			return errors.New("interrupted, so no file was changed")
		}
	}
	for _, path := range b.Paths() {
		if b.hasChanged(path) {
			return fmt.Errorf("%s has changed since it was read, so no file was changed; run the command again", path)
		}
	}
	for _, path := range b.Paths() {
		// Checked again, since going through many files takes long enough for someone to save one.
		if b.hasChanged(path) {
			return fmt.Errorf("%s has changed since it was read, so it and later files were not; run the command again", path)
		}
		if err := os.Rename(temporaries[path], path); err != nil {
			return fmt.Errorf("cannot replace %s: %w", path, err)
		}
		delete(temporaries, path)
	}
	return nil
}

func (b *Batch) hasChanged(path string) bool {
	original, isEdited := b.originals[path]
	if !isEdited {
		return false
	}
	current, err := os.ReadFile(path)
	return err != nil || !bytes.Equal(current, original)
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
		keepOwner(file, existing)
		modeErr = file.Chmod(existing.Mode())
	}
	_, writeErr := file.Write(data)
	return cmp.Or(modeErr, writeErr, file.Sync(), file.Close())
}
