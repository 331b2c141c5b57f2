package source

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/suggest"
)

// Kustomization is what a kustomization file does to the objects that it includes.
type Kustomization struct {
	Folder string
	// SetsSelectors, SetsNames and SetsNamespace say what it writes into every object.
	SetsSelectors, SetsNames, SetsNamespace bool
	realFolder                              string
	isComponent, hasPatches                 bool
	// patched are the objects that it patches, and targets also those that it changes in other ways.
	patched, targets []target
	// includes are the real paths of its resources, and components those of its components.
	includes, components []string
	// componentFolders are the components by the way from Folder.
	componentFolders []string
}

// target selects objects. What is empty selects all.
type target struct {
	kind, name string
}

// Patches reports whether it may change any field of an object.
func (k *Kustomization) Patches(object *manifest.Object) bool {
	return slices.ContainsFunc(k.targets, func(t target) bool { return t.selects(object) })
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
		k.SetsNames = written.Text("namePrefix")+written.Text("nameSuffix") != ""
		k.SetsNamespace = written.Text("namespace") != ""
		k.SetsSelectors = written.Value["commonLabels"] != nil
		for _, labels := range itemsOf(written.Value, "labels") {
			fields, _ := labels.(map[string]any)
			k.SetsSelectors = k.SetsSelectors || fields["includeSelectors"] == true || fields["includeTemplates"] == true
		}
		k.components = k.realPaths(itemsOf(written.Value, "components"))
		for _, component := range (manifest.Spot{Object: written}).Key("components").Items() {
			k.componentFolders = append(k.componentFolders, filepath.Join(folder, component.Text()))
		}
		k.includes = k.realPaths(itemsOf(written.Value, "resources", "bases"))
		for _, patch := range itemsOf(written.Value, "patches", "patchesStrategicMerge", "patchesJson6902") {
			k.hasPatches = true
			k.patched = append(k.patched, k.patchTargets(patch)...)
		}
		k.targets = slices.Clone(k.patched)
		for _, replacement := range itemsOf(written.Value, "replacements") {
			k.targets = append(k.targets, replacementTargets(replacement)...)
		}
		if len(itemsOf(written.Value, "transformers")) > 0 {
			k.targets = append(k.targets, target{}) // A plugin may do anything.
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

func replacementTargets(entry any) (targets []target) {
	fields, _ := entry.(map[string]any)
	if fields["path"] != nil {
		return []target{{}}
	}
	for _, each := range itemsOf(fields, "targets") {
		selector, _ := manifest.Keys("select").Get(each)
		targets = append(targets, targetOf(selector))
	}
	return targets
}

// kustomizationsOver returns those that include a real path, directly or through others, and their components.
func (p *layout) kustomizationsOver(path string) (over []*Kustomization) {
	folders := []string{path}
	for i := 0; i < len(folders); i++ {
		for _, folder := range p.includers[folders[i]] {
			if !slices.Contains(folders, folder) {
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
	for _, included := range slices.Concat(k.includes, k.components) {
		p.includers[included] = append(p.includers[included], k.realFolder)
	}
}
