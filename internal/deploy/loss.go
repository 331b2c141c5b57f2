package deploy

import "github.com/cozystack/crdgate/internal/manifest"

// Loss says what is lost for good when an object is deleted, if anything is.
func Loss(object *manifest.Object) (what string, holdsData bool) {
	if object.IsCRD() {
		return "all its objects", true
	}
	switch object.GVK().GroupKind().String() {
	case "Namespace":
		return "everything in it", true
	case "PersistentVolumeClaim", "PersistentVolume":
		return "the data on it", true
	case "StatefulSet.apps":
		policy := object.Text("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
		return "its claims, as its retention policy says", policy == "Delete"
	}
	return "", false
}
