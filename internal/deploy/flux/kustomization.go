package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/meta"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
)

// kustomization is the unit of a Flux Kustomization.
type kustomization struct {
	controller *Controller
	object     *manifest.Object
	id         cluster.ID
	spec       kustomizev1.KustomizationSpec
	// isEntry is set for the one that the platform starts with, and isPlain if its folder has nothing to do with Flux.
	isEntry, isPlain bool
}

func (c *Controller) newKustomization(object *manifest.Object, id cluster.ID) (*kustomization, error) {
	typed, err := Decode[kustomizev1.Kustomization](object.Value)
	return &kustomization{controller: c, object: object, id: id, spec: typed.Spec}, err
}

func (k *kustomization) Name() string {
	return unitName(kustomizationKind.Kind, k.id.Namespace, k.id.Name)
}

func (k *kustomization) Ties() platform.Ties {
	ties := platform.Ties{Awaits: k.awaits}
	if !k.isEntry {
		ties.DependsOn = dependenciesOf(k.object, k.id.Namespace)
		ties.Suspended = k.spec.Suspend
	}
	return ties
}

func (k *kustomization) awaits(child string) bool {
	return k.spec.Wait || slices.ContainsFunc(k.spec.HealthChecks, func(check meta.NamespacedObjectKindReference) bool {
		// A check that names no namespace is of the object's own, or of the target.
		return child == unitName(check.Kind, cmp.Or(check.Namespace, k.spec.TargetNamespace, k.id.Namespace), check.Name)
	})
}

func (k *kustomization) source() reference {
	return referenceAt(k.object, k.id.Namespace, manifest.Keys("spec", "sourceRef"))
}

func (k *kustomization) Deploy(c *cluster.Cluster) deploy.Outcome {
	files, without := k.controller.artifactOf(k.Name(), k.source(), c)
	if files == nil {
		return without
	}
	if strings.Contains(k.spec.Path, unknownValue) {
		return unchecked(k.Name(), "its path depends on a variable whose value is not known")
	}
	variables := k.readVariables(c)
	built := kustomize.Build(kustomize.Request{
		Source:    files,
		Path:      k.spec.Path,
		Flux:      k.object,
		Variables: variables.values,
		Unknown:   variables.fallback,
	})
	var outcome deploy.Outcome
	switch {
	case len(built.Remote) > 0:
		outcome = unchecked(k.Name(), fmt.Sprintf("it has a remote base, %s, which is not fetched", built.Remote[0]))
	case built.Failed:
		outcome.Opaque = true
	case k.spec.KubeConfig != nil:
		outcome.Result = k.apply(cluster.New(c.Options()), built.Objects).Result
	default:
		outcome = k.apply(c, built.Objects)
	}
	outcome.Result.Report(built.Findings...)
	outcome.Needs = append(outcome.Needs, variables.needs...)
	return outcome
}

// Remove deletes what the Kustomization applied, if its deletion policy says so.
func (k *kustomization) Remove(c *cluster.Cluster) []finding.Finding {
	policy := kustomizev1.Kustomization{Spec: k.spec}.GetDeletionPolicy()
	deletes := policy != kustomizev1.DeletionPolicyOrphan && (policy != kustomizev1.DeletionPolicyMirrorPrune || k.spec.Prune)
	if !deletes || k.spec.Suspend {
		return nil
	}
	return k.prune(c, c.Record(k.Name()).Objects, "the upgrade removes, renames or moves "+k.Name())
}
