package worker

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
)

// Input is a chart with values.
type Input struct {
	Digest      string
	Values      map[string]any
	KubeVersion string
	// Key is the same for equal inputs.
	Key string
}

// Outline is what Helm makes of a chart before it renders.
type Outline struct {
	// Parts are the chart and its subcharts, each before those within it.
	Parts []Part
	// InValues are the values that tpl could run.
	InValues []string
	// RemoteSchemas are the URLs that its values schemas refer to, which are not fetched.
	RemoteSchemas []string
	Switches      []Switch
}

// Switch is a value that turns a subchart on and off. Subchart is the path of that one's values.
type Switch struct {
	Path, Subchart []string
}

// Part is a chart or a subchart.
type Part struct {
	Name string
	// FullPath starts the names of its templates, and Folder the paths of its files in the whole chart.
	FullPath, Folder string
	Disabled         bool
	Templates, Files []PartFile
}

// PartFile is a file of a part.
type PartFile struct {
	Name string
	// Packed is the content of one that is in an archive, which the parent does not have.
	Packed []byte
	// IsCRD is set for those that Helm installs before it renders.
	IsCRD bool
}

// resolved is a chart with the subcharts that its values enable.
type resolved struct {
	key        string
	chart      *helmchart.Chart
	disabled   []placedChart
	switches   []Switch
	references *references
	vocabulary func() *standin.Vocabulary
}

// lastResolved spares the renders of one release from resolving it again.
var lastResolved *resolved

// resolve does what helm install does before it renders.
func resolve(input Input) (*resolved, error) {
	if lastResolved != nil && lastResolved.key == input.Key {
		return lastResolved, nil
	}
	loaded, err := chartOf(input.Digest)
	if err != nil {
		return nil, err
	}
	root := copyOf(loaded)
	if err := checkInstallable(root, input.KubeVersion); err != nil {
		return nil, err
	}
	all := withSubcharts(root, "")
	switches := switchesOf(root, nil)
	if err := chartutil.ProcessDependencies(root, input.Values); err != nil {
		return nil, err
	}
	r := &resolved{key: input.Key, chart: root, switches: switches, references: newReferences(all)}
	enabled := withSubcharts(root, "")
	isEnabled := map[string]bool{}
	for _, p := range enabled {
		isEnabled[p.folder] = true
		r.references.prepare(p.chart)
	}
	r.disabled = slices.DeleteFunc(all, func(p placedChart) bool { return isEnabled[p.folder] })
	r.vocabulary = sync.OnceValue(func() *standin.Vocabulary { return standin.Learn(syntaxOf(enabled)) })
	lastResolved = r
	return r, nil
}

// switchesOf takes a chart that still has all its dependencies, and the path of its values.
func switchesOf(chart *helmchart.Chart, prefix []string) (switches []Switch) {
	for _, dependency := range chart.Metadata.Dependencies {
		own := append(slices.Clip(prefix), cmp.Or(dependency.Alias, dependency.Name))
		for condition := range strings.FieldsFuncSeq(dependency.Condition, func(r rune) bool { return r == ',' || r == ' ' }) {
			switches = append(switches, Switch{slices.Concat(prefix, strings.Split(condition, ".")), own})
		}
		for _, tag := range dependency.Tags {
			switches = append(switches, Switch{[]string{"tags", tag}, own})
		}
	}
	for _, subchart := range chart.Dependencies() {
		switches = append(switches, switchesOf(subchart, append(slices.Clip(prefix), subchart.Name()))...)
	}
	return switches
}

func checkInstallable(root *helmchart.Chart, kubeVersion string) error {
	parsed, err := common.ParseKubeVersion(kubeVersion)
	if err != nil {
		return err
	}
	for _, dependency := range root.Metadata.Dependencies {
		if !slices.ContainsFunc(root.Dependencies(), func(sub *helmchart.Chart) bool { return sub.Name() == dependency.Name }) {
			return fmt.Errorf("%s is in Chart.yaml, but not in charts/; run helm dependency build", dependency.Name)
		}
	}
	if wanted := root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, parsed.String()) {
		return fmt.Errorf("the chart requires kubeVersion %s, and this is %s; set --kube-version", wanted, parsed)
	}
	return nil
}

func syntaxOf(charts []placedChart) (templates []*gotemplate.Template) {
	for _, p := range charts {
		for _, file := range p.chart.Templates {
			templates = append(templates, gotemplate.New(path.Join(p.chart.ChartFullPath(), file.Name), string(file.Data)))
		}
	}
	return templates
}
