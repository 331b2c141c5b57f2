package chart

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
)

// rendering is the output of a chart's templates.
type rendering struct {
	documents []*document
	items     []*item
	notes     string
	// found and missed are the lookups that were made.
	found, missed []lookup
}

// scene is what a render sees.
type scene struct {
	cluster *Cluster
	upgrade bool
	// probe, if set, makes lookups and Capabilities tests succeed.
	probe *probe
}

func (o Options) kubeVersion() *common.KubeVersion {
	version, _ := common.ParseKubeVersion(cmp.Or(o.KubeVersion, o.Version.String()+".0")) // It has been parsed as Version.
	return version
}

// render returns the lookups even if it fails.
func (c *loaded) render(s scene) (*rendering, error) {
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *c.kubeVersion(), s.cluster.apiVersions(c.Version)
	if s.probe != nil {
		capabilities.APIVersions = append(capabilities.APIVersions, s.probe.testedOtherwise...)
	}
	release := common.ReleaseOptions{Name: c.Release, Namespace: c.Namespace, Revision: 1, IsInstall: !s.upgrade, IsUpgrade: s.upgrade}
	if s.upgrade {
		release.Revision++
	}
	r := &rendering{}
	// The values are the same in each render, and only the first of a chart needs their schema checked.
	values, err := commonutil.ToRenderValuesWithSchemaValidation(c.root, c.Values, release, capabilities, c.valuesChecked)
	if err != nil {
		return r, err
	}
	c.valuesChecked = true
	functions := template.FuncMap{"lookup": func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		return r.lookUp(s, lookup{schema.FromAPIVersionAndKind(apiVersion, kind), namespace, name})
	}}
	if s.probe != nil {
		maps.Copy(functions, s.probe.functions())
	}
	outputs, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), c.root, values)
	if err != nil {
		return r, err
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			r.notes += outputs[name]
			continue
		}
		for _, d := range c.split(name, outputs[name]) {
			r.documents, r.items = append(r.documents, d), append(r.items, d.items...)
		}
	}
	return r, nil
}

func (r *rendering) lookUp(s scene, l lookup) (map[string]any, error) {
	found := s.cluster.find(l)
	if len(found) > 0 {
		r.found = append(r.found, l)
	} else {
		r.missed = append(r.missed, l)
	}
	if s.probe != nil {
		return l.answer(s.probe.lookUp(l, found)), nil
	}
	if api := l.kind.GroupVersion(); s.cluster.complete && len(found) == 0 && !s.cluster.servesGroup(api) {
		return nil, fmt.Errorf("the cluster does not serve %s", api)
	}
	return l.answer(found), nil
}

var templatePosition = regexp.MustCompile(`([^\s(:"]+/templates/[^:()"\n]+):(\d+)`)

// renderFailure places Helm's error at the innermost template line that it names.
func (c *loaded) renderFailure(err error, attempt *rendering) finding.Finding {
	hint := "correct the chart, or give it the values that it needs with -f or --set"
	if attempt != nil && len(attempt.missed) > 0 {
		hint = fmt.Sprintf("%s found nothing; if the cluster has that, list it with --installed, and otherwise %s", attempt.missed[len(attempt.missed)-1], hint)
	}
	found := rules.ChartRender.InFile(c.chartYAML(), "Helm cannot render the chart: "+oneLine(err), hint)
	for _, match := range templatePosition.FindAllStringSubmatch(err.Error(), -1) {
		if source, known := c.templates[match[1]]; known {
			line, _ := strconv.Atoi(match[2])
			found = source.at(line, found)
		}
	}
	return found
}

func oneLine(err error) string {
	return strings.Join(strings.Fields(err.Error()), " ")
}

// at moves a finding to a line of the file.
func (f chartFile) at(line int, found finding.Finding) finding.Finding {
	lines := strings.Split(string(f.data), "\n")
	found.File, found.Line = f.name, max(min(line, len(lines)), 1)
	text := strings.TrimRight(lines[found.Line-1], "\r")
	content := strings.TrimLeft(text, " ")
	found.Column = 1 + len(text) - len(content)
	found.Excerpt = finding.Excerpt{Before: text[:len(text)-len(content)], Marked: content[:min(len(content), 200)]}
	return found
}

// atText places a finding at the first template line that holds all the words, or else at Chart.yaml.
func (c *loaded) atText(rule finding.Rule, message, hint string, words ...string) finding.Finding {
	found := rule.InFile(c.chartYAML(), message, hint)
	for _, name := range slices.Sorted(maps.Keys(c.templates)) {
		for i, line := range strings.Split(string(c.templates[name].data), "\n") {
			if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, word) }) {
				return c.templates[name].at(i+1, found)
			}
		}
	}
	return found
}

// templateTexts returns the templates, and the values files, whose strings tpl may run.
func (c *loaded) templateTexts() (texts [][]byte) {
	for _, source := range c.templates {
		texts = append(texts, source.data)
	}
	for _, p := range c.enabled {
		for _, file := range p.Raw {
			if file.Name == "values.yaml" {
				texts = append(texts, file.Data)
			}
		}
	}
	return texts
}

func (c *loaded) mentions(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(c.templateTexts(), pattern.Match)
}
