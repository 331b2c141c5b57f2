package release

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// appliesFromFolder reports whether this deployment applies an object of crds/.
func (d *deployment) appliesFromFolder(object *helm.Object) bool {
	switch policy := d.crdPolicy(); {
	case d.release.settings.Deployer != Flux:
		return !d.isUpgrade()
	case policy == Skip || policy == CreateReplace:
		return policy == CreateReplace
	}
	existing := d.cluster.Get(d.identify(object.Object))
	return existing == nil || existing.Origin.Guessed
}

func (d *deployment) crdPolicy() CRDPolicy {
	switch managed := d.release.settings.Managed; {
	case managed == nil:
		return ""
	case d.isUpgrade():
		return managed.UpgradeCRDs
	default:
		return managed.InstallCRDs
	}
}

// applyFolder applies crds/. Helm waits for those CRDs only after the last file, so no other object there can use them.
func (d *deployment) applyFolder() {
	if !d.isUpgrade() {
		d.result.Report(d.release.folderProblems...)
	}
	start := d.cluster.Fork()
	for _, object := range d.release.crdsFolder {
		switch {
		case !d.appliesFromFolder(object):
		case object.IsCRD():
			d.result.Report(d.definitionOf(object).Findings...)
			d.applyObject(object)
		case d.mapKind(object, start):
			d.applyObject(object)
		}
	}
}

// checkReplacement reports what is wrong with applying a CRD over a stored one.
func (d *deployment) checkReplacement(existing *cluster.Object, crd *helm.Object) {
	old, updated := existing.Definition, d.definitionOf(crd)
	if d.assumed || old == updated || old.Kind == nil || updated.Kind == nil {
		return
	}
	if d.applied[existing.ID] != nil {
		// It is only moments old, so it has no users to break. The server may still refuse the update.
		replacement := rules.Definition{Object: updated.Object, CRD: updated.CRD}
		d.result.Report(rules.UpdateRefusals(old.CRD, replacement, d.cluster.Options())...)
		return
	}
	d.result.Report(d.compare(old, updated)...)
	if d.release.settings.Deployer != Flux && !equality.Semantic.DeepEqual(old.CRD.Spec.Versions, updated.CRD.Spec.Versions) {
		d.checkVersionsOwner(existing.Written, crd)
	}
}

func (d *deployment) compare(old, updated *cluster.Definition) []finding.Finding {
	options := diff.Options{Options: d.cluster.Options(), AllowAlpha: d.release.settings.AllowAlpha}
	return diff.CRD(old.Object, updated.Object, options)
}

// checkVersionsOwner finds the conflict over spec.versions, which is one atomic field, if the CRD came with its owners.
func (d *deployment) checkVersionsOwner(existing *manifest.Object, crd *helm.Object) {
	owners, _, _ := unstructured.NestedSlice(existing.Value, "metadata", "managedFields")
	for _, entry := range owners {
		owner, _ := entry.(map[string]any)
		_, ownsVersions := manifest.Keys("fieldsV1", "f:spec", "f:versions").Get(owner)
		if manager, _ := owner["manager"].(string); ownsVersions && manager != Helm.manager() {
			d.result.Report(rules.CRDConflict(crd.Object, apiserver.Conflict{Field: ".spec.versions", Manager: manager})...)
		}
	}
}

// checkFolderChanges reports the CRDs of crds/ that the deployment leaves as the cluster has them.
func (d *deployment) checkFolderChanges() {
	for _, crd := range d.release.crdsFolder {
		definition := d.definitionOf(crd)
		id := d.identify(crd.Object)
		if d.sameChart || d.assumed || definition == nil || definition.Kind == nil || d.applied[id] != nil {
			continue
		}
		switch old := d.before.Get(id); {
		case !d.isUpgrade() && d.isManaged():
			// Which of two units creates a CRD first is their own business.
		case old == nil:
			d.report(crd, rules.CRDNotUpgraded, "this CRD is new in crds/, and an upgrade does not install it", applyFolderHint)
		case old.Definition.Kind != nil && !equality.Semantic.DeepEqual(old.Definition.CRD.Spec, definition.CRD.Spec):
			message := fmt.Sprintf("this CRD has changed, and an %s leaves the old one in the cluster", d.verb())
			d.report(crd, rules.CRDNotUpgraded, message, applyFolderHint)
			d.result.Report(d.compare(old.Definition, definition)...)
		}
	}
}

// blameStaleFolder rewords the findings of a resource that is refused only because its CRD in crds/ was not upgraded.
func (d *deployment) blameStaleFolder(object *helm.Object, findings []finding.Finding) {
	for _, crd := range d.release.crdsFolder {
		shipped := d.definitionOf(crd)
		if !shipped.Serves(object.GVK()) || shipped.Kind == nil || finding.HasError(d.dryRunWith(shipped, object)) {
			continue
		}
		for i := range findings {
			findings[i].Hint = fmt.Sprintf("it fits %s, but Helm does not upgrade crds/; %s", crd.Where(), applyFolderHint)
			if d.release.settings.Deployer == Flux && d.crdPolicy() != Skip {
				findings[i].Severity = finding.Warning
				findings[i].Hint = fmt.Sprintf("it fits %s, which only some releases of helm-controller update by default; "+
					"set spec.upgrade.crds: CreateReplace", crd.Where())
			}
		}
	}
}
