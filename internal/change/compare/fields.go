package compare

import (
	"encoding/base64"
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

// spots are the same place in each of an object's revisions.
type spots struct {
	before, after, repeated, twin spot
}

func (s spots) each(step func(spot) spot) spots {
	return spots{step(s.before), step(s.after), step(s.repeated), step(s.twin)}
}

// differ finds the fields in which two sides differ.
type differ struct {
	before, after side
	// hasRepeated is set if it is known what an upgrade to the old side gives.
	hasRepeated bool
	// found are the changes, and routine the paths of those that any upgrade makes.
	found, routine []change.Field
}

// fields takes the values of revisions.repeated, which may be nil, and of revisions.twin.
func (d *differ) fields(repeated, twin map[string]any) []change.Field {
	d.hasRepeated = repeated != nil
	d.compare("", spots{spot{value: d.before.value}, spot{value: d.after.value}, spot{value: repeated}, spot{value: twin}})
	d.compareEncrypted()
	return d.found
}

// compare takes the path as reports show it.
func (d *differ) compare(label string, at spots) {
	before, after := at.before, at.after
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
			own := at.each(func(s spot) spot { return s.key(key) })
			d.compare(label+d.keyLabel(own.before, own.after), own)
		}
	case wasList && isList && manifest.IdentifyingKey(oldItems, items) != "":
		d.compareByName(label, manifest.IdentifyingKey(oldItems, items), at)
	case wasList && isList && len(oldItems) == len(items):
		for i := range items {
			d.compare(fmt.Sprintf("%s[%d]", label, i), at.each(func(s spot) spot { return s.item(i) }))
		}
	case d.isRoutine(at):
		d.routine = append(d.routine, change.Field{Path: label})
	default:
		d.add(label, before, after)
	}
}

// isRoutine reports whether an upgrade to the old side would change a value just as much.
func (d *differ) isRoutine(at spots) bool {
	if !d.hasRepeated {
		return false
	}
	// The data of a Secret is compared as text.
	if at.after.path.InSecretData(d.after.value) {
		at = at.each(func(s spot) spot {
			if encoded, isText := s.value.(string); isText {
				decoded, _ := base64.StdEncoding.DecodeString(encoded) // One that does not decode has a finding.
				s.value = string(decoded)
			}
			return s
		})
	}
	return reflect.DeepEqual(at.repeated.value, at.after.value) ||
		differsByChance(draws{at.before.value, at.repeated.value}, draws{at.after.value, at.twin.value})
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
func (d *differ) compareByName(label, key string, at spots) {
	before, after := at.before, at.after
	nameOf := func(s side, item spot) any { return s.masker.Value(item.key(key).path) }
	var oldOrder, order []any
	var indexes []int
	for i := range after.value.([]any) {
		item := after.item(i)
		name := item.key(key).value
		index := before.indexOf(key, name)
		own := fmt.Sprintf("%s[%s=%v]", label, key, nameOf(d.after, item))
		d.compare(own, at.each(func(s spot) spot { return s.item(s.indexOf(key, name)) }))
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

// compareEncrypted finds the values that are the same stand-in on both sides, and that the files have in other ciphertext.
func (d *differ) compareEncrypted() {
	for _, path := range d.after.written.Reencrypted(d.before.written) {
		if path.InSecretData(d.after.value) {
			path = slices.Concat(manifest.Keys("data"), path[1:])
		}
		field := change.Field{Path: path.Stable(d.after.written.Value), Before: secret.Mask, After: secret.Mask}
		if !slices.ContainsFunc(d.found, func(other change.Field) bool { return other.Path == field.Path }) {
			d.found = append(d.found, field)
		}
	}
}
