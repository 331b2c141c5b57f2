package chart

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// probe makes every lookup and Capabilities test of a render succeed, and notes which template made it.
type probe struct {
	// actual is the cluster of the install, against which a success is news.
	actual      *Cluster
	apiVersions common.VersionSet
	// testedOtherwise are the APIs that the chart tests for in ways that the probe does not rewrite.
	testedOtherwise []string
	vocabulary      func() *vocabulary
	current         string
	// gates holds, for each template, what succeeded only in the probe.
	gates   map[string][]string
	lookups map[string][]lookup
	// attempts counts, for each template, the stand-ins that have broken it.
	attempts map[string]int
}

func (p *probe) functions() template.FuncMap {
	return template.FuncMap{
		"crdgateEnter": func(name string) string { p.current = name; return "" },
		"crdgateHas":   p.has,
	}
}

func (p *probe) open(gate string) {
	if !slices.Contains(p.gates[p.current], gate) {
		p.gates[p.current] = append(p.gates[p.current], gate)
	}
}

func (p *probe) gaveUp() bool {
	return p.attempts[p.current] >= standInStyles
}

func (p *probe) lookUp(l lookup, found []any) []any {
	if actual := p.actual.find(l); len(actual) > 0 || p.gaveUp() {
		return actual
	}
	p.open(l.String())
	p.lookups[p.current] = append(p.lookups[p.current], l)
	standIn := p.vocabulary().standIn(l, p.attempts[p.current])
	if len(found) > 0 && l.name != "" {
		// The release's own object, with the status that a controller would give it.
		return []any{loader.MergeMaps(standIn, found[0].(map[string]any))}
	}
	return append(found, standIn)
}

// platformGroup matches APIs that tell one kind of cluster from another, and never turn up later.
var platformGroup = regexp.MustCompile(`(^|\.)(openshift\.io|gke\.io|google\.com|k8s\.aws|amazonaws\.com|azure\.com)$`)

func mayTurnUp(api string) bool {
	group, _, hasVersion := strings.Cut(api, "/")
	return hasVersion && strings.Contains(group, ".") && !isBuiltIn(group) && !platformGroup.MatchString(group)
}

func (p *probe) has(served common.VersionSet, api string) bool {
	if p.apiVersions.Has(api) || p.gaveUp() {
		return p.apiVersions.Has(api)
	}
	if !served.Has(api) && !mayTurnUp(api) {
		return false
	}
	p.open(fmt.Sprintf(".Capabilities.APIVersions.Has %q", api))
	return true
}

// A method cannot be replaced as a function can, so the probe turns X.Has into a call of its own.
var hasCall = regexp.MustCompile(`([\s({|])([$.][\w.]*)\.Has([\s)}])`)

var (
	membershipTest = regexp.MustCompile(`\b[hH]as\s`)
	apiName        = regexp.MustCompile(`[a-z0-9.-]+/v\d\w*(/\w+)?`)
)

// apisTestedOtherwise finds the APIs that are named in tests such as: has "example.com/v1" .Capabilities.APIVersions
func (c *loaded) apisTestedOtherwise() (apis []string) {
	for _, text := range c.templateTexts() {
		if !testsCapabilities.Match(text) {
			continue
		}
		for _, test := range action.FindAllString(string(text), -1) {
			if membershipTest.MatchString(test) {
				apis = append(apis, apiName.FindAllString(test, -1)...)
			}
		}
	}
	return slices.DeleteFunc(apis, func(api string) bool { return !mayTurnUp(api) })
}

// instrumented runs work with the chart's templates rewritten for the probe.
func (c *loaded) instrumented(work func()) {
	for _, p := range c.enabled {
		original := p.Templates
		defer func() { p.Templates = original }()
		p.Templates = nil
		for _, file := range original {
			text := string(file.Data)
			if strings.Contains(text, "APIVersions") {
				text = hasCall.ReplaceAllString(text, "${1}crdgateHas $2$3")
			}
			if !strings.HasPrefix(path.Base(file.Name), "_") {
				text = "{{crdgateEnter .Template.Name}}" + text
			}
			p.Templates = append(p.Templates, &common.File{Name: file.Name, Data: []byte(text)})
		}
	}
	work()
}

// maxProbeRenders bounds the retries in a chart where many templates choke on the stand-ins.
const maxProbeRenders = 24

// runProbe renders until it succeeds. A template that fails gets another style of stand-in, and then none.
func (d *deployment) runProbe() (p *probe, probed *rendering, err error) {
	p = &probe{actual: d.before, apiVersions: d.before.apiVersions(d.Version), vocabulary: sync.OnceValue(d.readVocabulary), attempts: map[string]int{}}
	p.testedOtherwise = d.apisTestedOtherwise()
	d.instrumented(func() {
		for range maxProbeRenders {
			p.current, p.gates, p.lookups = "", map[string][]string{}, map[string][]lookup{}
			if probed, err = d.render(scene{cluster: d.cluster, probe: p}); err == nil || p.current == "" || p.gaveUp() {
				return
			}
			p.attempts[p.current]++
		}
	})
	return p, probed, err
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
func (p *probe) lookedUpItself(i *item, id identity) bool {
	return slices.ContainsFunc(p.lookups[i.template], func(l lookup) bool {
		// A lookup by name with no namespace is of a cluster-scoped kind, whose CRD may not be known.
		return p.actual.identityOf(l.kind.GroupKind(), cmp.Or(l.namespace, id.namespace), l.name) == id
	})
}
