package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
)

// Patchers returns the kustomizations whose build gives an object of the file with patches, the most complete first.
// Each includes the next. They end beneath overlays that patch it side by side, since no one of those is the object.
func (s File) Patchers(object *manifest.Object) (chain []*Kustomization) {
	patchers := slices.DeleteFunc(slices.Clone(s.Kustomizations), func(k *Kustomization) bool {
		return k.isComponent || !s.hasPatchFor(k, object)
	})
	for len(patchers) > 0 {
		innermost := slices.DeleteFunc(slices.Clone(patchers), func(k *Kustomization) bool {
			return slices.ContainsFunc(patchers, func(other *Kustomization) bool { return s.includes(k, other) })
		})
		if len(innermost) != 1 {
			break
		}
		chain = slices.Insert(chain, 0, innermost[0])
		patchers = slices.DeleteFunc(patchers, func(k *Kustomization) bool { return k == innermost[0] })
	}
	return chain
}

func (s File) hasPatchFor(k *Kustomization, object *manifest.Object) bool {
	return slices.ContainsFunc(s.Kustomizations, func(part *Kustomization) bool {
		isOwn := part == k || slices.Contains(k.components, part.realFolder)
		return isOwn && slices.ContainsFunc(part.patched, func(t target) bool { return t.selects(object) })
	})
}

// includes reports whether one of the file's kustomizations is part of another, at any depth.
func (s File) includes(outer, inner *Kustomization) bool {
	return outer != inner && !slices.Contains(s.Outside(outer), inner)
}

// Outside returns those of the file's kustomizations that are no part of the build of one.
func (s File) Outside(k *Kustomization) []*Kustomization {
	inside := []*Kustomization{k}
	isInside := func(each *Kustomization) bool { return slices.Contains(inside, each) }
	for i := 0; i < len(inside); i++ {
		for _, each := range s.Kustomizations {
			if !isInside(each) && slices.Contains(slices.Concat(inside[i].includes, inside[i].components), each.realFolder) {
				inside = append(inside, each)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Kustomizations), isInside)
}

// HasPatches reports whether the kustomization lists a patch, even one that cannot be read.
func (k *Kustomization) HasPatches() bool {
	return k.hasPatches
}

// RealFolder returns the kustomization's folder on disk, without links.
func (k *Kustomization) RealFolder() string {
	return k.realFolder
}

// RealPath returns where the file is on disk, without links.
func (s File) RealPath() string {
	return RealPath(s.path)
}

// Neighbour returns the place of a real path in the file's tree, named by the way there from the file.
func (s File) Neighbour(realPath string) Place {
	place := Place{Path: realPath, Name: realPath, Revision: s.Revision}
	if way, err := filepath.Rel(s.RealPath(), realPath); err == nil {
		place.Name = filepath.Join(s.Name, way)
	}
	return place
}

// RepositoryRoot returns the folder at or above a real path that has a .git, or else the root of the disk.
func RepositoryRoot(path string) string {
	for !exists(path, ".git") && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

// readRegular leaves out a pipe or a device, which may never end.
func readRegular(path string) (data []byte, found bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > manifest.MaxFileBytes {
		return nil, false
	}
	data, err = os.ReadFile(path)
	return data, err == nil
}

// MentionedIn returns each string of a folder's kustomization as a path. All that its build reads directly is among them.
func MentionedIn(folder string) (paths []string) {
	for _, name := range kustomizationNames {
		data, _ := readRegular(filepath.Join(folder, name))
		for _, written := range objectsIn(data) {
			for _, at := range (manifest.Path{}).Descendants(written.Value) {
				text := manifest.Spot{Object: written, Path: at}.Text()
				// A generator's file may be KEY=PATH.
				if path := text[strings.Index(text, "=")+1:]; path != "" {
					paths = append(paths, filepath.Join(folder, path))
				}
			}
		}
	}
	return paths
}
