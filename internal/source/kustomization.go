package source

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Kustomization is as much of a kustomization file as it takes to tell which folders are worth building.
type Kustomization struct {
	Folder     string
	realFolder string
	// isComponent is set for one that is built only as part of another.
	isComponent bool
	patched     []target
	// includes are the real paths of its resources, and components those of its components.
	includes, components []string
	// componentFolders are the components by the way from Folder.
	componentFolders []string

	// known holds all kustomizations by their real folders, and parts those in this one's build, itself among them.
	known map[string]*Kustomization
	parts func() map[*Kustomization]bool
}

// target selects objects. What is empty selects all.
type target struct {
	kind, name string
}

func (t target) selects(object *manifest.Object) bool {
	matches := func(pattern, text string) bool {
		matched, err := regexp.MatchString("^(?:"+pattern+")$", text)
		return pattern == "" || matched || err != nil
	}
	// A kustomization in between may have added a prefix or a suffix.
	return matches(t.kind, object.Kind()) && (matches(t.name, object.Name()) || strings.Contains(t.name, object.Name()))
}

// Command is the shell command that checks what the kustomization builds.
func (k *Kustomization) Command() string {
	return "kubectl kustomize " + suggest.Argument(k.Folder) + " | crdgate validate --resources -"
}

func readKustomization(folder string, data []byte) *Kustomization {
	k := &Kustomization{Folder: folder, realFolder: RealPath(folder)}
	for _, written := range objectsIn(data) {
		k.isComponent = written.Kind() == "Component"
		k.components = k.realPaths(itemsOf(written.Value, "components"))
		for _, component := range (manifest.Spot{Object: written}).Key("components").Items() {
			k.componentFolders = append(k.componentFolders, filepath.Join(folder, component.Text()))
		}
		k.includes = k.realPaths(itemsOf(written.Value, "resources", "bases"))
		for _, patch := range itemsOf(written.Value, "patches", "patchesStrategicMerge", "patchesJson6902") {
			k.patched = append(k.patched, k.patchTargets(patch)...)
		}
	}
	return k
}

// objectsIn leaves out what does not parse. Such a kustomization excuses nothing.
func objectsIn(data []byte) []*manifest.Object {
	file, err := manifest.NewFile("kustomization", data)
	if err != nil {
		return nil
	}
	objects, _ := file.Objects()
	return objects
}

func itemsOf(fields map[string]any, keys ...string) (items []any) {
	for _, key := range keys {
		list, _ := fields[key].([]any)
		items = append(items, list...)
	}
	return items
}

func (k *Kustomization) realPaths(entries []any) (paths []string) {
	for _, entry := range entries {
		if path, isString := entry.(string); isString {
			paths = append(paths, RealPath(filepath.Join(k.Folder, path)))
		}
	}
	return paths
}

func targetOf(selector any) target {
	fields, _ := selector.(map[string]any)
	kind, _ := fields["kind"].(string)
	name, _ := fields["name"].(string)
	return target{kind: kind, name: name}
}

// patchTargets takes the target that an entry gives, or else the objects that its patch names.
func (k *Kustomization) patchTargets(entry any) (targets []target) {
	fields, _ := entry.(map[string]any)
	if fields["target"] != nil {
		return []target{targetOf(fields["target"])}
	}
	for _, written := range []any{entry, fields["path"], fields["patch"]} {
		text, _ := written.(string)
		patch := []byte(text)
		path := filepath.Join(k.Folder, text)
		if data, isFile := readRegular(path); isFile {
			patch = data
		}
		for _, object := range objectsIn(patch) {
			targets = append(targets, target{kind: object.Kind(), name: object.Name()})
		}
	}
	return targets
}

// kustomizationsOver returns those that include a real path, directly or through others, and their components.
func (p *layout) kustomizationsOver(path string) (over []*Kustomization) {
	folders := []string{path}
	isListed := map[string]bool{path: true}
	for i := 0; i < len(folders); i++ {
		for _, folder := range p.includers[folders[i]] {
			if !isListed[folder] {
				isListed[folder] = true
				folders = append(folders, folder)
			}
		}
	}
	found := map[string]*Kustomization{}
	for _, folder := range folders[1:] {
		found[folder] = p.kustomizations[folder]
		for _, component := range found[folder].components {
			if read := p.kustomizations[component]; read != nil {
				found[component] = read
			}
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(found)) {
		over = append(over, found[folder])
	}
	return over
}

func (p *layout) addKustomization(k *Kustomization) {
	p.kustomizations[k.realFolder] = k
	k.known = p.kustomizations
	k.parts = sync.OnceValue(k.findParts)
	for _, included := range slices.Concat(k.includes, k.components) {
		p.includers[included] = append(p.includers[included], k.realFolder)
	}
}
