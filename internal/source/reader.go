package source

import (
	"maps"
	"os"
	"slices"
	"sync"
)

// Reader notes the files and folders that one unit reads, or looks for in vain. A folder stands for all that is in it.
// It is safe for concurrent use, and a nil Reader notes nothing.
type Reader struct {
	mutex sync.Mutex
	paths map[string]bool
}

// Open notes a path, and returns it for a library that reads from the disk itself.
func (r *Reader) Open(path string) string {
	if r == nil {
		return path
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.paths == nil {
		r.paths = map[string]bool{}
	}
	r.paths[path] = true
	return path
}

// ReadFile refuses what could be read without end.
func (r *Reader) ReadFile(path string) ([]byte, error) {
	if err := CheckRegular(r.Open(path)); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// Paths returns what has been read, sorted.
func (r *Reader) Paths() []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Sorted(maps.Keys(r.paths))
}
