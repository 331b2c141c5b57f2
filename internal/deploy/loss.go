package deploy

import (
	"fmt"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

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

// Delete removes an object, or reports the data that would go with it. That object stays, so that its loss is said once.
func Delete(c *cluster.Cluster, live *cluster.Object, cause, hint string) []finding.Finding {
	loss, holdsData := Loss(live.Written)
	if !holdsData {
		c.Delete(live.ID)
		return nil
	}
	c.Doom(live)
	rule, noun := rules.DataDeleted, live.Written.Kind()
	if live.Written.IsCRD() {
		rule, noun = rules.CRDDeleted, "CRD"
	}
	message := fmt.Sprintf("%s, which deletes this %s and %s", cause, noun, loss)
	return []finding.Finding{live.Written.Finding(rule, manifest.Keys("kind"), message, hint)}
}
