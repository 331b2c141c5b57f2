package config

import (
	"os"
	"path/filepath"

	"github.com/cozystack/crdgate/internal/source"
)

// Path returns where the file is, or would be.
func (c *Config) Path() string {
	if c.path == "" {
		return FileName
	}
	return c.path
}

// In returns the configuration as another tree has it, with the paths of the working tree.
// If that tree has no such file, the current one stands in.
func (c *Config) In(tree source.Tree) (*Config, error) {
	place, err := tree.Place(c.Path())
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(place.Path)
	if os.IsNotExist(err) {
		return c, nil
	}
	if err != nil {
		return nil, source.Unreadable(place.String(), err)
	}
	return decode(c.Path(), data)
}

// Folder returns the path at or beneath which all of the entry's charts are.
func (entry Chart) Folder() string {
	if entry.selector.isPattern() {
		return filepath.Clean(entry.selector.folder)
	}
	return entry.Path
}

// Selects reports whether a chart of Folder is one of the entry's.
func (entry Chart) Selects(chart string) bool {
	return !entry.selector.isPattern() || entry.selector.selects(chart)
}
