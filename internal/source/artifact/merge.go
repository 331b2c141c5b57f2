package artifact

import (
	"fmt"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/cozystack/crdgate/internal/manifest"
)

// merged returns a YAML file with another merged over it. It has the place of the latter, but the lines of neither.
func merged(base, overlay *entry) *entry {
	return &entry{place: overlay.place, read: sync.OnceValues(func() ([]byte, error) {
		values := map[string]any{}
		for _, file := range []*entry{base, overlay} {
			if err := mergeFile(values, file); err != nil {
				return nil, err
			}
		}
		return yaml.Marshal(values)
	})}
}

func mergeFile(values map[string]any, file *entry) error {
	if file.isFolder() {
		return fmt.Errorf("cannot merge a file into the folder %s", file.place)
	}
	data, err := file.read()
	if err != nil {
		return err
	}
	text, err := manifest.NewFile(file.place.String(), data)
	if err != nil {
		return err
	}
	for _, document := range text.Documents() {
		decoded, unreadable := document.Decode()
		if unreadable != nil {
			return fmt.Errorf("cannot merge %w", unreadable)
		}
		entries, isMap := decoded.Value.(map[string]any)
		if !isMap && decoded.Value != nil {
			return fmt.Errorf("cannot merge %s: it is not a map", file.place)
		}
		mergeMaps(values, entries)
	}
	return nil
}

// mergeMaps merges maps at any depth. Any other value, a list or null too, replaces what was there.
func mergeMaps(into, from map[string]any) {
	for key, value := range from {
		existing, wasMap := into[key].(map[string]any)
		entries, isMap := value.(map[string]any)
		if wasMap && isMap {
			mergeMaps(existing, entries)
		} else {
			into[key] = value
		}
	}
}
