package artifact

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/cozystack/crdgate/internal/source"
)

// FromFolder returns a folder as kustomize sees it without Flux: nothing is ignored, and links are followed.
// placeOf gives the place of each path beneath it.
func FromFolder(folder string, placeOf func(path string) source.Place) *Artifact {
	return &Artifact{root: unpacked(folder, placeOf)}
}

func unpacked(folder string, placeOf func(path string) source.Place) *entry {
	place := placeOf(folder)
	return &entry{place: place, list: sync.OnceValues(func() (map[string]*entry, error) {
		found, err := os.ReadDir(folder)
		if err != nil {
			return nil, source.Unreadable(place.String(), err)
		}
		children := map[string]*entry{}
		for _, each := range found {
			path := filepath.Join(folder, each.Name())
			switch mode := typeOf(each, path); {
			case mode.IsDir():
				children[each.Name()] = unpacked(path, placeOf)
			case mode.IsRegular():
				file := placeOf(path)
				children[each.Name()] = &entry{place: file, read: func() ([]byte, error) { return readFile(file) }}
			}
		}
		return children, nil
	})}
}

// typeOf returns the type of what a link leads to. That of a broken link is still a link.
func typeOf(each fs.DirEntry, path string) fs.FileMode {
	if each.Type()&fs.ModeSymlink != 0 {
		if info, err := os.Stat(path); err == nil {
			return info.Mode()
		}
	}
	return each.Type()
}
