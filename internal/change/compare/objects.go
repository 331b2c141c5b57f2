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

// changeOf also reports whether the object is a workload that restarts for a random value.
func changeOf(r revisions) (c change.Change, alwaysRestarts bool) {
	old, updated := r.old, r.updated
	object := cmp.Or(updated, old)
	before, after := cluster.Comparable(old, updated)
	from, to := sideOf(old, before), sideOf(updated, after)
	named := object.Written.MaskerOf(map[string]any{"metadata": map[string]any{
		"name": object.ID.Name, "namespace": object.ID.Namespace,
	}})
	c = change.Change{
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
		d := differ{before: from, after: to}
		c.Fields = append(c.Fields, d.fields(formOf(r.repeated, old), formOf(cmp.Or(r.twin, updated), old))...)
		c.Recreated = r.wasDeleted
		c.Images = imagesOf(from, to)
		c.Restarts = restarts(c.Recreated, c.Fields, to)
		alwaysRestarts = restarts(false, d.routine, to)
	}
	if old != nil && !r.isOnlyInUpgrade && (updated == nil || r.wasDeleted) {
		if loss, holdsData := deploy.Loss(old.Written); holdsData {
			c.Loses = loss
		}
	}
	return c, alwaysRestarts
}

// formOf returns the value of an object that may be nil, in the form in which it compares with another.
func formOf(object, other *cluster.Object) map[string]any {
	value, _ := cluster.Comparable(object, other)
	return sideOf(object, value).value
}

// contentOf returns what is written in a new object, but for a CRD, which is long.
func contentOf(object *cluster.Object) (fields []change.Field) {
	if object.Written.IsCRD() {
		return nil
	}
	value := object.Written.Value
	masker := object.Written.MaskerOf(value)
	var paths []manifest.Path
	for _, key := range []string{"labels", "annotations"} {
		paths = append(paths, manifest.Keys("metadata", key).Children(value)...)
	}
	for _, path := range append(paths, manifest.Path{}.Children(value)...) {
		key := path.LastKey()
		isRoutine := strings.HasPrefix(key, "meta.helm.sh/") || key == "app.kubernetes.io/managed-by" ||
			len(path) == 1 && slices.Contains([]string{"apiVersion", "kind", "metadata"}, key)
		if shown := masker.Value(path); !isRoutine && shown != nil {
			fields = append(fields, change.Field{Path: path.Parent().Key(masker.Key(path)).String(), After: shown})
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
func restarts(isRecreated bool, fields []change.Field, after side) bool {
	object := &manifest.Object{Value: after.value}
	spec := manifest.Spot{Object: object}.Key("spec")
	isRolled := slices.Contains([]string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}, object.GVK().GroupKind().String())
	isHeld := spec.Key("paused").Value() == true || spec.Key("updateStrategy", "type").Text() == "OnDelete"
	hasNewTemplate := slices.ContainsFunc(fields, func(field change.Field) bool {
		return strings.HasPrefix(field.Path, ".spec.template")
	})
	return isRolled && spec.Key("replicas").Value() != int64(0) && (isRecreated || hasNewTemplate && !isHeld)
}
