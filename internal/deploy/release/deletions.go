package release

import (
	"fmt"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

const resourcePolicy = "helm.sh/resource-policy"

// policyOf reads the annotation where Helm does: on the live object.
func policyOf(live *cluster.Object) string {
	return (&manifest.Object{Value: live.Value()}).Annotations()[resourcePolicy]
}

// keepingPolicy carries over the annotation that someone else put on a CRD, as the server's merge would.
func keepingPolicy(existing *cluster.Object, crd *manifest.Object) *manifest.Object {
	if existing == nil || existing.Origin != (cluster.Origin{}) {
		return crd
	}
	policy := existing.Written.Annotations()[resourcePolicy]
	if policy == "" {
		return crd
	}
	return withMetadata(crd, "annotations", map[string]any{resourcePolicy: policy})
}

// deleteLeftovers removes what the old manifest had and the new one lacks.
func (d *deployment) deleteLeftovers() {
	if len(d.rendering.Problems()) > 0 {
		return // The upgrade fails before it deletes, and the unreadable document may be the object.
	}
	remaining := map[cluster.ID]bool{}
	for _, object := range d.rendering.Manifest() {
		remaining[d.identify(object.Object)] = true
	}
	for _, old := range d.previous.Objects {
		id := d.identify(old)
		live := d.before.Get(id)
		if remaining[id] || live == nil || policyOf(live) == "keep" {
			continue
		}
		// What is reported stays in the model, so that its loss has no further findings.
		if loss, holdsData := deploy.Loss(old); holdsData {
			d.cluster.Doom(live)
			d.reportDeletion(old, loss, policyOf(live))
		} else {
			d.cluster.Delete(id)
		}
	}
}

func (d *deployment) reportDeletion(old *manifest.Object, loss, policy string) {
	rule, noun := rules.DataDeleted, old.Kind()
	if old.IsCRD() {
		rule, noun = rules.CRDDeleted, "CRD"
	}
	const keep = `ship the annotation "` + resourcePolicy + `: keep" on it one release ahead`
	message := fmt.Sprintf("the upgrade to %s deletes this %s and %s, because it is no longer in the manifest",
		d.release.place, noun, loss)
	hint := keep + ", and remove, rename or move it only in the release after"
	if d.sameChart {
		message = fmt.Sprintf("this %s is rendered on install but not on upgrade, so the next upgrade deletes it and %s", noun, loss)
		hint = "render it always under one name, or " + keep
	}
	if strings.EqualFold(strings.TrimSpace(policy), "keep") {
		hint = fmt.Sprintf("%q does not protect it, only lower-case keep does; %s", policy, hint)
	}
	d.outcome.Result.Report(atKind(old, rule, message, hint))
}

// Uninstall deletes a release, and reports the data that goes with it. cause says what leads to that.
func Uninstall(c *cluster.Cluster, namespace, name, cause string) (findings []finding.Finding) {
	record := IDOf(namespace, name)
	for _, old := range c.Record(record).Objects {
		live := c.Get(c.Identify(old, namespace))
		// An uninstall reads the manifest, and takes the word in any case.
		if live == nil || strings.EqualFold(strings.TrimSpace(old.Annotations()[resourcePolicy]), "keep") {
			continue
		}
		hint := `ship the annotation "` + resourcePolicy + `: keep" on it one release ahead`
		findings = append(findings, deploy.Delete(c, live, cause, hint)...)
	}
	c.SetRecord(record, cluster.Record{})
	return findings
}
