package revision

import (
	"path/filepath"

	"github.com/cozystack/crdgate/internal/source"
)

// unpackBuilds unpacks what is needed to build the kustomizations over some files. It reports whether that added a file.
func (t *Tree) unpackBuilds(files []source.File) (added bool, err error) {
	var paths []string
	for _, file := range files {
		for _, k := range file.Kustomizations {
			paths = append(paths, k.RealFolder())
		}
	}
	top := source.RealPath(t.folder)
	seen := map[string]bool{}
	var names []string
	// Every kustomization of the revision is unpacked already, so a folder that has one is there to be read.
	for i := 0; i < len(paths); i++ {
		path := paths[i]
		relative, err := filepath.Rel(top, path)
		if err != nil || !filepath.IsLocal(relative) || seen[path] {
			continue
		}
		seen[path] = true
		name := filepath.ToSlash(relative)
		if blob, isFile := t.blobs[name]; !isFile {
			paths = append(paths, source.MentionedIn(path)...)
		} else if !blob.isLink && !t.unpacked[name] {
			names = append(names, name)
		}
	}
	return len(names) > 0, t.checkOut(names)
}
