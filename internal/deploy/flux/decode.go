package flux

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/manifest"
)

// Decode reads an object into its Go type.
func Decode[T any](value map[string]any) (typed T, err error) {
	text, err := json.Marshal(value)
	if err != nil {
		return typed, err
	}
	err = json.Unmarshal(text, &typed)
	return typed, err
}

// decodeSound leaves out the values that do not fit the type. Each is unknown, or has a finding from whoever applied it.
func decodeSound[T any](value map[string]any) T {
	typed, err := Decode[T](value)
	if err == nil {
		return typed
	}
	sound := runtime.DeepCopyJSON(value)
	var prune func(path manifest.Path)
	prune = func(path manifest.Path) {
		own, _ := path.Get(sound)
		if fits[T](path, own) {
			return
		}
		for _, child := range path.Children(sound) {
			prune(child)
		}
		if !fits[T](path, own) {
			path.Delete(sound)
		}
	}
	for _, path := range (manifest.Path{}).Children(sound) {
		prune(path)
	}
	typed, _ = Decode[T](sound) // What is left fits.
	return typed
}

// fits reports whether an object that has nothing but a value at a path decodes.
func fits[T any](path manifest.Path, value any) bool {
	for _, step := range slices.Backward(path) {
		if step.IsIndex {
			value = []any{value}
		} else {
			value = map[string]any{step.Key: value}
		}
	}
	object, _ := value.(map[string]any)
	_, err := Decode[T](object)
	return err == nil
}
