package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	storageutil "k8s.io/kubernetes/pkg/apis/storage/util"

	"github.com/cozystack/crdgate/internal/manifest"
)

// setDefaultClass gives a new claim that names no class the default one, as the DefaultStorageClass plugin does.
// Of several the server takes the newest, which is not known, so the claim then stays without.
func (c *Cluster) setDefaultClass(claim *Object) {
	if claim.ID.GroupKind != (schema.GroupKind{Kind: "PersistentVolumeClaim"}) {
		return
	}
	path := manifest.Keys("spec", "storageClassName")
	if _, isSet := path.Get(claim.stored); isSet {
		return
	}
	var defaults []string
	for _, class := range c.List(schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}, "") {
		if storageutil.IsDefaultAnnotation(metav1.ObjectMeta{Annotations: class.Written.Annotations()}) && !class.IsAssumed() {
			defaults = append(defaults, class.ID.Name)
		}
	}
	if len(defaults) == 1 {
		path.Set(claim.stored, defaults[0])
	}
}
