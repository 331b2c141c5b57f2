package kustomize

import (
	"io"
	"log"
	"maps"
	"os"
	"sync"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/cozystack/crdgate/internal/manifest"
)

// running guards the process's streams, and the schema that kustomize keeps in a global.
var running sync.Mutex

func (s *survey) run(folder string) ([]*resource.Resource, error) {
	running.Lock()
	defer running.Unlock()
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	if s.usesDeprecated {
		// kustomize writes about such fields straight to os.Stderr. A nil file refuses the write.
		stderr := os.Stderr
		defer func() { os.Stderr = stderr }()
		os.Stderr = nil
	}
	built, err := buildKeepingSchema(s.files, mounted(folder))
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
}

func valueOf(built *resource.Resource) (map[string]any, error) {
	text, err := built.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var value map[string]any
	err = json.Unmarshal(text, &value)
	return value, err
}

// withCommonMetadata returns an object's value with the labels and annotations of a commonMetadata, which win over its own.
func withCommonMetadata(value map[string]any, common manifest.Spot) map[string]any {
	value = maps.Clone(value)
	for _, key := range []string{"labels", "annotations"} {
		added, _ := common.Key(key).Value().(map[string]any)
		metadata, hasMetadata := value["metadata"].(map[string]any)
		if len(added) == 0 || !hasMetadata {
			continue
		}
		own, _ := metadata[key].(map[string]any)
		all := map[string]any{}
		maps.Copy(all, own)
		maps.Copy(all, added)
		metadata = maps.Clone(metadata)
		metadata[key] = all
		value["metadata"] = metadata
	}
	return value
}
