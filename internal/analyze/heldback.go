// Package analyze asks what a render does not show by itself.
package analyze

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// slot groups objects so that one whose name merely changes, at random or with a lookup, is not taken for a new one.
type slot struct{ template, kind string }

func slotOf(object *helm.Object) slot {
	return slot{object.Template, object.Kind()}
}

// probeComparison is an install beside a render in which all that it missed is there.
type probeComparison struct {
	chart             *helm.Resolved
	probe             *probe
	installed, probed *helm.Rendering
	after             *cluster.Cluster
	result            finding.Result
}

// HeldBack reports the objects that an install leaves out until a lookup or a Capabilities test succeeds.
// before is the cluster that it was rendered on, and after that once it has been applied.
func HeldBack(
	ctx context.Context, chart *helm.Resolved, installed *helm.Rendering, before, after *cluster.Cluster,
) (result finding.Result) {
	if len(installed.Missed) == 0 && !chart.Uses("APIVersions") {
		return result
	}
	p := newProbe(before)
	request := installed.Request
	request.Cluster = after
	probed, err := p.run(ctx, chart, request)
	if err != nil {
		const message = "cannot tell what its lookups and Capabilities tests hold back: "
		result.Note(finding.Inconclusive, chart.Place.Name, message+helm.OneLine(err))
		return result
	}
	comparison := &probeComparison{chart: chart, probe: p, installed: installed, probed: probed, after: after}
	comparison.findGained()
	comparison.noteDoubts()
	return comparison.result
}

func (c *probeComparison) identify(object *helm.Object) cluster.ID {
	return c.after.Identify(object.Object, c.installed.Request.Namespace)
}

func (c *probeComparison) findGained() {
	isInstalled := map[cluster.ID]bool{}
	surplus := map[slot]int{}
	gained := map[slot][]*helm.Object{}
	for _, object := range c.installed.Manifest() {
		isInstalled[c.identify(object)] = true
		surplus[slotOf(object)]--
	}
	for _, object := range c.probed.Manifest() {
		if id := c.identify(object); !isInstalled[id] && !c.probe.lookedUpItself(object, id) {
			gained[slotOf(object)] = append(gained[slotOf(object)], object)
		}
		surplus[slotOf(object)]++
	}
	for at, objects := range gained {
		if surplus[at] > 0 || c.areOtherDocuments(at, objects) {
			c.reportGained(at, objects)
		}
	}
}

// areOtherDocuments tells objects that take the place of others, as with if and else, from renamed ones.
func (c *probeComparison) areOtherDocuments(at slot, gained []*helm.Object) bool {
	syntax := c.chart.Template(at.template).Syntax
	unaccounted := -len(gained)
	for _, kind := range syntax.WrittenKinds() {
		if kind == at.kind {
			unaccounted++
		}
	}
	for _, object := range c.installed.Objects {
		if slotOf(object) == at {
			unaccounted--
		}
	}
	renamed := slices.ContainsFunc(gained, func(object *helm.Object) bool { return strings.Contains(object.Name(), standin.Text) })
	return unaccounted >= 0 && !syntax.IsUnrepeatable() && !renamed
}

func (c *probeComparison) reportGained(at slot, objects []*helm.Object) {
	gates := suggest.List(c.probe.gatesOf(at.template), 3)
	namedAfterStandIn := slices.ContainsFunc(objects, func(object *helm.Object) bool {
		return strings.Contains(object.Text("metadata", "namespace")+object.Name(), standin.Text)
	})
	lists := slices.ContainsFunc(c.probe.lookups[at.template], func(l helm.Lookup) bool { return l.Name == "" })
	if namedAfterStandIn && (len(objects) > 1 || lists) {
		const message = "renders a %s for each thing that it finds (%s); what turns up later gets none"
		c.note(at.template, fmt.Sprintf(message, at.kind, gates))
		return
	}
	request := c.installed.Request
	hint := fmt.Sprintf("under Flux the skip is permanent: neither the interval nor a plain flux reconcile renders again; "+
		"run flux reconcile helmrelease %s -n %s --force, or better, render it always or make the release depend on what it needs",
		suggest.Argument(request.Release), suggest.Argument(request.Namespace))
	for _, object := range objects {
		name := strings.ReplaceAll(object.Name(), standin.Text, "<looked up>")
		message := fmt.Sprintf("%s %s is left out of the install, and rendered only once this succeeds: %s",
			object.Kind(), name, cmp.Or(gates, "a Capabilities test"))
		found := object.Finding(rules.SkippedOnInstall, manifest.Keys("kind"), message, hint)
		found.Object = object.Kind() + "/" + name
		c.result.Report(found)
	}
}

// noteDoubts names the templates about which the probe proves nothing.
func (c *probeComparison) noteDoubts() {
	gives := map[string]map[cluster.ID]bool{}
	for _, object := range slices.Concat(c.installed.Objects, c.probed.Objects) {
		if gives[object.Template] == nil {
			gives[object.Template] = map[cluster.ID]bool{}
		}
		gives[object.Template][c.identify(object)] = true
	}
	broken := map[string]bool{}
	for _, document := range c.probed.Documents {
		if len(document.Problems) > 0 && !slices.Contains(c.installed.Documents, document) {
			broken[document.Template] = true
		}
	}
	const mayWait = "%s with or without a stand-in for %s; it may wait for a particular value"
	for _, template := range c.chart.Templates() {
		name := template.Name
		lookups := c.probe.lookups[name]
		switch {
		case c.probe.gaveUpOn(name) || broken[name]:
			c.note(name, "cannot tell what its lookups hold back, because it does not render with stand-ins for them")
		case len(lookups) == 0 || len(gives[name]) >= len(template.Syntax.WrittenKinds()):
		case len(gives[name]) == 0:
			c.note(name, fmt.Sprintf(mayWait, "renders nothing", lookups[0]))
		default:
			c.note(name, fmt.Sprintf(mayWait, "leaves an object out", lookups[0]))
		}
	}
}

func (c *probeComparison) note(template, message string) {
	c.result.Note(finding.Inconclusive, c.chart.Template(template).FileName(), message)
}
