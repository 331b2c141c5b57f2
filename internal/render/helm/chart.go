package helm

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
	"github.com/cozystack/crdgate/internal/render/helm/sandbox/process"
	"github.com/cozystack/crdgate/internal/secret"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// Chart is a loaded chart. It is for one set of values, and one goroutine.
type Chart struct {
	// Place is the folder or archive.
	Place source.Place
	// RemoteSchemas are the URLs that its values schemas refer to, which are not fetched. Resolve sets them.
	RemoteSchemas []string
	root          part
	links         links

	// These are set by Resolve.
	values      map[string]any
	kubeVersion string
	// enabled and disabled are the chart and its subcharts.
	enabled, disabled []part
	// templates are by the names that Helm gives them.
	templates map[string]templateFile

	// These are shared among renders, so that each text is decoded once.
	documents map[documentKey]*Document
	outputs   map[documentKey][]*Document
	// verbatim finds a document of the chart's plain files by its text.
	verbatim      func() map[string]*manifest.Document
	ignored       func() []chartFile
	inValues      func() []*gotemplate.Template
	unrepeatable  func() bool
	valuesChecked bool
	// pastLimit is the error of a render that was stopped. No further one is tried.
	pastLimit error
}

type templateFile struct {
	file   chartFile
	text   *manifest.File
	syntax *gotemplate.Template
}

// Load reads a chart's folder or archive. What links bring in from outside it goes into secrets.
func Load(place source.Place, secrets *secret.Set) (*Chart, error) {
	process.Warm()
	// Helm refuses a pipe or a device among the files, but reads these two before it looks.
	for _, name := range []string{".helmignore", "Chart.yaml"} {
		if err := source.CheckRegular(place.Join(name).Path); err != nil {
			return nil, errors.New(place.Reword(err.Error()))
		}
	}
	links := linksOutOf(place)
	root, err := loader.Load(place.Path)
	if err != nil {
		return nil, links.loadError(place, err)
	}
	c := newChart(root, place)
	c.links = links.hide(root.Raw, place, secrets)
	if !place.IsFolder() {
		c.root.folder = place.Join(root.Name())
	}
	return c, nil
}

// LoadFiles reads a chart from the files of its folder, which may come from several places.
func LoadFiles(place source.Place, files []artifact.File) (*Chart, error) {
	buffered := make([]*archive.BufferedFile, len(files))
	moved := map[source.Place]source.Place{}
	for i, file := range files {
		buffered[i] = &archive.BufferedFile{Name: file.Path, Data: bytes.TrimPrefix(file.Data, []byte("\ufeff"))}
		moved[place.Join(file.Path)] = file.Place
	}
	root, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, err
	}
	c := newChart(root, place)
	c.root.moved = moved
	return c, nil
}

func newChart(root *helmchart.Chart, place source.Place) *Chart {
	c := &Chart{
		Place:     place,
		root:      part{chart: root, folder: place},
		templates: map[string]templateFile{},
		documents: map[documentKey]*Document{},
		outputs:   map[documentKey][]*Document{},
	}
	c.verbatim = sync.OnceValue(c.indexPlainFiles)
	c.unrepeatable = sync.OnceValue(func() bool {
		return slices.ContainsFunc(c.allSyntax(), (*gotemplate.Template).IsUnrepeatable)
	})
	c.ignored = sync.OnceValue(c.readIgnored)
	c.inValues = sync.OnceValue(c.templatesInValues)
	return c
}

// Name returns the name in Chart.yaml.
func (c *Chart) Name() string {
	return c.root.chart.Name()
}

// IsLibrary reports whether the chart only holds helpers for others.
func (c *Chart) IsLibrary() bool {
	return c.root.chart.Metadata.Type == "library"
}

// Resolve does what helm install does before it renders. kubeVersion is as a server reports it, such as 1.34.2.
func (c *Chart) Resolve(values map[string]any, kubeVersion string) error {
	c.values = values
	c.kubeVersion = kubeVersion
	parsed, err := common.ParseKubeVersion(kubeVersion)
	if err != nil {
		return err
	}
	root := c.root.chart
	for _, dependency := range root.Metadata.Dependencies {
		if !slices.ContainsFunc(root.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == dependency.Name }) {
			return fmt.Errorf("%s is in Chart.yaml, but not in charts/; run helm dependency build", dependency.Name)
		}
	}
	if wanted := root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, parsed.String()) {
		return fmt.Errorf("the chart requires kubeVersion %s, and this is %s; set --kube-version", wanted, parsed)
	}
	all := c.root.withSubcharts()
	if err := chartutil.ProcessDependencies(root, values); err != nil {
		return err
	}
	c.enabled = c.root.withSubcharts()
	c.disabled = slices.DeleteFunc(all, func(p part) bool {
		return slices.ContainsFunc(c.enabled, func(enabled part) bool { return enabled.folder == p.folder })
	})
	for _, p := range c.enabled {
		for _, template := range p.chart.Templates {
			name := path.Join(p.chart.ChartFullPath(), template.Name)
			file := p.file(template)
			text := file.text()
			c.templates[name] = templateFile{file: file, text: text, syntax: gotemplate.New(name, text.Text)}
		}
	}
	c.resolveSchemaReferences()
	return nil
}

// TestedAPIs returns those that the templates ask .Capabilities about by name, as GROUP/VERSION or GROUP/VERSION/KIND.
func (c *Chart) TestedAPIs() (apis []string) {
	for _, syntax := range c.allSyntax() {
		apis = append(apis, syntax.APIsTestedOtherwise()...)
	}
	slices.Sort(apis)
	return slices.DeleteFunc(slices.Compact(apis), func(api string) bool { return !mayTurnUp(api) })
}

// Uses reports whether a template names one of these fields or functions. Values count too, since tpl may run them.
func (c *Chart) Uses(names ...string) bool {
	return slices.ContainsFunc(c.allSyntax(), func(template *gotemplate.Template) bool { return template.Uses(names...) })
}

// IsUnrepeatable reports whether some template may give other text each time that it is rendered.
func (c *Chart) IsUnrepeatable() bool {
	return c.unrepeatable()
}

func (c *Chart) allSyntax() []*gotemplate.Template {
	return slices.Concat(c.templateSyntax(), c.inValues())
}

func (c *Chart) templateSyntax() (all []*gotemplate.Template) {
	for _, name := range c.templateNames() {
		all = append(all, c.templates[name].syntax)
	}
	return all
}

func (c *Chart) templateNames() []string {
	return slices.Sorted(maps.Keys(c.templates))
}

func (c *Chart) templatesInValues() (found []*gotemplate.Template) {
	var visit func(value any)
	visit = func(value any) {
		switch value := value.(type) {
		case string:
			if strings.Contains(value, "{{") {
				found = append(found, gotemplate.New("values.yaml", value))
			}
		case []any:
			for _, item := range value {
				visit(item)
			}
		case map[string]any:
			for _, item := range value {
				visit(item)
			}
		}
	}
	visit(c.values)
	for _, p := range c.enabled {
		visit(p.chart.Values)
	}
	return found
}
