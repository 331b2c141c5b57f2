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
// nothing says which of the files go into one. The last names the changed files that cannot be read.
func (f Files) Transitions(ctx context.Context, env deploy.Env, old Files) (all []*deploy.Transition) {
	before, wasUnread := old.objects(ctx, env)
	after, unread := f.objects(ctx, env)
	wasUnread, unread = withoutSame(wasUnread, unread), withoutSame(unread, wasUnread)
	ch := newChange(env.Cluster, before, after)
	isPaired := map[*manifest.Object]bool{}
	for _, object := range after {
		previous := ch.previous[object]
		isPaired[previous] = true
		isNew := previous == nil && !mayHold(wasUnread, object)
		if isNew || previous != nil && !reflect.DeepEqual(previous.Value, object.Value) {
			all = append(all, ch.transition(previous, object))
		}
	}
	for _, object := range before {
		if !isPaired[object] && !isMarkedToStay(object) && !mayHold(unread, object) {
			all = append(all, ch.transition(object, nil))
		}
	}
	hidden := deploy.NewTransition("", ch.start)
	for _, file := range wasUnread {
		hidden.Unseen[file.Name] = "in the base, it cannot be read as it is"
	}
	for _, file := range unread {
		hidden.Unseen[file.Name] = "it cannot be read as it is"
	}
	return append(all, hidden)
}

// objects also returns the files in which more may be hiding.
func (f Files) objects(ctx context.Context, env deploy.Env) ([]*manifest.Object, []*manifest.File) {
	objects, _, scanned := f.collect(ctx, env) // The upgrade has reported what is wrong.
	return objects, unreadFiles(f.Sources, scanned)
}

func mayHold(unread []*manifest.File, object *manifest.Object) bool {
	return slices.ContainsFunc(unread, func(file *manifest.File) bool {
		namesIt := strings.Contains(file.Text, object.Kind()) && strings.Contains(file.Text, object.Name())
		return namesIt || file.Name == object.FileName()
	})
}

// withoutSame leaves out the files that the other side has with the same text.
func withoutSame(own, others []*manifest.File) []*manifest.File {
	return slices.DeleteFunc(slices.Clone(own), func(file *manifest.File) bool {
		return slices.ContainsFunc(others, func(other *manifest.File) bool { return other.Text == file.Text })
	})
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
