package source

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/manifest"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// layout knows which folders are charts and which files are kustomize patches. It looks in the
// folders above a file too, so that naming one file gives the same result as searching for it.
type layout struct {
	folders map[string]folder
	// patches maps the real path of a patch to the folder of its kustomization.
	patches map[string]string
	// kustomizations has them by their real folders, and includers the folders of those that list a real path.
	kustomizations map[string]*Kustomization
	includers      map[string][]string
	// errs are for the kustomizations that are refused.
	errs []error
}

type folder struct {
	chart       string
	inTemplates bool
}

func newLayout() *layout {
	return &layout{
		folders: map[string]folder{}, patches: map[string]string{},
		kustomizations: map[string]*Kustomization{}, includers: map[string][]string{},
	}
}

func (p *layout) noteKustomization(path string) {
	if slices.Contains(kustomizationNames, filepath.Base(path)) {
		p.folder(filepath.Dir(path))
	}
}

func (p *layout) describe(source *File) {
	at := p.folder(filepath.Dir(source.Name))
	source.chart, source.inTemplates = at.chart, at.inTemplates
	if len(p.patches) > 0 {
		source.kustomization = p.patches[RealPath(source.Name)]
	}
	if slices.Contains(kustomizationNames, filepath.Base(source.Name)) {
		folder := RealPath(filepath.Dir(source.Name))
		if k := p.kustomizations[folder]; k != nil && !k.isComponent && len(p.includers[folder]) == 0 {
			source.Root = k
		}
	}
	if len(p.includers) > 0 {
		source.Kustomizations = p.kustomizationsOver(RealPath(source.Name))
	}
}

func (p *layout) folder(path string) folder {
	if known, found := p.folders[path]; found {
		return known
	}
	var at folder
	absolute, _ := filepath.Abs(path)
	parent := filepath.Join(path, "..")
	if !exists(path, ".git") && filepath.Dir(absolute) != absolute {
		at = p.folder(parent)
	}
	// It may be a component of a kustomization above it.
	if known, found := p.folders[path]; found {
		return known
	}
	switch {
	case exists(path, "Chart.yaml"):
		// A subchart renders only as part of its parent.
		at.inTemplates = false
		if at.chart == "" || filepath.Base(filepath.Dir(absolute)) != "charts" {
			at.chart = path
		}
	case filepath.Base(absolute) == "templates" && exists(parent, "Chart.yaml"):
		at.inTemplates = true
	}
	p.folders[path] = at
	for _, name := range kustomizationNames {
		if err := CheckRegular(filepath.Join(path, name)); err != nil {
			p.errs = append(p.errs, err)
		} else if data, found := readRegular(filepath.Join(path, name)); found {
			p.readKustomization(path, data)
		}
	}
	return at
}

func (p *layout) readKustomization(folder string, data []byte) {
	k := readKustomization(folder, data)
	p.addKustomization(k)
	for _, patch := range patchesOf(data) {
		p.patches[RealPath(filepath.Join(folder, patch))] = folder
	}
	// A component is part of it, wherever that lies.
	for _, component := range k.componentFolders {
		if p.kustomizations[RealPath(component)] == nil && exists(component, ".") {
			p.folder(component)
		}
	}
}

func exists(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

var (
	sectionStart   = regexp.MustCompile(`^(?:#\s?)?(\w+):\s*(#.*)?$`)
	commentedEntry = regexp.MustCompile(`^\s*#\s*(?:-\s*(?:path:)?|path:)\s*["']?([^\s"']+)`)
)

// patchesOf includes commented-out entries, because kubebuilder scaffolds its patches that way.
func patchesOf(kustomization []byte) (paths []string) {
	file, err := manifest.NewFile("kustomization", kustomization)
	if err != nil {
		return nil
	}
	objects, _ := file.Objects() // One that does not parse names no patches, which are then checked.
	for _, object := range objects {
		for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
			entries, _ := object.Value[key].([]any)
			for _, entry := range entries {
				if fields, isMap := entry.(map[string]any); isMap {
					entry = fields["path"]
				}
				if path, isString := entry.(string); isString {
					paths = append(paths, path)
				}
			}
		}
	}
	inPatches := false
	for line := range strings.Lines(file.Text) {
		line = strings.TrimRight(line, "\r\n")
		if section := sectionStart.FindStringSubmatch(line); section != nil {
			inPatches = strings.HasPrefix(section[1], "patches")
		} else if entry := commentedEntry.FindStringSubmatch(line); entry != nil && inPatches {
			paths = append(paths, entry[1])
		}
	}
	return paths
}

// IsLandmark reports whether a file of this name affects how the files around it are read.
func IsLandmark(name string) bool {
	return name == "Chart.yaml" || slices.Contains(kustomizationNames, name)
}
