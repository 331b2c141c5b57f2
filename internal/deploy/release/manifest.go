package release

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// applyManifest applies the tracked objects, and reports those that are there twice.
func (d *deployment) applyManifest(ctx context.Context, tracked []*helm.Object) {
	firsts := map[cluster.ID]*helm.Object{}
	d.apply(ctx, tracked, nil, func(object *helm.Object, answer cluster.Answer) {
		if first := firsts[answer.ID]; first == nil || answer.ID.Name == "" || object.HasUnknownID() {
			firsts[answer.ID] = object
		} else {
			d.reportTwice(first, object, answer.Previous)
		}
	})
}

func (d *deployment) reportTwice(first, second *helm.Object, before *cluster.Object) {
	twice := fmt.Sprintf("this %s is also rendered from %s", second.Kind(), first.Where())
	const hint = "keep one, or give them different names"
	lost, isLost := firstLoss(nil, before.Value(), d.cluster.Get(before.ID).Value())
	switch {
	case d.action.PostRender:
		d.report(second, rules.RenderedTwice, twice+"; Flux's post-renderer refuses that, on every retry", hint)
	case d.action.Method == profile.ClientSide && d.before.Get(before.ID) == nil:
		d.report(second, rules.RenderedTwice, twice+"; client-side apply creates both, and the second already exists", hint)
	case isLost:
		d.report(second, rules.RenderedTwice, fmt.Sprintf("%s; one copy overwrites the other, whose %s is lost", twice, lost), hint)
	case second.IsCRD():
		message := fmt.Sprintf("this CRD is also rendered from %s; Helm 4 applies both, and Helm 3 fails", first.Where())
		d.outcome.Result.Report(atKind(second.Object, rules.CRDOwnership, message, "keep one").AsWarning())
	default:
		message := twice + "; Helm 4 applies both, but Helm 3 and Flux fail"
		d.outcome.Result.Report(atKind(second.Object, rules.RenderedTwice, message, hint).AsWarning())
	}
}

// firstLoss returns a place at which before has something that after lacks.
func firstLoss(path manifest.Path, before, after any) (manifest.Path, bool) {
	switch before := before.(type) {
	case map[string]any:
		entries, _ := after.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(before)) {
			isBookkeeping := len(path) == 1 && path.LastKey() == "metadata" && key != "labels" && key != "annotations"
			if lost, isLost := firstLoss(path.Key(key), before[key], entries[key]); isLost && !isBookkeeping {
				return lost, true
			}
		}
		return nil, false
	case []any:
		items, _ := after.([]any)
		for i, item := range before {
			isKept := func(other any) bool {
				_, isLost := firstLoss(path, item, other)
				return !isLost
			}
			if !slices.ContainsFunc(items, isKept) {
				return path.Index(i), true
			}
		}
		return nil, false
	}
	return path, before != nil && !reflect.DeepEqual(before, after)
}
