package decode

import (
	"slices"

	"github.com/cozystack/crdgate/internal/manifest"
)

// Undecodable is a value that keeps a CRD from decoding.
type Undecodable struct {
	Path manifest.Path
	Err  error
}

// FindUndecodable finds those values by decoding each branch alone: the decoder's errors name no
// property and no list index.
func FindUndecodable(object map[string]any) []Undecodable {
	return blame(nil, object)
}

func blame(path manifest.Path, value any) (found []Undecodable) {
	err := decodeAlone(path, value)
	if err == nil {
		return nil
	}
	if entries, isMap := value.(map[string]any); isMap && decodeAlone(path, map[string]any{}) == nil {
		for key, child := range entries {
			found = append(found, blame(path.Key(key), child)...)
		}
	}
	if items, isList := value.([]any); isList && decodeAlone(path, []any{}) == nil {
		for i, child := range items {
			found = append(found, blame(path.Index(i), child)...)
		}
	}
	if found == nil {
		return []Undecodable{{Path: path, Err: err}}
	}
	return found
}

func decodeAlone(path manifest.Path, value any) error {
	for _, step := range slices.Backward(path) {
		if step.IsIndex {
			value = []any{value}
		} else {
			value = map[string]any{step.Key: value}
		}
	}
	_, err := CRD(value.(map[string]any))
	return err
}
