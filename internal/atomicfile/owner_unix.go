//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a file the owner and the group of the one that it replaces, as far as this user may.
func keepOwner(file *os.File, replaced fs.FileInfo) {
	if stat, isKnown := replaced.Sys().(*syscall.Stat_t); isKnown && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid)) // Only root may give a file away, and only a member choose a group.
	}
}
