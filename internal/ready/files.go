package ready

import (
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// CheckFiles checks the objects that kubectl wrote to some files.
func CheckFiles(files []source.File, allowEmpty bool) (result finding.Result) {
	for _, file := range files {
		content, err := file.Read()
		if err != nil {
			result.Fail(err)
			continue
		}
		objects, unreadable := content.Objects()
		for _, err := range unreadable {
			result.Fail(err)
		}
		// An empty file is what a failed kubectl leaves, even if other files are fine.
		if len(files) > 1 && len(content.Documents()) == 0 && !allowEmpty {
			result.Fail(fmt.Errorf("%s is empty", content.Name))
		}
		objects = slices.DeleteFunc(objects, func(object *manifest.Object) bool { return object.Kind() == "" })
		result.Files++
		result.Objects += len(objects)
		result.Report(Check(objects)...)
	}
	return result
}
