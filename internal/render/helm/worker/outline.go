package worker

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"
)

// placedChart is a chart or a subchart, with its folder in the whole chart.
type placedChart struct {
	chart  *helmchart.Chart
	folder string
}

func withSubcharts(chart *helmchart.Chart, folder string) []placedChart {
	var children []placedChart
	for _, sub := range chart.Dependencies() {
		children = append(children, placedChart{chart: sub, folder: path.Join(folder, subchartFolder(chart, sub))})
	}
	slices.SortStableFunc(children, func(a, b placedChart) int { return strings.Compare(a.folder, b.folder) })
	all := []placedChart{{chart, folder}}
	for _, child := range children {
		all = append(all, withSubcharts(child.chart, child.folder)...)
	}
	return all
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
		isDefinition, _ := path.Match("charts/*/Chart.yaml", file.Name)
		if isDefinition && bytes.Equal(file.Data, definition) {
			return path.Dir(file.Name)
		}
		if path.Dir(file.Name) == "charts" && path.Ext(file.Name) == ".tgz" && NameOf(file.Name) == original.Name {
			folder = path.Join(file.Name, original.Name)
		}
	}
	return folder
}

var archiveSuffix = regexp.MustCompile(`(-v?\d+\.\d+.*)?\.tgz$`)

// NameOf returns the name of the chart in a folder or an archive, as far as its path tells.
func NameOf(path string) string {
	return archiveSuffix.ReplaceAllString(filepath.Base(path), "")
}

func outline(input Input) (Outline, error) {
	if lastResolved != nil && len(lastResolved.references.remote) > 0 {
		lastResolved = nil // They may have been fetched since.
	}
	r, err := resolve(input)
	if err != nil {
		return Outline{}, err
	}
	o := Outline{Switches: r.switches, RemoteSchemas: r.references.remote, InValues: templatesIn(input.Values)}
	files := fileIndex{unpacked: map[string][]byte{}, isCRD: map[*common.File]bool{}}
	for _, file := range r.chart.Raw {
		files.unpacked[file.Name] = file.Data
	}
	for _, crd := range r.chart.CRDObjects() {
		files.isCRD[crd.File] = true
	}
	for _, p := range withSubcharts(r.chart, "") {
		o.Parts = append(o.Parts, files.partOf(p))
		o.InValues = append(o.InValues, templatesIn(p.chart.Values)...)
	}
	for _, p := range r.disabled {
		part := files.partOf(p)
		part.Disabled = true
		o.Parts = append(o.Parts, part)
	}
	slices.Sort(o.InValues)
	o.InValues = slices.Compact(o.InValues)
	return o, nil
}

type fileIndex struct {
	unpacked map[string][]byte
	isCRD    map[*common.File]bool
}

func (index fileIndex) partOf(p placedChart) Part {
	list := func(files []*common.File) (listed []PartFile) {
		for _, file := range files {
			each := PartFile{Name: file.Name, IsCRD: index.isCRD[file]}
			delete(index.isCRD, file) // Two aliases of a subchart share it.
			if !bytes.Equal(index.unpacked[path.Join(p.folder, file.Name)], file.Data) {
				each.Packed = file.Data
			}
			listed = append(listed, each)
		}
		return listed
	}
	return Part{
		Name: p.chart.Name(), FullPath: p.chart.ChartFullPath(), Folder: p.folder,
		Templates: list(p.chart.Templates), Files: list(p.chart.Files),
	}
}

func templatesIn(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, "{{") {
			texts = append(texts, value)
		}
	case []any:
		for _, item := range value {
			texts = append(texts, templatesIn(item)...)
		}
	case map[string]any:
		for _, item := range value {
			texts = append(texts, templatesIn(item)...)
		}
	}
	return texts
}
