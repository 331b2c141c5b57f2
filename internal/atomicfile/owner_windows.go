package atomicfile

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do here, where a new file inherits its folder's rights.
func keepOwner(*os.File, fs.FileInfo) {}
