package config

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cozystack/crdgate/internal/gotypes/mapkeys"
	"github.com/cozystack/crdgate/internal/source"
)

// AllSources returns the listed sources and the keys of the Go map that from names, as FILE.go:NAME, if it is not "".
func AllSources(listed []string, from string, tree source.Tree) ([]string, error) {
	if from == "" {
		return listed, nil
	}
	file, name, err := mapkeys.Split(from)
	if err != nil {
		return nil, err
	}
	// A key may be a constant of another file of the package.
	folder, err := tree.Place(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	keys, err := mapkeys.Read(folder.Join(filepath.Base(file)).Path, name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the sources from %s: %s", from, folder.Reword(err.Error()))
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(listed, keys)))), nil
}
