package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// link is a symbolic link in a chart's folder to something outside it. Helm reads that as if it were inside.
type link struct {
	// name is its path in the chart, with slashes.
	name string
	// inRepository is set if it stays in the chart's git repository, as a link to a shared library chart does.
	inRepository bool
	// isForeign is set if the chart has such a repository, and it leaves that.
	isForeign bool
}

func (l link) brings(file string) bool {
	return file == l.name || strings.HasPrefix(file, l.name+"/")
}

type links []link

func linksOutOf(chart source.Place) (found links) {
	if chart.Revision != "" || !chart.IsFolder() {
		return nil // These hold only what was committed or packed.
	}
	root := source.RealPath(chart.Path)
	repository := source.RepositoryOf(root)
	var search func(folder, name string)
	searched := map[string]bool{root: true}
	search = func(folder, name string) {
		entries, _ := os.ReadDir(folder) // Helm reports what cannot be read.
		for _, entry := range entries {
			child := filepath.Join(folder, entry.Name())
			childName := path.Join(name, entry.Name())
			if entry.IsDir() && entry.Name() != ".git" {
				search(child, childName)
			}
			if entry.Type()&fs.ModeSymlink == 0 || source.Within(child, root) {
				continue
			}
			target := source.RealPath(child)
			isShared := source.IsPartOf(target, repository)
			found = append(found, link{name: childName, inRepository: isShared, isForeign: repository != "" && !isShared})
			// A shared folder may in turn link further out.
			if isShared && !searched[target] {
				searched[target] = true
				search(target, childName)
			}
		}
	}
	search(root, "")
	return found
}

// loadError leaves out a parser's words if they may be about what a link leads to.
func (all links) loadError(chart source.Place, readAt string, err error) error {
	for _, l := range all {
		if !l.inRepository && strings.Contains(err.Error(), path.Base(l.name)) {
			return fmt.Errorf("%s is a symbolic link out of the chart, and Helm cannot read what it leads to", chart.Join(l.name))
		}
	}
	chart.Path = readAt
	return errors.New(chart.Reword(err.Error()))
}

// followed returns those that Helm has followed.
func (all links) followed(files []*common.File) links {
	return slices.DeleteFunc(all, func(l link) bool {
		return !slices.ContainsFunc(files, func(file *common.File) bool { return l.brings(file.Name) })
	})
}

// isPrivate reports whether a link brings a file from outside the repository, or one that may be a key or a password.
func (all links) isPrivate(file *common.File) bool {
	return slices.ContainsFunc(all, func(l link) bool { return l.brings(file.Name) && (l.isForeign || !l.isSource(file)) })
}

// isSource is true of a file that findings must be able to speak of, such as by the names of its fields.
func (l link) isSource(file *common.File) bool {
	if l.inRepository && (source.IsManifestName(file.Name) || path.Ext(file.Name) == ".md") {
		return true
	}
	isSubchartFile := path.Base(file.Name) == "Chart.yaml" && file.Name != l.name
	return isSubchartFile || bytes.Contains(file.Data, []byte("{{")) || manifest.LooksLikeCRD(string(file.Data))
}

// CheckLinks reports each symbolic link that leaves the chart, without saying where to.
func (c *Chart) CheckLinks() (result finding.Result) {
	for _, l := range c.links {
		file := chartFile{place: c.Place.Join(l.name)}
		if l.inRepository {
			result.Note(finding.Prerequisite, file.place.Name, "a symbolic link out of the chart, to elsewhere in its repository")
			continue
		}
		const message = "this symbolic link leaves the chart, and Helm reads and packs what it leads to"
		const hint = "put a copy in its place, or list it in .helmignore"
		result.Report(file.finding(rules.LinkOutsideChart, message, hint).Because(l.name))
	}
	return result
}
