package chart

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/manifest"
)

// loaded is a chart with its subcharts resolved for one set of values.
type loaded struct {
	Options
	root *helmchart.Chart
	// path is the folder or archive, and folder is what the names of its files start with.
	path, folder string
	// enabled and disabled are the chart and its subcharts.
	enabled, disabled []part
	// templates are by the names that Helm gives them.
	templates map[string]chartFile
	// verbatim finds a document of the chart's plain files by its text.
	verbatim map[string]*manifest.Document
	// These are shared among renders, so that each text is decoded and checked once.
	decoded       map[documentKey]*document
	splits        map[documentKey][]*document
	ignored       func() []chartFile
	valuesChecked bool
	// checked and unchecked are the custom resources with and without a CRD to check them against.
	checked, unchecked map[identity]bool
}

// part is the chart or one of its subcharts.
type part struct {
	*helmchart.Chart
	folder string
}

// chartFile is a file of the chart, under the name that a person would open.
type chartFile struct {
	name string
	data []byte
}

func (p part) file(file *common.File) chartFile {
	return chartFile{filepath.Join(p.folder, filepath.FromSlash(file.Name)), file.Data}
}

func (f chartFile) text() *manifest.File {
	return &manifest.File{Name: f.name, Text: string(f.data)}
}

func open(location string, options Options) (*loaded, error) {
	root, err := loader.Load(location)
	if err != nil {
		return nil, err
	}
	c := &loaded{
		Options: options, root: root, path: location, folder: location, templates: map[string]chartFile{},
		decoded: map[documentKey]*document{}, splits: map[documentKey][]*document{},
		checked: map[identity]bool{}, unchecked: map[identity]bool{},
	}
	c.ignored = sync.OnceValue(c.readIgnored)
	if !isFolder(location) {
		c.folder = filepath.Join(location, root.Name())
	}
	return c, nil
}

func (c *loaded) chartYAML() string {
	return filepath.Join(c.folder, "Chart.yaml")
}

// resolve does what helm install does before it renders.
func (c *loaded) resolve() error {
	for _, dependency := range c.root.Metadata.Dependencies {
		if !slices.ContainsFunc(c.root.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == dependency.Name }) {
			return fmt.Errorf("%s is in Chart.yaml, but not in charts/; run helm dependency build", dependency.Name)
		}
	}
	if wanted := c.root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, c.kubeVersion().String()) {
		return fmt.Errorf("the chart requires kubeVersion %s, and this is %s; set --kube-version", wanted, c.kubeVersion())
	}
	all := partsOf(part{c.root, c.folder})
	if err := chartutil.ProcessDependencies(c.root, c.Values); err != nil {
		return err
	}
	c.enabled = partsOf(part{c.root, c.folder})
	c.disabled = slices.DeleteFunc(all, func(p part) bool {
		return slices.ContainsFunc(c.enabled, func(enabled part) bool { return enabled.folder == p.folder })
	})
	for _, p := range c.enabled {
		for _, template := range p.Templates {
			c.templates[path.Join(p.ChartFullPath(), template.Name)] = p.file(template)
		}
	}
	return nil
}

func partsOf(parent part) []part {
	var children []part
	for _, sub := range parent.Dependencies() {
		children = append(children, part{sub, filepath.Join(parent.folder, filepath.FromSlash(subchartFolder(parent.Chart, sub)))})
	}
	slices.SortStableFunc(children, func(a, b part) int { return strings.Compare(a.folder, b.folder) })
	parts := []part{parent}
	for _, child := range children {
		parts = append(parts, partsOf(child)...)
	}
	return parts
}

// subchartFolder recovers what Helm does not keep: a subchart's folder need not match its name or alias.
func subchartFolder(parent, sub *helmchart.Chart) string {
	var definition []byte
	for _, file := range sub.Raw {
		if file.Name == "Chart.yaml" {
			definition = file.Data
		}
	}
	var original helmchart.Metadata
	_ = yaml.Unmarshal(definition, &original) // Helm has parsed it.
	folder := path.Join("charts", original.Name)
	for _, file := range parent.Raw {
		if isDefinition, _ := path.Match("charts/*/Chart.yaml", file.Name); isDefinition && bytes.Equal(file.Data, definition) {
			return path.Dir(file.Name)
		}
		if path.Dir(file.Name) == "charts" && path.Ext(file.Name) == ".tgz" && chartName(file.Name) == original.Name {
			folder = path.Join(file.Name, original.Name)
		}
	}
	return folder
}

func isFolder(location string) bool {
	info, err := os.Stat(location)
	return err == nil && info.IsDir()
}
