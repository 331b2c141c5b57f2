package cluster

import (
	"encoding/base64"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cozystack/crdgate/internal/manifest"
)

// Object is a stored object. It never changes: a write stores a new one.
type Object struct {
	ID ID
	// Written is the manifest that was last applied.
	Written *manifest.Object
	Origin  Origin
	// Definition is set for a CRD.
	Definition *Definition
}

// Origin is the way in which an object reached the cluster. The zero value is for one that was there from the start.
type Origin struct {
	Unit string
	// Tracked is set if the unit deletes the object once it no longer has it.
	Tracked bool
}

// Value returns a copy of the object as a client reads it.
func (o *Object) Value() map[string]any {
	value := runtime.DeepCopyJSON(o.Written.Value)
	if o.ID.Namespace != "" {
		manifest.Keys("metadata", "namespace").Set(value, o.ID.Namespace)
	}
	if o.Written.Text("metadata", "uid") == "" {
		manifest.Keys("metadata", "uid").Set(value, "00000000-0000-4000-8000-000000000000")
	}
	if plain, isMap := value["stringData"].(map[string]any); isMap && o.ID.GroupKind.Kind == "Secret" {
		written, _ := value["data"].(map[string]any)
		data := map[string]any{}
		maps.Copy(data, written)
		for key, text := range plain {
			data[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, text))
		}
		value["data"] = data
		delete(value, "stringData")
	}
	return value
}
