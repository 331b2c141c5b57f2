package release

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/analyze"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// inPlatform is the setting of a release among other units, any of which may provide what it lacks.
type inPlatform struct{}

func (inPlatform) lacksKind(d *deployment, object *helm.Object) bool {
	// Helm maps the manifest before it stores the release, and a hook after.
	effect := deploy.FailsAndRetries
	if object.Role == helm.InHook {
		effect = deploy.FailsPermanently
	}
	d.need(deploy.Need{Kind: object.GVK(), Effect: effect, Place: deploy.At(object.Object, manifest.Keys("kind"))})
	return true
}

func (inPlatform) lacksObject(d *deployment, object *helm.Object, required cluster.Requirement, _ string) {
	isCertain := d.release.chart.Certainty(object)
	isOwnNamespace := required.ID == cluster.ID{GroupKind: cluster.NamespaceKind, Name: d.release.settings.Namespace}
	if isCertain != nil && !isCertain(required.Path) && !isOwnNamespace {
		return
	}
	d.need(deploy.Need{Object: required.ID, Effect: deploy.FailsPermanently, Place: deploy.At(object.Object, required.Path)})
}

func (inPlatform) lacksAPI(d *deployment, lookup helm.Lookup) {
	d.need(deploy.Need{Kind: lookup.Kind, Effect: deploy.FailsAndRetries, Place: d.release.atLookup(lookup)})
}

// ownsCRDs is false, since which of two units creates a CRD first is their own business.
func (inPlatform) ownsCRDs() bool {
	return false
}

// conclude turns what the render asked the cluster in vain into needs.
func (inPlatform) conclude(ctx context.Context, d *deployment, err error) {
	if err == nil {
		questions := d.unansweredQuestions(deploy.RendersDifferently)
		d.need(questions...)
		if len(questions) > 0 {
			d.outcome.Differs = d.comparer()
		}
		d.outcome.Add(GapsOf(d.rendering, d.rendering.Problems()))
		return
	}
	d.outcome.Needs = nil
	if !sandbox.IsPastLimit(err) {
		d.outcome.Needs = d.unansweredQuestions(deploy.CannotRender)
	}
	chart := d.release.chart
	switch obstacle := analyze.FindObstacle(ctx, chart, d.rendering, d.before, err); {
	case obstacle != nil:
		unchecked := deploy.Unchecked(deploy.NeedsLookup, obstacle.Lookup.String())
		if !obstacle.IsCertain {
			unchecked.Gaps[0].Doubt = "the cause may be another, as it stops with: " + helm.OneLine(err)
		}
		d.outcome.Add(unchecked)
		// Its need is the last of those for lookups.
		need := &d.outcome.Needs[len(d.rendering.Missed)-1]
		isCertain := obstacle.IsCertain && !helm.IsFromUnknown(err)
		need.IsOwn = isCertain && obstacle.IsOwn
		need.Optional = !need.IsOwn && (!isCertain || need.Object.GroupKind.Kind != "ConfigMap" || need.Object.Name == "")
	case helm.IsFromUnknown(err):
		d.outcome.Add(deploy.Unchecked(deploy.UnknownValues, "without them, "+helm.OneLine(err)))
	case d.release.settings.ValuesAreAssumed && helm.IsRefusal(err):
		d.outcome.Add(deploy.Unchecked(deploy.NeedsValues, helm.OneLine(err)))
	default:
		d.outcome.Add(deploy.Refused(chart.Failure(err, d.rendering)))
	}
}

func (d *deployment) need(needs ...deploy.Need) {
	d.outcome.Needs = append(d.outcome.Needs, needs...)
}

// unansweredQuestions returns a need for each lookup that found nothing, and each API that a template tests for in vain.
func (d *deployment) unansweredQuestions(effect deploy.Effect) (needs []deploy.Need) {
	chart := d.release.chart
	for _, lookup := range d.rendering.Missed {
		id := d.before.IDOf(lookup.Kind.GroupKind(), lookup.Namespace, lookup.Name)
		needs = append(needs, deploy.Need{Object: id, Effect: effect, Optional: true, Place: d.release.atLookup(lookup)})
	}
	for _, api := range analyze.AwaitedAPIs(chart) {
		tested := cluster.ParseAPI(api)
		if isServed := d.before.Serves(tested) || tested.Kind == "" && d.before.ServesGroup(tested.GroupVersion()); !isServed {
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
func (d *deployment) comparer() func(context.Context, *cluster.Cluster) string {
	chart, first, request := d.release.chart, d.rendering, d.request(nil)
	request.Measure = false
	return func(ctx context.Context, other *cluster.Cluster) string {
		request.Cluster = other
		second, err := chart.Render(ctx, request)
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
