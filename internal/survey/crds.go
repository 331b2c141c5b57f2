package survey

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

type crdFile struct {
	name, group, folder string
	isGenerated         bool
}

// crdOf returns nil for any other object, and for a patch.
func crdOf(object *manifest.Object) *crdFile {
	if !object.IsCRD() || object.Text("spec", "group") == "" || object.Text("spec", "names", "kind") == "" {
		return nil
	}
	return &crdFile{
		name: object.Name(), group: object.Text("spec", "group"), folder: filepath.Dir(object.FileName()),
		isGenerated: object.Annotations()["controller-gen.kubebuilder.io/version"] != "",
	}
}

var groupMarker = regexp.MustCompile(`(?m)^\s*//\s*\+groupName="?([\w.-]+)`)

// crdFolders takes one copy of each CRD, since others are often those of old releases.
func (c contents) crdFolders() (folders, packages []string) {
	crds := slices.SortedStableFunc(slices.Values(c.crds), func(a, b crdFile) int {
		return cmp.Or(cmp.Compare(rankOf(a.folder), rankOf(b.folder)), byDepth(a.folder, b.folder))
	})
	isTaken, isGenerated := map[string]bool{}, map[string]bool{}
	for _, crd := range crds {
		if !isTaken[crd.name] {
			folders = append(folders, crd.folder)
			isGenerated[crd.group] = isGenerated[crd.group] || crd.isGenerated
		}
		isTaken[crd.name] = true
	}
	for _, file := range c.goFiles {
		text, _ := new(source.Reader).ReadFile(file) // One that cannot be read has no marker.
		if match := groupMarker.FindSubmatch(text); match != nil && isGenerated[string(match[1])] {
			packages = append(packages, patternOf(filepath.Dir(file)))
		}
	}
	return outermost(folders), distinct(packages)
}

// rankOf is lowest for where generators write.
func rankOf(folder string) int {
	for rank, part := range []string{"crd/bases", "config/crd", "crd"} {
		if strings.Contains(filepath.ToSlash(folder), part) {
			return rank - 3
		}
	}
	return 0
}

// patternOf covers a package and, as kubebuilder lays them out, those of the other groups and versions beside it.
func patternOf(folder string) string {
	parts := strings.Split(filepath.ToSlash(folder), "/")
	if index := slices.IndexFunc(parts, func(part string) bool { return part == "api" || part == "apis" }); index >= 0 {
		parts = append(parts[:index+1], "...")
	}
	return "./" + strings.Join(parts, "/")
}
