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
	patchers := slices.DeleteFunc(s.Builds(), func(k *Kustomization) bool { return !k.Patches(object) })
	for i, innermost := range patchers {
		if slices.ContainsFunc(patchers[i+1:], func(k *Kustomization) bool { return !k.parts()[innermost] }) {
			break
		}
		chain = append(chain, innermost)
	}
	slices.Reverse(chain)
	return chain
}

// Builds returns the file's kustomizations that can be built, each after those that it includes.
func (s File) Builds() []*Kustomization {
	builds := slices.DeleteFunc(slices.Clone(s.Kustomizations), func(k *Kustomization) bool { return k.isComponent })
	slices.SortStableFunc(builds, func(a, b *Kustomization) int { return len(a.parts()) - len(b.parts()) })
	return builds
}

// Roots returns the file's kustomizations that no other one includes.
func (s File) Roots() []*Kustomization {
	builds := s.Builds()
	return slices.DeleteFunc(slices.Clone(builds), func(k *Kustomization) bool {
		return slices.ContainsFunc(builds, func(other *Kustomization) bool { return other != k && other.parts()[k] })
	})
}

// Patches reports whether it, or one of its components, has a patch for an object.
func (k *Kustomization) Patches(object *manifest.Object) bool {
	return slices.ContainsFunc(k.withComponents(), func(part *Kustomization) bool {
		return slices.ContainsFunc(part.patched, func(t target) bool { return t.selects(object) })
	})
}

func (k *Kustomization) withComponents() []*Kustomization {
	all := []*Kustomization{k}
	for _, folder := range k.components {
		if component := k.known[folder]; component != nil {
			all = append(all, component)
		}
	}
	return all
}

func (k *Kustomization) findParts() map[*Kustomization]bool {
	parts := map[*Kustomization]bool{k: true}
	for pending := []*Kustomization{k}; len(pending) > 0; pending = pending[1:] {
		for _, path := range slices.Concat(pending[0].includes, pending[0].components) {
			if part := k.known[path]; part != nil && !parts[part] {
				parts[part] = true
				pending = append(pending, part)
			}
		}
	}
	return parts
}

// Outside returns those of the file's kustomizations that are no part of the build of one.
func (s File) Outside(k *Kustomization) []*Kustomization {
	return slices.DeleteFunc(slices.Clone(s.Kustomizations), func(other *Kustomization) bool { return k.parts()[other] })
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
