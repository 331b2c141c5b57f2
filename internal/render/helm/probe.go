package helm

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/render/helm/sandbox"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
)

// probe makes every lookup and Capabilities test of a render succeed, and notes which template made it.
type probe struct {
	// actual is the cluster of the install, against which a success is news.
	actual      *cluster.Cluster
	apiVersions common.VersionSet
	// testedOtherwise are the APIs that the chart tests for in ways that the probe does not rewrite.
	testedOtherwise []string
	vocabulary      func() *standin.Vocabulary
	current         string
	// gates holds, for each template, what succeeded only in the probe.
	gates   map[string][]string
	lookups map[string][]Lookup
	// styles holds each template's style of stand-in, which moves on whenever one breaks it.
	styles map[string]standin.Style
}

func (p *probe) open(gate string) {
	if !slices.Contains(p.gates[p.current], gate) {
		p.gates[p.current] = append(p.gates[p.current], gate)
	}
}

func (p *probe) gaveUpOn(template string) bool {
	return p.styles[template] >= standin.Styles
}

func (p *probe) lookUp(l Lookup, found []any) []any {
	if actual := l.in(p.actual); len(actual) > 0 || p.gaveUpOn(p.current) {
		return actual
	}
	p.open(l.String())
	p.lookups[p.current] = append(p.lookups[p.current], l)
	standIn := p.vocabulary().Object(l.Kind, l.Namespace, l.Name, p.styles[p.current])
	if len(found) > 0 && l.Name != "" {
		// The release's own object, with the status that a controller would give it.
		return []any{loader.MergeMaps(standIn, found[0].(map[string]any))}
	}
	return append(found, standIn)
}

// platformGroup matches APIs that tell one kind of cluster from another, and never turn up later.
var platformGroup = regexp.MustCompile(`(^|\.)(openshift\.io|gke\.io|google\.com|k8s\.aws|amazonaws\.com|azure\.com)$`)

func mayTurnUp(api string) bool {
	group, _, hasVersion := strings.Cut(api, "/")
	return hasVersion && strings.Contains(group, ".") && !catalog.IsBuiltInGroup(group) && !platformGroup.MatchString(group)
}

func (p *probe) has(test sandbox.APITest) bool {
	p.current = test.Template
	api := test.API
	if p.apiVersions.Has(api) || p.gaveUpOn(p.current) {
		return p.apiVersions.Has(api)
	}
	if !test.Served && !mayTurnUp(api) {
		return false
	}
	p.open(fmt.Sprintf(".Capabilities.APIVersions.Has %q", api))
	return true
}

// instrument rewrites the chart's templates for the probe, and returns what restores them.
// A method cannot be replaced as a function can, so each X.Has becomes a call of the probe's own.
func (c *Chart) instrument() (restore func()) {
	originals := make([][]*common.File, len(c.enabled))
	for i, p := range c.enabled {
		originals[i] = p.chart.Templates
		p.chart.Templates = nil
		for _, file := range originals[i] {
			text := c.templates[path.Join(p.chart.ChartFullPath(), file.Name)].syntax.WithHasCalls(sandbox.HasFunction)
			if !strings.HasPrefix(path.Base(file.Name), "_") {
				text = "{{" + sandbox.EnterFunction + " .Template.Name}}" + text
			}
			p.chart.Templates = append(p.chart.Templates, &common.File{Name: file.Name, Data: []byte(text)})
		}
	}
	return func() {
		for i, p := range slices.Backward(c.enabled) {
			p.chart.Templates = originals[i]
		}
	}
}

// maxProbeRenders bounds the retries in a chart where many templates choke on the stand-ins.
const maxProbeRenders = 24

// runProbe renders until it succeeds. A template that fails gets another style of stand-in, and then none.
func (c *Chart) runProbe(request Request, after *cluster.Cluster) (p *probe, probed *Rendering, err error) {
	p = &probe{
		actual:      request.Cluster,
		apiVersions: request.Cluster.APIVersions(),
		vocabulary:  sync.OnceValue(func() *standin.Vocabulary { return standin.Learn(c.templateSyntax()) }),
		styles:      map[string]standin.Style{},
	}
	p.testedOtherwise = c.TestedAPIs()
	restore := c.instrument()
	defer restore()
	request.Cluster = after
	for range maxProbeRenders {
		p.current = ""
		p.gates = map[string][]string{}
		p.lookups = map[string][]Lookup{}
		probed, err = c.render(request, p)
		if err == nil || p.current == "" || p.gaveUpOn(p.current) {
			break
		}
		p.styles[p.current]++
	}
	return p, probed, err
}

// MayRenderLater reports whether a render that failed may succeed once its lookups find something.
func (c *Chart) MayRenderLater(attempt *Rendering, err error) bool {
	if IsPastLimit(err) {
		return false
	}
	if len(attempt.Missed) == 0 || IsRefusal(err) {
		return len(attempt.Missed) > 0
	}
	_, _, probeErr := c.runProbe(attempt.request, attempt.request.Cluster)
	return probeErr == nil
}

// gatesOf says what a template waited for. With none of its own, it read what another one looked up.
func (p *probe) gatesOf(template string) []string {
	if len(p.gates[template]) > 0 {
		return p.gates[template]
	}
	all := slices.Concat(slices.Collect(maps.Values(p.gates))...)
	slices.Sort(all)
	return slices.Compact(all)
}

// lookedUpItself is true of a template that only preserves an object which is already there.
func (p *probe) lookedUpItself(object *Object, id cluster.ID) bool {
	return slices.ContainsFunc(p.lookups[object.template], func(l Lookup) bool {
		// A lookup by name with no namespace is of a cluster-scoped kind, whose CRD may not be known.
		return p.actual.IDOf(l.Kind.GroupKind(), cmp.Or(l.Namespace, id.Namespace), l.Name) == id
	})
}
