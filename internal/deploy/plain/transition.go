package plain

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
)

// Transitions returns one for each object that differs from the old files. Each is in a cluster of its own, since
// nothing says which of the files go into one.
func (f Files) Transitions(ctx context.Context, env deploy.Env, old Files) (all []*deploy.Transition) {
	before, after := old.objects(ctx, env), f.objects(ctx, env)
	ch := newChange(env.Cluster, before, after)
	isPaired := map[*manifest.Object]bool{}
	for _, object := range after {
		previous := ch.previous[object]
		isPaired[previous] = true
		if previous == nil || !reflect.DeepEqual(previous.Value, object.Value) {
			all = append(all, ch.transition(previous, object))
		}
	}
	for _, object := range before {
		if !isPaired[object] && !isMarkedToStay(object) {
			all = append(all, ch.transition(object, nil))
		}
	}
	return all
}

func (f Files) objects(ctx context.Context, env deploy.Env) []*manifest.Object {
	env = env.On(env.Cluster.Fork())
	_, _ = f.Seed(ctx, env) // The upgrade has reported what cannot be read.
	return env.Cluster.Record(f.ID()).Objects
}

// transition takes nil for the side that lacks the object.
func (ch change) transition(old, updated *manifest.Object) *deploy.Transition {
	var id cluster.ID
	write := func(c *cluster.Cluster, object *manifest.Object, crds definitions) {
		crds.putFor(object, c)
		w := writeOf(object)
		w.DryRun = false
		w.Alone = false
		w.Users = cluster.PastUsers
		id = c.Write(w).ID
	}
	before := ch.start.Fork()
	if old != nil {
		write(before, old, ch.oldCRDs)
	}
	t := deploy.NewTransition("", before)
	if updated != nil {
		write(t.After, updated, ch.newCRDs)
	} else {
		t.After.Delete(id)
	}
	t.Units[id] = "files"
	return t
}

// isMarkedToStay reports whether Helm, Flux or Argo CD is told not to delete an object.
func isMarkedToStay(object *manifest.Object) bool {
	const fluxKey = "kustomize.toolkit.fluxcd.io/prune"
	annotations := object.Annotations()
	return annotations["helm.sh/resource-policy"] == "keep" ||
		slices.Contains([]string{annotations[fluxKey], object.Text("metadata", "labels", fluxKey)}, "disabled") ||
		strings.Contains(annotations["argocd.argoproj.io/sync-options"], "Prune=false")
}
