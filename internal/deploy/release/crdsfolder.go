package release

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/cozystack/crdgate/internal/diff"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
)

// appliesFromFolder reports whether this deployment applies an object of crds/.
func (d *deployment) appliesFromFolder(object *helm.Object) bool {
	if d.action.OnlyCRDs && !object.IsCRD() {
		return false
	}
	if d.action.CRDs != profile.Create {
		return d.action.CRDs == profile.CreateReplace
	}
	existing := d.cluster.Get(d.identify(object.Object))
	return existing == nil || existing.IsAssumed()
}

// applyFolder applies crds/. Helm waits for those CRDs only after the last file, so no other object there can use them.
func (d *deployment) applyFolder(ctx context.Context) {
	if !d.isUpgrade() {
		d.outcome.Result.Report(d.release.folderProblems...)
	}
	for _, object := range d.release.crdsFolder {
		if d.action.OnlyCRDs && d.action.CRDs != profile.Skip && !object.IsCRD() {
			message := fmt.Sprintf("Flux takes only CRDs from crds/, and never applies this %s", object.Kind())
			found := atKind(object.Object, rules.CRDNotInstalled, message, "move it to templates/")
			if !d.release.settings.IsRemote && !object.InSubchart {
				found.Severity = finding.Error
			}
			if d.env.Profile.Flux.IsAssumed {
				found.Circumstances.FluxSince = "2.8.8"
			}
			d.outcome.Result.Report(found)
		}
	}
	d.applier.Define(manifestsOf(d.release.crdsFolder), d.action.CRDMethod)
	start := d.cluster.Fork()
	isWanted := func(object *helm.Object) bool {
		return d.appliesFromFolder(object) && (object.IsCRD() || d.mapKind(object, start))
	}
	d.apply(ctx, d.release.crdsFolder, isWanted, nil)
}

// checkFolderChanges reports the CRDs of crds/ that the deployment leaves as the cluster has them.
func (d *deployment) checkFolderChanges() {
	for _, crd := range d.release.crdsFolder {
		definition := d.definitionOf(crd)
		id := d.identify(crd.Object)
		if d.sameChart || d.seeded || definition == nil || definition.Kind == nil || d.applier.HasStored(id) {
			continue
		}
		switch old := d.before.Get(id); {
		case !d.isUpgrade() && !d.release.setting.ownsCRDs():
		case old == nil:
			isWanted := d.release.settings.Actions.Install.CRDs != profile.Skip
			d.reportLeftOld(crd, "this CRD is new in crds/, and an upgrade does not install it", isWanted)
		case old.Definition.Kind != nil && !equality.Semantic.DeepEqual(old.Definition.CRD.Spec, definition.CRD.Spec):
			message := fmt.Sprintf("this CRD has changed, and an %s leaves the old one in the cluster", d.verb())
			d.reportLeftOld(crd, message, old.Origin.Unit == d.release.ID())
			d.outcome.Result.Report(diff.CRD(old.Definition.Object, definition.Object, d.cluster.Options())...)
		}
	}
}

// reportLeftOld gives an error where one setting in the tree would mend it. isOwn says that no other unit looks after the CRD.
func (d *deployment) reportLeftOld(crd *helm.Object, message string, isOwn bool) {
	found := atKind(crd.Object, rules.CRDNotUpgraded, message, applyFolderHint)
	// Some charts have a hook that applies their own crds/.
	isCRDJob := func(object *helm.Object) bool {
		return object.Kind() == "Job" && object.Hook != nil && strings.Contains(object.Name(), "crd")
	}
	hasJob := d.action.Hooks && slices.ContainsFunc(d.rendering.Objects, isCRDJob)
	if remedy := d.release.settings.UpgradeCRDs; remedy != "" && isOwn && !hasJob {
		found.Severity = finding.Error
		found.Hint = remedy
		found.Group = remedy
	}
	d.outcome.Result.Report(found)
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
			if d.action.CRDs != profile.Skip && d.action.Method == profile.ServerSide {
				findings[i].Severity = finding.Warning
				findings[i].Hint = fmt.Sprintf("it fits %s, which only some releases of helm-controller update by default; "+
					"set spec.upgrade.crds: CreateReplace", crd.Where())
			}
		}
	}
}
