package artifact

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/cozystack/crdgate/internal/source"
)

// mostLinks bounds the links to folders on one path, and so what a few links can multiply to.
const mostLinks = 2

// FromCheckout returns a folder as a clone of it has it. Links are followed if they stay within it.
// absent maps the paths that a clone lacks to the reasons.
func FromCheckout(root source.Place, absent map[string]string) *Artifact {
	c := checkout{root: source.RealPath(root.Path), absent: absent}
	return &Artifact{root: c.folder(root, ".", 0)}
}

type checkout struct {
	root   string
	absent map[string]string
}

// folder takes the folder's path, and how many links lead to it.
func (c checkout) folder(place source.Place, within string, links int) *entry {
	folder := &entry{place: place, leftOut: map[string]string{}}
	folder.list = sync.OnceValues(func() (map[string]*entry, error) {
		found, err := os.ReadDir(place.Path)
		if err != nil {
			return nil, source.Unreadable(place.String(), err)
		}
		children := map[string]*entry{}
		for _, each := range found {
			name, child := each.Name(), place.Join(each.Name())
			reason, depth := c.absent[path.Join(within, name)], links
			mode := typeOf(each, child.Path)
			if each.Type()&fs.ModeSymlink != 0 && reason == "" {
				reason = c.whyNotFollowed(child, mode.IsDir() && links >= mostLinks)
				depth++
			}
			switch {
			case reason != "":
				folder.leftOut[name] = reason
			case mode.IsDir() && name != ".git":
				children[name] = c.folder(child, path.Join(within, name), depth)
			case mode.IsRegular():
				children[name] = &entry{place: child, read: func() ([]byte, error) { return readFile(child) }}
			}
		}
		return children, nil
	})
	return folder
}

func (c checkout) whyNotFollowed(link source.Place, isTooDeep bool) string {
	target := source.RealPath(link.Path)
	switch {
	case !source.Within(target, c.root):
		return "it is a symbolic link out of the repository"
	case source.Within(source.RealPath(filepath.Dir(link.Path)), target):
		return "it is a symbolic link to a folder that holds it"
	case isTooDeep:
		return "it is a third symbolic link to a folder on one path, which crdgate does not follow"
	}
	return ""
}
