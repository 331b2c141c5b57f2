package release

import (
	"context"
	"fmt"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// postRenderStreams returns the objects that each run of the post-renderer gets.
func (d *deployment) postRenderStreams() [][]*helm.Object {
	hooks := slices.DeleteFunc(slices.Clone(d.rendering.Objects), func(object *helm.Object) bool {
		return object.Role == helm.InManifest
	})
	switch {
	case !d.action.PostRender:
		return nil
	case d.action.PostRenderHooks == profile.Combined:
		return [][]*helm.Object{slices.Concat(d.rendering.Manifest(), hooks)}
	case d.action.PostRenderHooks == profile.Separate:
		return [][]*helm.Object{d.rendering.Manifest(), hooks}
	}
	return [][]*helm.Object{d.rendering.Manifest()}
}

func (d *deployment) isPostRendered(object *helm.Object) bool {
	isSent := object.Role == helm.InManifest || object.Role == helm.InHook && d.action.PostRenderHooks != profile.NoHooks
	return d.action.PostRender && isSent
}

func (d *deployment) postRender(ctx context.Context) {
	if d.release.settings.PostRender == nil {
		return
	}
	results := map[*helm.Object]*helm.Object{}
	for _, stream := range d.postRenderStreams() {
		// An object that is there twice has its own finding, and would only stop the patches.
		stream = d.withoutRepeats(stream, func(_, _ *helm.Object) {})
		if len(stream) == 0 {
			continue
		}
		patched, findings := d.release.settings.PostRender(ctx, manifestsOf(stream))
		d.outcome.Result.Report(findings...)
		for i, object := range stream {
			results[object] = nil
			if patched[i] != nil {
				changed := *object
				changed.Object = patched[i]
				results[object] = &changed
			}
		}
	}
	var objects []*helm.Object
	for _, object := range d.rendering.Objects {
		if result, wasSent := results[object]; !wasSent {
			objects = append(objects, object)
		} else if result != nil {
			objects = append(objects, result)
		}
	}
	d.rendering.Objects = objects
}

// withoutRepeats leaves out each hook that has the name of an object before it, and passes the two to repeated.
func (d *deployment) withoutRepeats(stream []*helm.Object, repeated func(first, hook *helm.Object)) (kept []*helm.Object) {
	firsts := map[cluster.ID]*helm.Object{}
	for _, object := range stream {
		id := d.identify(object.Object)
		if first := firsts[id]; first != nil && object.Role != helm.InManifest && id.Name != "" && !object.HasUnknownID() {
			repeated(first, object)
			continue
		}
		firsts[id] = object
		kept = append(kept, object)
	}
	return kept
}

// checkPostRendering covers what kustomize, in Flux's post-renderer, takes otherwise than Helm.
func (d *deployment) checkPostRendering() {
	const refused = "Flux's post-renderer refuses that, on every retry"
	for _, stream := range d.postRenderStreams() {
		for _, object := range stream {
			d.outcome.Result.Report(rules.RepeatedKeys(object.Object, refused)...)
			d.outcome.Result.Report(rules.RewrittenDates(object.Object, "Flux's post-renderer")...)
		}
		d.withoutRepeats(stream, func(first, hook *helm.Object) {
			message := fmt.Sprintf("this hook has the name of the %s in %s; %s", first.Kind(), first.Where(), refused)
			const hint = "give it another name or, from Flux 2.9, set postRenderStrategy: nohooks"
			found := atKind(hook.Object, rules.RenderedTwice, message, hint)
			if d.env.Profile.Flux.IsAssumed {
				found.Circumstances.FluxSince = "2.9"
			}
			d.outcome.Result.Report(found)
		})
	}
}
