package artifact

import (
	"maps"
	"sync"

	"github.com/cozystack/crdgate/internal/source"
)

// FromFile returns an artifact whose root is one file, which is only good for Mount.
func FromFile(place source.Place) *Artifact {
	return &Artifact{root: &entry{place: place, read: func() ([]byte, error) { return readFile(place) }}}
}

// Mount returns the artifact with what another has at a path laid over a path of its own.
func (a *Artifact) Mount(at string, other *Artifact, from string) (*Artifact, error) {
	mounted, err := other.find(from)
	if err != nil {
		return nil, err
	}
	return &Artifact{root: overlay(a.root, segments(at), mounted), reader: a.reader}, nil
}

// overlay returns a folder with an entry at a path in it. Where both have a folder, their contents are joined.
func overlay(lower *entry, at []string, upper *entry) *entry {
	isFolder := lower != nil && lower.isFolder()
	if len(at) == 0 && (!isFolder || !upper.isFolder()) {
		return upper
	}
	joined := &entry{place: upper.place}
	if isFolder {
		joined.place = lower.place
		joined.leftOut = lower.leftOut
	}
	joined.list = sync.OnceValues(func() (map[string]*entry, error) {
		children := map[string]*entry{}
		if isFolder {
			own, err := lower.list()
			if err != nil {
				return nil, err
			}
			maps.Copy(children, own)
		}
		if len(at) > 0 {
			children[at[0]] = overlay(children[at[0]], at[1:], upper)
			return children, nil
		}
		added, err := upper.list()
		for name, child := range added {
			children[name] = overlay(children[name], nil, child)
		}
		return children, err
	})
	return joined
}
