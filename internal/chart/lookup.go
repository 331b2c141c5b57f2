package chart

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/manifest"
)

// lookup is one call of the template function. An empty name asks for a list.
type lookup struct {
	kind            schema.GroupVersionKind
	namespace, name string
}

func (l lookup) String() string {
	return fmt.Sprintf("lookup %q %q %q %q", l.kind.GroupVersion(), l.kind.Kind, l.namespace, l.name)
}

// find returns the objects that a lookup gets, as the server would hand them back.
func (c *Cluster) find(l lookup) (found []any) {
	wanted := c.identityOf(l.kind.GroupKind(), l.namespace, l.name)
	var matches []identity
	for id := range c.objects {
		if id == wanted || l.name == "" && id.GroupKind == wanted.GroupKind && (wanted.namespace == "" || id.namespace == wanted.namespace) {
			matches = append(matches, id)
		}
	}
	slices.SortFunc(matches, func(a, b identity) int { return strings.Compare(a.String(), b.String()) })
	for _, id := range matches {
		found = append(found, asStored(c.objects[id], id))
	}
	return found
}

func asStored(i *item, id identity) map[string]any {
	stored := runtime.DeepCopyJSON(i.Value)
	if id.namespace != "" {
		manifest.Keys("metadata", "namespace").Set(stored, id.namespace)
	}
	if i.Text("metadata", "uid") == "" {
		manifest.Keys("metadata", "uid").Set(stored, "00000000-0000-4000-8000-000000000000")
	}
	if plain, isMap := stored["stringData"].(map[string]any); isMap && id.Kind == "Secret" {
		data, _ := stored["data"].(map[string]any)
		for key, value := range plain {
			plain[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, value))
		}
		stored["data"] = loader.MergeMaps(data, plain)
		delete(stored, "stringData")
	}
	return stored
}

// answer shapes what was found as Helm's lookup does.
func (l lookup) answer(found []any) map[string]any {
	switch {
	case l.name == "":
		return map[string]any{"apiVersion": l.kind.GroupVersion().String(), "kind": l.kind.Kind + "List", "metadata": map[string]any{}, "items": append([]any{}, found...)}
	case len(found) == 0:
		return map[string]any{}
	}
	return found[0].(map[string]any)
}
