package cluster

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/manifest"
)

// Lookup answers a template's lookup with copies of the objects as a client reads them. An empty name asks for a list.
// It fails for an API that is known not to be served.
func (c *Cluster) Lookup(kind schema.GroupVersionKind, namespace, name string) (found []*manifest.Object, err error) {
	for _, object := range c.find(kind.GroupKind(), namespace, name) {
		found = append(found, c.Read(object))
	}
	if api := kind.GroupVersion(); len(found) == 0 && c.IsComplete() && !c.ServesGroup(api) {
		return nil, fmt.Errorf("the cluster does not serve %s", api)
	}
	return found, nil
}

func (c *Cluster) find(kind schema.GroupKind, namespace, name string) []*Object {
	if name == "" {
		return c.List(kind, namespace)
	}
	if object := c.Get(c.IDOf(kind, namespace, name)); object != nil {
		return []*Object{object}
	}
	if namespace != "" || c.Kind(kind) != nil {
		return nil
	}
	// The scope of an unknown kind is unknown too, so its objects may have been given a namespace that they lack.
	for _, object := range c.List(kind, "") {
		if object.ID.Name == name {
			return []*Object{object}
		}
	}
	return nil
}
