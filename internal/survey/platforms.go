package survey

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Platform is an entry that nothing else in the repository applies.
type Platform struct {
	Entry string
	// Deployer is Flux or Argo CD.
	Deployer string
}

const (
	flux = "Flux"
	argo = "Argo CD"
)

// unit is an object that has a deployer apply parts of a repository.
type unit struct {
	file, deployer string
	// targets are the paths and patterns that it names.
	targets []string
	hasPath bool
}

// unitOf returns nil for any other object.
func unitOf(object *manifest.Object) *unit {
	u := &unit{file: object.FileName()}
	switch object.GVK().GroupKind().String() {
	case "Kustomization.kustomize.toolkit.fluxcd.io", "HelmRelease.helm.toolkit.fluxcd.io",
		"FluxInstance.fluxcd.controlplane.io", "ResourceSet.fluxcd.controlplane.io":
		u.deployer = flux
	case "Application.argoproj.io", "ApplicationSet.argoproj.io", "AppProject.argoproj.io":
		u.deployer = argo
	default:
		return nil
	}
	for _, at := range manifest.Keys("spec").Descendants(object.Value) {
		isSetting := slices.ContainsFunc(at, func(step manifest.Step) bool {
			return slices.Contains([]string{"values", "valuesObject", "postRenderers", "patches"}, step.Key)
		})
		text := manifest.Spot{Object: object, Path: at}.Text()
		if at.LastKey() != "path" || text == "" || isSetting {
			continue
		}
		u.hasPath = true
		if !startsWithVariable(text) {
			u.targets = append(u.targets, filepath.Join(".", variable.ReplaceAllString(text, "*")))
		}
	}
	return u
}

var variable = regexp.MustCompile(`{{.*?}}|\$\{.*?\}|<<.*?>>`)

// startsWithVariable is true of a path that may lead anywhere.
func startsWithVariable(path string) bool {
	at := variable.FindStringIndex(strings.TrimPrefix(path, "./"))
	return at != nil && at[0] == 0
}

