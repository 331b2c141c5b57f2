package argo

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// directory is the settings of a source of plain files.
type directory struct {
	recurse          bool
	include, exclude string
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
}

func (d directory) takes(name string) bool {
	isExcluded := d.exclude != "" && matches(d.exclude, name)
	return isManifest(name) && !isExcluded && (d.include == "" || matches(d.include, name))
}

func readDirectory(files *artifact.Artifact, folder string, filter directory) rendered {
	var names []string
	var skipped []finding.Skip
	var walk func(within string)
	walk = func(within string) {
		for _, omission := range files.LeftOut(path.Join(folder, within)) {
			if filter.takes(path.Join(within, path.Base(omission.Path))) {
				skipped = append(skipped, finding.Skip{
					File: files.PlaceOf(omission.Path).Name, Reason: "Argo CD does not get it: " + omission.Reason,
				})
			}
		}
		for _, name := range files.Names(path.Join(folder, within)) {
			relative := path.Join(within, name)
			switch location := path.Join(folder, relative); {
			case files.IsFile(location) && filter.takes(relative):
				names = append(names, location)
			case files.IsDir(location) && filter.recurse && !isLink(files.PlaceOf(location)):
				walk(relative)
			}
		}
	}
	walk(".")
	made := readManifests(files, names)
	made.Result.Skipped = append(made.Result.Skipped, skipped...)
	if len(names) == 0 {
		const message = "it has no manifest that Argo CD reads; those in folders beneath it need directory.recurse"
		made.Result.Note(finding.Inconclusive, files.PlaceOf(folder).Name, message)
	}
	return made
}

func isLink(place source.Place) bool {
	info, err := os.Lstat(place.Path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

func readManifests(files *artifact.Artifact, names []string) (made rendered) {
	hasJsonnet := false
	for _, name := range names {
		found, err := files.Read(name)
		var file *manifest.File
		if err == nil {
			file, err = manifest.NewFile(found.Place.Name, found.Data)
		}
		switch {
		case err != nil:
			made.Add(deploy.Broken(err))
		case strings.Contains(file.Text, "+argocd:skip-file-rendering"):
			made.Result.Skip(finding.Skip{File: file.Name, Reason: "marked for Argo CD to skip"})
		case path.Ext(name) == ".jsonnet":
			hasJsonnet = true
		default:
			file.Revision = found.Place.Revision
			made.addFile(file)
		}
	}
	if hasJsonnet {
		made.Add(deploy.Unchecked(deploy.NeedsProgram, "jsonnet"))
	}
	return made
}

// addFile follows getObjsFromYAMLOrJSON in reposerver/repository/repository.go, which passes over YAML that is no manifest.
func (r *rendered) addFile(file *manifest.File) {
	all, unreadable := file.Objects()
	objects := slices.DeleteFunc(slices.Clone(all), func(object *manifest.Object) bool { return object.Kind() == "" })
	lacksKey := func(key string) bool { return !strings.Contains(file.Text, key) }
	looksLikeOther := slices.ContainsFunc([]string{"apiVersion:", "kind:", "metadata:"}, lacksKey) && path.Ext(file.Name) != ".json"
	if len(objects) == 0 && looksLikeOther {
		if len(all)+len(unreadable) > 0 {
			r.Result.Skip(finding.Skip{File: file.Name, Reason: "Argo CD passes over a file that lacks apiVersion, kind or metadata"})
		}
		return
	}
	r.objects = append(r.objects, objects...)
	for _, err := range unreadable {
		r.Result.Report(err.Finding())
	}
	for _, object := range all {
		if object.Kind() == "" {
			const message = "this document has no kind, so Argo CD renders nothing of the Application"
			r.Result.Report(object.Finding(rules.ApplicationRender, nil, message, "add it, or leave the file out with directory.exclude"))
		}
	}
	if len(unreadable) > 0 || len(objects) < len(all) {
		r.Lacks(deploy.Failed, "")
	}
}
