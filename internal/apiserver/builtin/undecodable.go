package builtin

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// findUndecodable finds the values that do not decode, such as a bad quantity, by decoding each branch alone:
// the decoder's errors name no field.
func (e *endpoint) findUndecodable(written map[string]any) field.ErrorList {
	return e.blame(nil, written, func(value any) error {
		_, err := e.decode(e.kind, value.(map[string]any))
		return err
	})
}

// blame takes a function that decodes an object which has nothing but a value at the path.
func (e *endpoint) blame(path *field.Path, value any, decodeAlone func(value any) error) field.ErrorList {
	err := decodeAlone(value)
	if err == nil {
		return nil
	}
	var errs field.ErrorList
	if entries, isMap := value.(map[string]any); isMap && decodeAlone(map[string]any{}) == nil {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			decodeEntry := func(child any) error { return decodeAlone(map[string]any{key: child}) }
			errs = append(errs, e.blame(childPath(path, key), entries[key], decodeEntry)...)
		}
	}
	if items, isList := value.([]any); isList && decodeAlone([]any{}) == nil {
		decodeItem := func(item any) error { return decodeAlone([]any{item}) }
		for i, item := range items {
			errs = append(errs, e.blame(path.Index(i), item, decodeItem)...)
		}
	}
	if errs != nil {
		return errs
	}
	if e.kind.Kind == "Secret" {
		value = field.OmitValueType{}
	}
	return field.ErrorList{field.Invalid(path, value, err.Error())}
}
