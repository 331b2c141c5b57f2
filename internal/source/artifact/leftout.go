package artifact

import (
	"maps"
	"path"
	"slices"
)

// Omission is a file or folder that is on disk, and that the source does not get although no rule of its own excludes it.
type Omission struct {
	Path, Reason string
}

// WhyAbsent returns the reason for which a path is left out, or "" if there is none but that nothing is there.
func (a *Artifact) WhyAbsent(name string) string {
	found, rest, _ := a.nearest(name) // A folder that cannot be listed has no reasons.
	if len(rest) == 0 {
		return ""
	}
	return found.leftOut[rest[0]]
}

// LeftOut returns the omissions in a folder itself.
func (a *Artifact) LeftOut(folder string) (omissions []Omission) {
	found, err := a.folder(folder)
	if err != nil {
		return nil
	}
	_, _ = found.list() // Whoever reads the folder is told of an error.
	for _, name := range slices.Sorted(maps.Keys(found.leftOut)) {
		omissions = append(omissions, Omission{Path: path.Join(folder, name), Reason: found.leftOut[name]})
	}
	return omissions
}

// Names returns what is in a folder itself, sorted.
func (a *Artifact) Names(folder string) []string {
	found, err := a.folder(folder)
	if err != nil {
		return nil
	}
	a.reader.Open(found.place.Path)
	children, _ := found.list() // Whoever reads the folder is told of an error.
	return slices.Sorted(maps.Keys(children))
}
