package analyze

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/apiserver/catalog"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// probe makes every lookup and Capabilities test of a render succeed, and notes which template made it.
type probe struct {
	// actual is the cluster of the install, against which a success is news.
	actual      *cluster.Cluster
	apiVersions []string
	// gates holds, for each template, what succeeded only in the probe.
	gates   map[string][]string
	lookups map[string][]helm.Lookup
	// styles holds each template's style of stand-in, which moves on whenever one breaks it.
	styles map[string]standin.Style
	// withheld is a lookup that still finds nothing.
	withheld helm.Lookup
}

func (p *probe) open(template, gate string) {
	if !slices.Contains(p.gates[template], gate) {
		p.gates[template] = append(p.gates[template], gate)
	}
}

func (p *probe) gaveUpOn(template string) bool {
	return p.styles[template] >= standin.Styles
}

// Lookup implements helm.Probe.
func (p *probe) Lookup(template string, l helm.Lookup, found []*manifest.Object) ([]*manifest.Object, *standin.Style) {
	actual, _ := p.actual.Lookup(l.Kind, l.Namespace, l.Name) // The install has reported one that fails.
	if len(actual) > 0 || p.gaveUpOn(template) || l == p.withheld {
		return actual, nil
	}
	p.open(template, l.String())
	p.lookups[template] = append(p.lookups[template], l)
	return found, new(p.styles[template])
}

// platformGroup matches APIs that tell one kind of cluster from another, and never turn up later.
var platformGroup = regexp.MustCompile(`(^|\.)(openshift\.io|gke\.io|google\.com|k8s\.aws|amazonaws\.com|azure\.com)$`)

func mayTurnUp(api string) bool {
	group, _, hasVersion := strings.Cut(api, "/")
	return hasVersion && strings.Contains(group, ".") && !catalog.IsBuiltInGroup(group) && !platformGroup.MatchString(group)
}

// AwaitedAPIs returns those that a chart tests for by name, and that something could come to serve.
func AwaitedAPIs(chart *helm.Resolved) []string {
	return slices.DeleteFunc(chart.TestedAPIs(), func(api string) bool { return !mayTurnUp(api) })
}

// Has implements helm.Probe.
func (p *probe) Has(template, api string, isServed bool) bool {
	if isActual := slices.Contains(p.apiVersions, api); isActual || p.gaveUpOn(template) {
		return isActual
	}
	if !isServed && !mayTurnUp(api) {
		return false
	}
	p.open(template, fmt.Sprintf(".Capabilities.APIVersions.Has %q", api))
	return true
}

// maxProbeRenders bounds the retries in a chart where many templates choke on the stand-ins.
const maxProbeRenders = 24

func newProbe(actual *cluster.Cluster) *probe {
	return &probe{actual: actual, apiVersions: actual.APIVersions(), styles: map[string]standin.Style{}}
}

// run renders until it succeeds. A template that fails gets another style of stand-in, and then none.
func (p *probe) run(ctx context.Context, chart *helm.Resolved, request helm.Request) (probed *helm.Rendering, err error) {
	ctx = sandbox.SharingTime(ctx)
	request.Probe = p
	request.Measure = false
	// These are for the tests that do not call Has.
	request.MoreAPIs = AwaitedAPIs(chart)
	for range maxProbeRenders {
		p.gates = map[string][]string{}
		p.lookups = map[string][]helm.Lookup{}
		probed, err = chart.Render(ctx, request)
		if err == nil || probed.LastTemplate == "" || p.gaveUpOn(probed.LastTemplate) {
			break
		}
		p.styles[probed.LastTemplate]++
	}
	return probed, err
}

// Obstacle is the lookup that a render has failed for.
type Obstacle struct {
	Lookup helm.Lookup
	// IsCertain is set if the chart renders once all its lookups find something, and not without this one.
	IsCertain bool
	// IsOwn is set if the chart then gives the very object that it looks for.
	IsOwn bool
}

// FindObstacle returns nil unless a render that failed on a cluster may succeed once its lookups find something.
func FindObstacle(ctx context.Context, chart *helm.Resolved, attempt *helm.Rendering, on *cluster.Cluster, err error) *Obstacle {
	if sandbox.IsPastLimit(err) || len(attempt.Missed) == 0 {
		return nil
	}
	last := attempt.Missed[len(attempt.Missed)-1]
	probed, probeErr := newProbe(on).run(ctx, chart, attempt.Request)
	switch {
	case probeErr != nil && helm.IsRefusal(err):
		return &Obstacle{Lookup: last}
	case probeErr != nil:
		return nil
	}
	without := newProbe(on)
	without.withheld = last
	_, withoutErr := without.run(ctx, chart, attempt.Request)
	wanted := on.IDOf(last.Kind.GroupKind(), last.Namespace, last.Name)
	isWanted := func(object *helm.Object) bool { return on.Identify(object.Object, attempt.Request.Namespace) == wanted }
	return &Obstacle{Lookup: last, IsCertain: withoutErr != nil, IsOwn: slices.ContainsFunc(probed.Objects, isWanted)}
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
func (p *probe) lookedUpItself(object *helm.Object, id cluster.ID) bool {
	return slices.ContainsFunc(p.lookups[object.Template], func(l helm.Lookup) bool {
		// A lookup by name with no namespace is of a cluster-scoped kind, whose CRD may not be known.
		return p.actual.IDOf(l.Kind.GroupKind(), cmp.Or(l.Namespace, id.Namespace), l.Name) == id
	})
}
