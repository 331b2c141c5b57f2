package helm

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/source"
)

// part is the chart or one of its subcharts.
type part struct {
	chart  *helmchart.Chart
	folder source.Place
	// moved has the real places of the files that were copied into the folder.
	moved map[source.Place]source.Place
}

func (p part) withSubcharts() []part {
	var children []part
	for _, sub := range p.chart.Dependencies() {
		children = append(children, part{chart: sub, folder: p.folder.Join(subchartFolder(p.chart, sub)), moved: p.moved})
	}
	slices.SortStableFunc(children, func(a, b part) int { return strings.Compare(a.folder.Name, b.folder.Name) })
	parts := []part{p}
	for _, child := range children {
		parts = append(parts, child.withSubcharts()...)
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
		isDefinition, _ := path.Match("charts/*/Chart.yaml", file.Name)
		if isDefinition && bytes.Equal(file.Data, definition) {
			return path.Dir(file.Name)
		}
		if path.Dir(file.Name) == "charts" && path.Ext(file.Name) == ".tgz" && chartName(file.Name) == original.Name {
			folder = path.Join(file.Name, original.Name)
		}
	}
	return folder
}

// chartFile is a file of the chart, at the place that a person would open.
type chartFile struct {
	place source.Place
	data  []byte
}

func (p part) file(file *common.File) chartFile {
	place := p.folder.Join(file.Name)
	return chartFile{place: cmp.Or(p.moved[place], place), data: file.Data}
}

func (f chartFile) text() *manifest.File {
	return &manifest.File{Name: f.place.Name, Revision: f.place.Revision, Text: string(f.data)}
}

// finding reports a mistake of the file as a whole.
func (f chartFile) finding(rule finding.Rule, message, hint string) finding.Finding {
	found := rule.InFile(f.place.Name, message, hint)
	found.Revision = f.place.Revision
	return found
}

// findingAt reports a mistake at a line of the file.
func (f chartFile) findingAt(line int, rule finding.Rule, message, hint string) finding.Finding {
	const longestExcerpt = 200
	lines := strings.Split(string(f.data), "\n")
	found := f.finding(rule, message, hint)
	found.Line = max(min(line, len(lines)), 1)
	text := strings.TrimRight(lines[found.Line-1], "\r")
	content := strings.TrimLeft(text, " ")
	indent := text[:len(text)-len(content)]
	found.Column = 1 + len(indent)
	if !manifest.MayHoldSecret(string(f.data)) {
		found.Excerpt = finding.Excerpt{Before: indent, Marked: content[:min(len(content), longestExcerpt)]}
	}
	return found
}

// Finding reports a mistake of the chart as a whole, at its Chart.yaml.
func (c *Chart) Finding(rule finding.Rule, message, hint string) finding.Finding {
	return chartFile{place: c.root.folder.Join("Chart.yaml")}.finding(rule, message, hint)
}
