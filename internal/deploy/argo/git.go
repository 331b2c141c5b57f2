package argo

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// git is the generator of that name.
func (g *generation) git(ctx context.Context, at manifest.Spot, outer parameters) (sets []parameters, err error) {
	g.hasGit = true
	files, without := g.controller.filesOf(ctx, g.env, at.Key("repoURL"), at.Key("revision"))
	if files == nil {
		return nil, &stop{without}
	}
	if patterns := at.Key("directories").Items(); len(patterns) > 0 {
		for _, folder := range chosen(patterns, func(pattern string) []string { return foldersMatching(files, pattern) }) {
			sets = append(sets, g.pathParameters(at, folder, ""))
		}
	} else if sets, err = g.gitFiles(at, files); err != nil {
		return nil, err
	}
	for _, set := range sets {
		if err := g.addValues(ctx, at, set, outer); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// chosen returns the paths that some pattern includes and none excludes, sorted.
func chosen(patterns []manifest.Spot, matching func(pattern string) []string) []string {
	var included, excluded []string
	for _, pattern := range patterns {
		if found := matching(pattern.Key("path").Text()); isTrue(pattern.Key("exclude")) {
			excluded = append(excluded, found...)
		} else {
			included = append(included, found...)
		}
	}
	included = slices.DeleteFunc(included, func(name string) bool { return slices.Contains(excluded, name) })
	return slices.Compact(slices.Sorted(slices.Values(included)))
}

// foldersMatching leaves out hidden folders. A * stops at a slash.
func foldersMatching(files *artifact.Artifact, pattern string) []string {
	folders := []string{"."}
	for segment := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, folder := range folders {
			for _, name := range files.Names(folder) {
				isMatch, _ := path.Match(segment, name) // A malformed pattern matches nothing.
				if location := path.Join(folder, name); isMatch && name[0] != '.' && files.IsDir(location) {
					next = append(next, location)
				}
			}
		}
		folders = next
	}
	return folders
}

// filesMatching is git ls-files, in which a * crosses folders, unless Argo CD is set to its newer globs.
func (g *generation) filesMatching(files *artifact.Artifact, pattern string) (names []string) {
	pattern = path.Clean(pattern)
	if files.IsFile(pattern) || g.controller.setup.parameters["applicationsetcontroller.enable.new.git.file.globbing"] == "true" {
		return slices.DeleteFunc(location{files, pattern}.matching(), func(name string) bool { return !files.IsFile(name) })
	}
	folder := fixedFolder(pattern)
	all, _ := files.Paths(folder) // A folder that is not there has no match.
	for _, name := range all {
		if name = path.Join(folder, name); folder == pattern || matches(pattern, name) {
			names = append(names, name)
		}
	}
	return names
}

func (g *generation) gitFiles(at manifest.Spot, files *artifact.Artifact) (sets []parameters, err error) {
	for _, name := range chosen(at.Key("files").Items(), func(pattern string) []string { return g.filesMatching(files, pattern) }) {
		file, err := files.Read(name)
		if err != nil {
			return nil, err
		}
		contents := make([]parameters, 1)
		if yaml.Unmarshal(file.Data, &contents[0]) != nil && yaml.Unmarshal(file.Data, &contents) != nil {
			const message = "an ApplicationSet reads this file, and it is neither a map nor a list of maps"
			return nil, &stop{deploy.Refused(rules.ApplicationRender.InFile(file.Place.Name, message, "correct it, or exclude it"))}
		}
		for _, content := range contents {
			set := parameters{}
			maps.Copy(set, g.shaped(content))
			maps.Copy(set, g.pathParameters(at, path.Dir(name), path.Base(name)))
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// pathParameters takes the name of a file in the folder, or "".
func (g *generation) pathParameters(at manifest.Spot, folder, file string) parameters {
	parts := map[string]any{"basename": path.Base(folder), "basenameNormalized": worker.Normalize(path.Base(folder))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, worker.Normalize(file)
	}
	set := parameters{"path": parts}
	var segments []any
	for i, segment := range strings.Split(folder, "/") {
		segments = append(segments, segment)
		if !g.usesGo() {
			set[fmt.Sprintf("path[%d]", i)] = segment
		}
	}
	if g.usesGo() {
		parts["path"], parts["segments"] = folder, segments
	} else {
		set = flatParameters(set)
		set["path"] = folder
	}
	if prefix := at.Key("pathParamPrefix").Text(); prefix != "" {
		return g.shaped(parameters{prefix: set})
	}
	return set
}
