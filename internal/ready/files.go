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
	var all []*manifest.Object
	for _, file := range files {
		content, err := file.Read()
		if err != nil {
			result.Fail(err)
			continue
		}
		objects, hasValue, errs := objectsIn(content)
		result.Fail(errs...)
		result.Files++
		result.Objects += len(objects)
		all = append(all, objects...)
		switch {
		case len(objects)+len(errs) > 0 || len(files) == 1:
		case hasValue || allowEmpty:
			result.Skip(finding.Skip{File: file.Name, Reason: "no object in it"})
		default:
			// An empty file is what a failed kubectl leaves, even if other files are fine.
			result.Fail(fmt.Errorf("%s is empty", file.Name))
		}
	}
	result.Report(Check(all)...)
	return result
}

// objectsIn returns an error for each document that is something else. hasValue is true even of an empty List.
func objectsIn(content *manifest.File) (objects []*manifest.Object, hasValue bool, errs []error) {
	for _, document := range content.Documents() {
		decoded, unreadable := document.DecodeObjects()
		if unreadable != nil {
			errs = append(errs, unreadable)
			continue
		}
		if decoded.Value == nil {
			continue
		}
		hasValue = true
		own := decoded.Objects()
		if _, isMap := decoded.Value.(map[string]any); !isMap || slices.ContainsFunc(own, isComplaint) {
			errs = append(errs, fmt.Errorf("%s holds something else than objects; did the command that wrote it fail?", content.Name))
			continue
		}
		objects = append(objects, own...)
	}
	return objects, hasValue, errs
}

// isComplaint is true of an error message that parses as a map, and of the server's answer to a request that failed.
func isComplaint(object *manifest.Object) bool {
	return object.Kind() == "" || object.Kind() == "Status" && object.Name() == ""
}
