package release

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
)

func (d *deployment) isManaged() bool {
	return d.release.settings.Managed != nil
}

// effectOnKind is what an unknown kind does. Helm maps the manifest before it stores the release, and a hook after.
func (d *deployment) effectOnKind(object *helm.Object) deploy.Effect {
	if object.Role == helm.InHook {
		return deploy.Stalls
	}
	return deploy.Retries
}

func (d *deployment) postRender() {
	if !d.isManaged() || d.release.settings.Managed.PostRender == nil {
		return
	}
	rendered := make([]*manifest.Object, len(d.rendering.Objects))
	for i, object := range d.rendering.Objects {
		rendered[i] = object.Object
	}
	patched, findings := d.release.settings.Managed.PostRender(rendered)
	d.result.Report(findings...)
	if len(patched) != len(rendered) {
		return
	}
	var objects []*helm.Object
	for i, object := range d.rendering.Objects {
		if patched[i] != nil {
			changed := *object
			changed.Object = patched[i]
			objects = append(objects, &changed)
		}
	}
	d.rendering.Objects = objects
}

// concludeManaged turns what the render asked the cluster in vain into needs. err is the render's.
func (d *deployment) concludeManaged(err error) deploy.Outcome {
	chart := d.release.chart
	if err == nil {
		questions := d.unansweredQuestions(deploy.Alters)
		outcome := deploy.Outcome{Needs: slices.Concat(d.needs, questions), Opaque: len(d.rendering.Problems()) > 0}
		if len(questions) > 0 {
			outcome.Differs = d.comparer()
		}
		return outcome
	}
	switch {
	case chart.MayRenderLater(d.rendering, err):
		last := d.rendering.Missed[len(d.rendering.Missed)-1]
		d.note(finding.Unchecked, fmt.Sprintf("it does not render while %s finds nothing", last))
	case d.release.settings.Managed.Tentative && helm.IsRefusal(err):
		d.note(finding.Unchecked, "it does not take its default values: "+helm.OneLine(err))
	default:
		d.result.Report(chart.Failure(err, d.rendering))
	}
	return deploy.Outcome{Needs: d.unansweredQuestions(deploy.Blocks), Opaque: true}
}

// unansweredQuestions returns a need for each lookup that found nothing, and each API that a template tests for in vain.
func (d *deployment) unansweredQuestions(effect deploy.Effect) (needs []deploy.Need) {
	chart := d.release.chart
	for _, lookup := range d.rendering.Missed {
		id := d.before.IDOf(lookup.Kind.GroupKind(), lookup.Namespace, lookup.Name)
		needs = append(needs, deploy.Need{Object: id, Effect: effect, Optional: true, Place: d.release.atLookup(lookup)})
	}
	for _, api := range chart.TestedAPIs() {
		group, rest, _ := strings.Cut(api, "/")
		version, kind, _ := strings.Cut(rest, "/")
		tested := schema.GroupVersionKind{Group: group, Version: version, Kind: kind}
		if isServed := d.before.Serves(tested) || kind == "" && d.before.ServesGroup(tested.GroupVersion()); !isServed {
			needs = append(needs, deploy.Need{Kind: tested, Effect: effect, Optional: true, Place: chart.Finding})
		}
	}
	return needs
}

func (r *Release) atLookup(lookup helm.Lookup) deploy.Placer {
	chart := r.chart
	return func(rule finding.Rule, message, hint string) finding.Finding {
		return chart.LookupFinding(lookup, rule, message, hint)
	}
}

// comparer returns what tells how the chart renders otherwise in another cluster.
func (d *deployment) comparer() func(*cluster.Cluster) string {
	chart, first, request := d.release.chart, d.rendering, d.request(nil)
	return func(other *cluster.Cluster) string {
		request.Cluster = other
		second, err := chart.Render(request)
		if err != nil {
			return "" // Then the order that was tried is the better one.
		}
		difference := ""
		for _, document := range second.Documents {
			if len(document.Objects) == 0 || slices.Contains(first.Documents, document) {
				continue
			}
			id := document.Objects[0].ID()
			if !slices.ContainsFunc(first.Objects, func(object *helm.Object) bool { return object.ID() == id }) {
				return "leaves out " + id
			}
			if !chart.IsUnrepeatable() {
				difference = "gives another " + id
			}
		}
		return difference
	}
}
