package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/change"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/workload"
)

// changesOf takes the cluster after the same transition with other random values, or nil.
func changesOf(t *deploy.Transition, redrawn *cluster.Cluster) (changes []change.Change) {
	after, wasDeleted := settled(t.After)
	drawn := drawnNames(t, redrawn)
	for id, unit := range t.Units {
		old, updated := t.Before.Get(id), after.Get(id)
		if old != nil && old.IsAssumed() {
			old = nil // It only stood for what a unit now applies.
		}
		if old == updated || drawn[id] || old == nil && t.WasHidden[unit] {
			continue
		}
		var twin *cluster.Object
		if redrawn != nil {
			twin = redrawn.Get(id)
		}
		c := changeOf(old, updated, twin, wasDeleted[id])
		c.Cluster, c.Unit = t.Name, unit
		if c.Action != change.Update || len(c.Fields) > 0 || c.Loses != "" {
			changes = append(changes, c)
		}
	}
	return changes
}

// settled returns a cluster without what it keeps only to spare findings, and all that was deleted on the way to it.
func settled(c *cluster.Cluster) (*cluster.Cluster, map[cluster.ID]bool) {
	without, wasDeleted := c.Fork(), map[cluster.ID]bool{}
	for _, each := range c.Changes() {
		gone := cmp.Or(each.Deleted, each.Doomed)
		if gone == nil {
			continue
		}
		wasDeleted[gone.ID] = true
		if without.Get(gone.ID) == each.Doomed {
			without.Delete(gone.ID)
		}
	}
	return without, wasDeleted
}

// drawnNames returns the objects whose names are random: each that another draw lacks, and one that it replaces.
func drawnNames(t *deploy.Transition, redrawn *cluster.Cluster) map[cluster.ID]bool {
	drawn := map[cluster.ID]bool{}
	if redrawn == nil {
		return drawn
	}
	ids := slices.SortedFunc(maps.Keys(t.Units), func(a, b cluster.ID) int { return cmp.Compare(a.String(), b.String()) })
	for _, id := range ids {
		if t.Before.Get(id) != nil || t.After.Get(id) == nil || redrawn.Get(id) != nil {
			continue
		}
		isReplaced := func(old cluster.ID) bool {
			isGone := t.Before.Get(old) != nil && t.After.Get(old) == nil
			return isGone && !drawn[old] && old.GroupKind == id.GroupKind && t.Units[old] == t.Units[id] && len(old.Name) == len(id.Name)
		}
		if index := slices.IndexFunc(ids, isReplaced); index >= 0 {
			drawn[id], drawn[ids[index]] = true, true
		}
	}
	return drawn
}

// changeOf takes nil for a side that lacks the object, and for a twin that there is not.
func changeOf(old, updated, twin *cluster.Object, wasDeleted bool) change.Change {
	object := cmp.Or(updated, old)
	before, after := cluster.Comparable(old, updated)
	from, to := sideOf(old, before), sideOf(updated, after)
	named := object.Written.MaskerOf(map[string]any{"metadata": map[string]any{
		"name": object.ID.Name, "namespace": object.ID.Namespace,
	}})
	c := change.Change{
		Action:    change.Update,
		Object:    fmt.Sprint(object.ID.GroupKind.Kind, "/", named.Value(manifest.Keys("metadata", "name"))),
		Namespace: fmt.Sprint(named.Value(manifest.Keys("metadata", "namespace"))),
		File:      fileOf(object),
		Fields:    []change.Field{},
		IsCRD:     object.Written.IsCRD(),
	}
	switch {
	case updated == nil:
		c.Action = change.Delete
	case old == nil:
		c.Action = change.Create
		c.Fields = append(c.Fields, contentOf(updated)...)
		c.Images = imagesOf(from, to)
	default:
		d := differ{before: from, after: to, twin: to}
		if twin != nil {
			_, other := cluster.Comparable(old, twin)
			d.twin = sideOf(twin, other)
		}
		c.Fields = append(c.Fields, d.fields()...)
		c.Recreated = wasDeleted
		c.Images = imagesOf(from, to)
		c.Restarts = restarts(c, to)
	}
	if old != nil && (updated == nil || wasDeleted) {
		if loss, holdsData := deploy.Loss(old.Written); holdsData {
			c.Loses = loss
		}
	}
	return c
}

// contentOf returns what is written in a new object, but for a CRD, which is long.
func contentOf(object *cluster.Object) (fields []change.Field) {
	if object.Written.IsCRD() {
		return nil
	}
	value := object.Written.Value
	masker := object.Written.MaskerOf(value)
	for _, key := range slices.Sorted(maps.Keys(value)) {
		if path := manifest.Keys(key); !slices.Contains([]string{"apiVersion", "kind", "metadata"}, key) && value[key] != nil {
			fields = append(fields, change.Field{Path: manifest.Keys(masker.Key(path)).String(), After: masker.Value(path)})
		}
	}
	return fields
}

// imagesOf returns those that the new side brings.
func imagesOf(before, after side) (images []change.Image) {
	old := before.images()
	updated := after.images()
	for _, container := range slices.Sorted(maps.Keys(updated)) {
		image := change.Image{Before: old[container], After: updated[container]}
		if image.Before != image.After && !slices.Contains(images, image) {
			images = append(images, image)
		}
	}
	return images
}

// images are by the names of their containers.
func (s side) images() map[string]string {
	images := map[string]string{}
	if template, hasOne := workload.TemplateOf(&manifest.Object{Value: s.value}); hasOne {
		for _, container := range workload.Containers(template) {
			if image := container.Key("image"); image.Text() != "" {
				images[container.Key("name").Text()] = fmt.Sprint(s.masker.Value(image.Path))
			}
		}
	}
	return images
}

// restarts reports whether a controller replaces the running Pods of an updated workload.
func restarts(c change.Change, after side) bool {
	object := &manifest.Object{Value: after.value}
	spec := manifest.Spot{Object: object}.Key("spec")
	isRolled := slices.Contains([]string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}, object.GVK().GroupKind().String())
	isHeld := spec.Key("paused").Value() == true || spec.Key("updateStrategy", "type").Text() == "OnDelete"
	hasNewTemplate := slices.ContainsFunc(c.Fields, func(field change.Field) bool {
		return strings.HasPrefix(field.Path, ".spec.template")
	})
	return isRolled && spec.Key("replicas").Value() != int64(0) && (c.Recreated || hasNewTemplate && !isHeld)
}
