package compare

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/change"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/secret"
)

// side is one revision of an object. The zero value is one that is not there.
type side struct {
	written *manifest.Object
	value   map[string]any
	masker  manifest.Masker
}

// sideOf leaves out what the server keeps for itself.
func sideOf(object *cluster.Object, value map[string]any) side {
	if object == nil {
		return side{}
	}
	value = maps.Clone(value)
	delete(value, "status")
	if metadata, isMap := value["metadata"].(map[string]any); isMap {
		metadata = maps.Clone(metadata)
		for _, key := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
			delete(metadata, key)
		}
		if annotations, isMap := metadata["annotations"].(map[string]any); isMap {
			annotations = maps.Clone(annotations)
			delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")
			delete(annotations, "deprecated.daemonset.template.generation")
			metadata["annotations"] = annotations
		}
		value["metadata"] = metadata
	}
	return side{written: object.Written, value: value, masker: object.Written.MaskerOf(value)}
}

// spot is a place in a side. Its value is nil if nothing is there.
type spot struct {
	path  manifest.Path
	value any
}

func (s spot) key(key string) spot {
	entries, _ := s.value.(map[string]any)
	return spot{s.path.Key(key), entries[key]}
}

func (s spot) item(index int) spot {
	items, _ := s.value.([]any)
	if index < 0 || index >= len(items) {
		return spot{}
	}
	return spot{s.path.Index(index), items[index]}
}

// indexOf finds the item of a list that has some value under a key.
func (s spot) indexOf(key string, value any) int {
	items, _ := s.value.([]any)
	return slices.IndexFunc(items, func(item any) bool { return spot{value: item}.key(key).value == value })
}

// differ finds the fields in which two sides differ. twin is the new side with other random values.
type differ struct {
	before, after, twin side
	found               []change.Field
}

func (d *differ) fields() []change.Field {
	d.compare("", spot{value: d.before.value}, spot{value: d.after.value}, spot{value: d.twin.value})
	d.compareEncrypted()
	return d.found
}

// compare takes the path as reports show it.
func (d *differ) compare(label string, before, after, twin spot) {
	if reflect.DeepEqual(before.value, after.value) || isEmpty(before.value) && isEmpty(after.value) && isOptional(after.path) {
		return
	}
	old, wasMap := before.value.(map[string]any)
	updated, isMap := after.value.(map[string]any)
	oldItems, wasList := before.value.([]any)
	items, isList := after.value.([]any)
	switch {
	case wasMap && isMap, isOptional(after.path) && (wasMap || before.value == nil) && (isMap || after.value == nil):
		for _, key := range slices.Sorted(maps.Keys(union(old, updated))) {
			d.compare(label+d.keyLabel(before.key(key), after.key(key)), before.key(key), after.key(key), twin.key(key))
		}
	case wasList && isList && manifest.IdentifyingKey(oldItems, items) != "":
		d.compareByName(label, manifest.IdentifyingKey(oldItems, items), before, after, twin)
	case wasList && isList && len(oldItems) == len(items):
		for i := range items {
			d.compare(fmt.Sprintf("%s[%d]", label, i), before.item(i), after.item(i), twin.item(i))
		}
	case !differsByChance(d.before.plain(before), d.after.plain(after), d.twin.plain(twin)):
		d.add(label, before, after)
	}
}

// isOptional reports whether a path leads to a map whose keys are listed one by one, even if one side lacks it all.
func isOptional(path manifest.Path) bool {
	return slices.Contains([]string{"labels", "annotations", "data", "binaryData"}, path.LastKey())
}

func isEmpty(value any) bool {
	entries, isMap := value.(map[string]any)
	return value == nil || isMap && len(entries) == 0
}

func union(a, b map[string]any) map[string]any {
	all := map[string]any{}
	maps.Copy(all, a)
	maps.Copy(all, b)
	return all
}

func (d *differ) keyLabel(before, after spot) string {
	key := after.path.LastKey()
	isSecret := func(s side, at spot) bool { return at.value != nil && s.masker.Key(at.path) != key }
	if isSecret(d.before, before) || isSecret(d.after, after) {
		key = secret.Mask
	}
	return manifest.Keys(key).String()
}

// compareByName pairs the items of two lists by their values under a key.
func (d *differ) compareByName(label, key string, before, after, twin spot) {
	nameOf := func(s side, item spot) any { return s.masker.Value(item.key(key).path) }
	var oldOrder, order []any
	var indexes []int
	for i := range after.value.([]any) {
		item := after.item(i)
		name := item.key(key).value
		index := before.indexOf(key, name)
		own := fmt.Sprintf("%s[%s=%v]", label, key, nameOf(d.after, item))
		d.compare(own, before.item(index), item, twin.item(twin.indexOf(key, name)))
		if index >= 0 {
			indexes = append(indexes, index)
			order = append(order, nameOf(d.after, item))
		}
	}
	for i := range before.value.([]any) {
		if item := before.item(i); after.indexOf(key, item.key(key).value) < 0 {
			d.add(fmt.Sprintf("%s[%s=%v]", label, key, nameOf(d.before, item)), item, spot{})
		} else {
			oldOrder = append(oldOrder, nameOf(d.before, item))
		}
	}
	if !slices.IsSorted(indexes) {
		d.found = append(d.found, change.Field{Path: fmt.Sprintf("%s[*].%s", label, key), Before: oldOrder, After: order})
	}
}

func (d *differ) add(label string, before, after spot) {
	field := change.Field{Path: label}
	if before.value != nil {
		field.Before = d.before.masker.Value(before.path)
	}
	if after.value != nil {
		field.After = d.after.masker.Value(after.path)
	}
	// A value that is secret on one side says too much about the other.
	if field.Before == secret.Mask && field.After != nil || field.After == secret.Mask && field.Before != nil {
		field.Before, field.After = secret.Mask, secret.Mask
	}
	d.found = append(d.found, field)
}

// plain returns the value at a spot, and that of a Secret's key decoded.
func (s side) plain(at spot) any {
	if at.value != nil && len(at.path) == 2 && at.path.InSecretData(s.value) {
		return manifest.DataOf(s.value)[at.path.LastKey()]
	}
	return at.value
}

// compareEncrypted finds the values that are the same stand-in on both sides, and that the files have in other ciphertext.
func (d *differ) compareEncrypted() {
	for _, mark := range d.after.written.Marks {
		isSame := func(old manifest.Mark) bool { return old.Cipher != "" && slices.Equal(old.Path, mark.Path) }
		index := slices.IndexFunc(d.before.written.Marks, isSame)
		if mark.Cipher == "" || index < 0 || d.before.written.Marks[index].Cipher == mark.Cipher {
			continue
		}
		path := mark.Path
		if path.InSecretData(d.after.value) {
			path = slices.Concat(manifest.Keys("data"), path[1:])
		}
		field := change.Field{Path: path.Stable(d.after.written.Value), Before: secret.Mask, After: secret.Mask}
		if !slices.ContainsFunc(d.found, func(other change.Field) bool { return other.Path == field.Path }) {
			d.found = append(d.found, field)
		}
	}
}