// applies reports whether a path is one of the unit's targets, or beneath one.
func (u unit) applies(path string) bool {
	for ; ; path = filepath.Dir(path) {
		for _, target := range u.targets {
			if matches, _ := filepath.Match(target, path); matches { // A malformed pattern matches nothing.
				return true
			}
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

// platforms also says which further ones it has left out.
func (c contents) platforms() (platforms []Platform, leftOut []string) {
	const mostEntries = 20
	includers := c.includers()
	for _, deployer := range []string{flux, argo} {
		entries, others := c.entriesOf(deployer, includers)
		slices.SortFunc(entries, byDepth)
		if len(entries) > mostEntries {
			others = append(others, entries[mostEntries:]...)
			entries = entries[:mostEntries]
		}
		if len(others) > 0 {
			leftOut = append(leftOut, fmt.Sprintf("%s: these may be further entries of %s", suggest.List(others, 3), deployer))
		}
		for _, entry := range entries {
			if !slices.ContainsFunc(platforms, func(known Platform) bool { return known.Entry == entry }) {
				platforms = append(platforms, Platform{Entry: entry, Deployer: deployer})
			}
		}
	}
	return platforms, leftOut
}

// includers maps each file and folder to the kustomizations that name it.
func (c contents) includers() map[string][]string {
	includers := map[string][]string{}
	for _, folder := range c.kustomizations {
		for _, path := range distinct(source.MentionedIn(folder)) {
			if path != folder {
				includers[path] = append(includers[path], folder)
			}
		}
	}
	return includers
}

// topsOf returns the outermost kustomizations that build a file, or else its folder.
func topsOf(file string, includers map[string][]string) (tops []string) {
	seen := []string{file, filepath.Dir(file)}
	for i := 0; i < len(seen); i++ {
		if len(includers[seen[i]]) == 0 && (i > 1 || i == 1 && len(includers[file]) == 0) {
			tops = append(tops, seen[i])
		}
		for _, folder := range includers[seen[i]] {
			if !slices.Contains(seen[2:], folder) {
				seen = append(seen, folder)
			}
		}
	}
	return tops
}

// entriesOf also returns the folders that may be entries too.
func (c contents) entriesOf(deployer string, includers map[string][]string) (entries, others []string) {
	holders := map[string][]unit{}
	var clusters []string
	for _, u := range c.units {
		if u.deployer != deployer {
			continue
		}
		for _, top := range topsOf(u.file, includers) {
			holders[top] = append(holders[top], u)
			if folder := clusterFolderOf(u, top); folder != "" {
				clusters = append(clusters, folder)
			}
		}
	}
	if len(clusters) > 0 {
		clusters = outermost(clusters)
		isPart := func(folder string) bool { return c.isPartOfAnother(folder, clusters) }
		return slices.DeleteFunc(slices.Clone(clusters), isPart), nil
	}
	if deployer == flux {
		return outermost(c.unapplied(holders)), nil
	}
	for _, chart := range slices.DeleteFunc(slices.Clone(c.charts), isNoRoot) {
		holders[chart] = nil
	}
	return c.argoRoots(holders)
}

// isPartOfAnother is true of a folder among the clusters' that another of them names, and that does not sync itself.
func (c contents) isPartOfAnother(folder string, clusters []string) bool {
	names := func(from, target string) bool {
		return slices.ContainsFunc(c.units, func(u unit) bool { return isWithin(u.file, from) && slices.Contains(u.targets, target) })
	}
	isParent := func(other string) bool { return names(other, folder) && !names(folder, other) }
	return !names(folder, folder) && slices.ContainsFunc(clusters, isParent)
}

// unapplied returns those of the folders with units that no unit of another folder applies.
func (c contents) unapplied(holders map[string][]unit) (folders []string) {
	for folder, own := range holders {
		isAppliedByOther := slices.ContainsFunc(c.units, func(u unit) bool {
			return u.applies(folder) && !slices.ContainsFunc(own, func(held unit) bool { return held.file == u.file })
		})
		if !isAppliedByOther {
			folders = append(folders, folder)
		}
	}
	return distinct(folders)
}

// argoRoots takes only the apps of apps if there are any, since templates may hide how those lead to the others.
func (c contents) argoRoots(holders map[string][]unit) (entries, others []string) {
	isApplied, isParent := map[string]bool{}, map[string]bool{}
	for folder, own := range holders {
		patched := unit{targets: pathsInPatches(folder)}
		for other := range holders {
			if other != folder && slices.ContainsFunc(append(slices.Clip(own), patched), func(u unit) bool { return u.applies(other) }) {
				isApplied[other], isParent[folder] = true, true
			}
		}
	}
	roots := slices.DeleteFunc(c.unapplied(holders), func(folder string) bool { return isApplied[folder] })
	hasParent := slices.ContainsFunc(roots, func(folder string) bool { return isParent[folder] })
	for _, folder := range roots {
		if hasParent && !isParent[folder] {
			others = append(others, folder)
		} else {
			entries = append(entries, c.entriesAt(folder, holders[folder])...)
		}
	}
	return distinct(entries), others
}

var pathInPatch = regexp.MustCompile(`(?m)^[ -]*(?:value|path): *["']?([\w.][\w./-]*)`)

// pathsInPatches returns those that a folder's kustomization may give to the units that it builds.
func pathsInPatches(folder string) (paths []string) {
	mentioned := source.MentionedIn(folder)
	if len(mentioned) == 0 {
		return nil
	}
	for _, file := range append(mentioned, filepath.Join(folder, "kustomization.yaml")) {
		text, _ := new(source.Reader).ReadFile(file) // Most of what it mentions is no file.
		for _, match := range pathInPatch.FindAllSubmatch(text, -1) {
			if path := filepath.Clean(string(match[1])); path != "." {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// entriesAt names the files of Argo CD's units where they lie among other things.
func (c contents) entriesAt(folder string, units []unit) (entries []string) {
	isWhole := folder != "." && !c.hasOthers[folder] || slices.Contains(c.kustomizations, folder)
	if len(units) == 0 || isWhole {
		return []string{folder}
	}
	for _, u := range units {
		if u.hasPath {
			entries = append(entries, u.file)
		}
	}
	return entries
}

// clusterFolderOf goes by the layouts that flux bootstrap and Flux's guides give. It returns "" for any other.
func clusterFolderOf(u unit, folder string) string {
	if u.deployer != flux {
		return ""
	}
	if filepath.Base(folder) == "flux-system" && u.applies(folder) && len(u.targets) == 1 && isWithin(folder, u.targets[0]) {
		return u.targets[0]
	}
	if parts := strings.Split(folder, string(filepath.Separator)); len(parts) > 1 && parts[0] == "clusters" && u.hasPath {
		return strings.TrimSuffix(folder, string(filepath.Separator)+"flux-system")
	}
	return ""
}

var (
	applicationKind = regexp.MustCompile(`(?m)^kind: *Application(Set)?\s*$`)
	repositoryURL   = regexp.MustCompile(`(?m)^[ -]*repoURL: *["']?\w+[:@]`)
)

// isNoRoot is also true of a chart that renders Applications only for the repositories that its users name.
func isNoRoot(chart string) bool {
	var text []byte
	templates, _ := filepath.Glob(filepath.Join(chart, "templates", "*.y*ml")) // An odd name matches nothing.
	for _, file := range append(templates, filepath.Join(chart, "values.yaml")) {
		own, _ := new(source.Reader).ReadFile(file) // One that cannot be read shows nothing.
		text = append(append(text, own...), '\n')
	}
	return !applicationKind.Match(text) || !repositoryURL.Match(text)
}
