package chart

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

var testsCapabilities = regexp.MustCompile(`APIVersions`)

// slot groups objects so that one whose name merely changes, at random or with a lookup, is not taken for a new one.
type slot struct{ template, kind string }

// checkGatedObjects compares the install with a render in which all that it missed is there.
func (d *deployment) checkGatedObjects() {
	if len(d.missed) == 0 && !d.mentions(testsCapabilities) {
		return
	}
	p, probed, err := d.runProbe()
	if err != nil {
		d.note(finding.Inconclusive, "cannot tell what its lookups and Capabilities tests hold back: "+oneLine(err))
		return
	}
	installed, surplus, gained := map[identity]bool{}, map[slot]int{}, map[slot][]*item{}
	for _, i := range d.manifest() {
		installed[d.cluster.identify(i, d.Namespace)] = true
		surplus[slot{i.template, i.Kind()}]--
	}
	for _, i := range probed.manifest() {
		if id := d.cluster.identify(i, d.Namespace); !installed[id] && !p.lookedUpItself(i, id) {
			gained[slot{i.template, i.Kind()}] = append(gained[slot{i.template, i.Kind()}], i)
		}
		surplus[slot{i.template, i.Kind()}]++
	}
	for at, items := range gained {
		if surplus[at] > 0 || d.areOtherDocuments(at, items) {
			d.reportGated(p, at, items)
		}
	}
	d.noteDoubts(p, probed)
}

var (
	writtenKind  = regexp.MustCompile(`(?m)^kind: *["']?(\w*)`)
	unrepeatable = regexp.MustCompile(`\b(rand\w+|uuidv4|now)\b`)
)

// areOtherDocuments tells objects that take the place of others, as with if and else, from renamed ones.
func (d *deployment) areOtherDocuments(at slot, gained []*item) bool {
	source, unaccounted := d.templates[at.template].data, -len(gained)
	for _, match := range writtenKind.FindAllSubmatch(source, -1) {
		if string(match[1]) == at.kind {
			unaccounted++
		}
	}
	for _, i := range d.items {
		if (slot{i.template, i.Kind()}) == at {
			unaccounted--
		}
	}
	return unaccounted >= 0 && !unrepeatable.Match(source) && !slices.ContainsFunc(gained, func(i *item) bool { return strings.Contains(i.Name(), standInText) })
}

func (d *deployment) reportGated(p *probe, at slot, items []*item) {
	gates := suggest.List(p.gatesOf(at.template), 3)
	namedAfterStandIn := slices.ContainsFunc(items, func(i *item) bool {
		return strings.Contains(i.Text("metadata", "namespace")+i.Name(), standInText)
	})
	if namedAfterStandIn && (len(items) > 1 || slices.ContainsFunc(p.lookups[at.template], func(l lookup) bool { return l.name == "" })) {
		d.noteOn(at.template, fmt.Sprintf("renders a %s for each thing that it finds (%s); what turns up later gets none", at.kind, gates))
		return
	}
	for _, i := range items {
		name := strings.ReplaceAll(i.Name(), standInText, "<looked up>")
		found := i.report(rules.SkippedOnInstall, fmt.Sprintf("%s %s is left out of the install, and rendered only once this succeeds: %s", i.Kind(), name, cmp.Or(gates, "a Capabilities test")),
			fmt.Sprintf("under Flux the skip is permanent: neither the interval nor a plain flux reconcile renders again; "+
				"run flux reconcile helmrelease %s -n %s --force, or better, render it always or make the release depend on what it needs",
				suggest.Argument(d.Release), suggest.Argument(d.Namespace)))
		found.Object = i.Kind() + "/" + name
		d.Report(found)
	}
}

// noteDoubts names the templates about which the probe proves nothing.
func (d *deployment) noteDoubts(p *probe, probed *rendering) {
	gives, broken := map[string]map[string]bool{}, map[string]bool{}
	for _, i := range slices.Concat(d.items, probed.items) {
		if gives[i.template] == nil {
			gives[i.template] = map[string]bool{}
		}
		gives[i.template][d.cluster.identify(i, d.Namespace).String()] = true
	}
	for _, document := range probed.documents {
		if len(document.problems) > 0 && !slices.Contains(d.documents, document) {
			broken[document.template] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.templates)) {
		switch {
		case p.attempts[name] >= standInStyles || broken[name]:
			d.noteOn(name, "cannot tell what its lookups hold back, because it does not render with stand-ins for them")
		case len(p.lookups[name]) > 0 && len(gives[name]) == 0 && bytes.Contains(d.templates[name].data, []byte("kind:")):
			d.noteOn(name, fmt.Sprintf("renders nothing with or without a stand-in for %s; it may wait for a particular value", p.lookups[name][0]))
		case len(p.lookups[name]) > 0 && len(gives[name]) < len(writtenKind.FindAll(d.templates[name].data, -1)):
			d.noteOn(name, fmt.Sprintf("leaves an object out with or without a stand-in for %s; it may wait for a particular value", p.lookups[name][0]))
		}
	}
}

func (d *deployment) noteOn(template, message string) {
	d.Notes = append(d.Notes, finding.Note{Kind: finding.Inconclusive, File: d.templates[template].name, Message: message})
}
