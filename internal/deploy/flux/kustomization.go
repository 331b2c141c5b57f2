package flux

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/rules"
)

// kustomization is the unit of a Flux Kustomization.
type kustomization struct {
	controller *Controller
	object     *manifest.Object
	id         cluster.UnitID
	spec       kustomizev1.KustomizationSpec
	// isEntry is set for the one that the platform starts with, and isPlain if its folder has nothing to do with Flux.
	isEntry, isPlain bool
}

func (c *Controller) newKustomization(object *manifest.Object, id cluster.ID) (*kustomization, error) {
	typed, err := Decode[kustomizev1.Kustomization](object.Value)
	return &kustomization{controller: c, object: object, id: unitID(id), spec: typed.Spec}, err
}

func (k *kustomization) ID() cluster.UnitID {
	return k.id
}

func (k *kustomization) Ties() platform.Ties {
	ties := platform.Ties{Awaits: k.awaits, Checks: k.checks(), AppliesFirst: isInFirstStage, IsFolder: true}
	if !k.isEntry {
		ties.DependsOn = dependenciesOf(k.object, k.id.Namespace)
		ties.Suspended = k.spec.Suspend
	}
	return ties
}

func (k *kustomization) awaits(child cluster.UnitID) bool {
	return k.spec.Wait || slices.ContainsFunc(k.spec.HealthChecks, func(check meta.NamespacedObjectKindReference) bool {
		return child == cluster.UnitID{Kind: check.Kind, Namespace: k.namespaceOf(check), Name: check.Name}
	})
}

// namespaceOf takes a check that names no namespace to be of the target, or of the object's own.
func (k *kustomization) namespaceOf(check meta.NamespacedObjectKindReference) string {
	return cmp.Or(check.Namespace, k.spec.TargetNamespace, k.id.Namespace)
}

// checks returns the health checks that count in this cluster. Flux ignores them all under wait.
func (k *kustomization) checks() (checks []platform.Check) {
	if k.spec.Wait || k.spec.KubeConfig != nil {
		return nil
	}
	for i, check := range k.spec.HealthChecks {
		// Flux's default is apps/v1.
		kind := schema.FromAPIVersionAndKind(cmp.Or(check.APIVersion, "apps/v1"), check.Kind).GroupKind()
		id := cluster.ID{GroupKind: kind, Namespace: k.namespaceOf(check), Name: check.Name}
		path := manifest.Keys("spec", "healthChecks").Index(i)
		isInTarget := check.Namespace == "" && k.object.IsMarked(manifest.Unknown, manifest.Keys("spec", "targetNamespace"))
		if isKnownReference(k.object, path) && !isInTarget {
			checks = append(checks, platform.Check{
				Object: id,
				IsUnit: kind == kustomizationKind || kind == helmReleaseKind,
				Place:  deploy.At(k.object, path.Key("name")),
			})
		}
	}
	return checks
}

func (k *kustomization) source() reference {
	return referenceAt(k.object, k.id.Namespace, manifest.Keys("spec", "sourceRef"))
}

func (k *kustomization) Deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	c := env.Cluster
	if !isKnownReference(k.object, manifest.Keys("spec", "sourceRef")) {
		return deploy.Unchecked(deploy.UnknownInput, "its source")
	}
	files, without := k.controller.artifactOf(k.source(), env)
	if files == nil {
		return without
	}
	if k.object.IsMarked(manifest.Unknown, manifest.Keys("spec", "path")) {
		return deploy.Unchecked(deploy.UnknownInput, "its path")
	}
	variables := k.readVariables(c)
	built := kustomize.Build(ctx, kustomize.Request{
		Source:    files,
		Path:      k.spec.Path,
		Flux:      k.object,
		Variables: variables.Variables,
		Strict:    env.Profile.Flux.StrictSubstitution,
	})
	var outcome deploy.Outcome
	switch {
	case built.Err != nil:
		return deploy.Broken(built.Err)
	case len(built.Remote) > 0:
		outcome = deploy.Unchecked(deploy.RemoteBase, built.Remote[0])
	case built.Failed && isIncluded(c.Get(k.source().id), built.Missing...):
		return deploy.Unchecked(deploy.IncludedSource, "")
	case built.Failed:
		outcome = deploy.Refused()
		blockOn(variables.needs)
	case k.spec.KubeConfig != nil:
		outcome.Result = k.apply(ctx, cluster.New(c.Options()), built.Objects).Result
	default:
		outcome = k.apply(ctx, c, built.Objects)
	}
	outcome.Result.Report(built.Findings...)
	outcome.Result.Report(k.checkDecryption(built.Objects)...)
	outcome.Needs = append(outcome.Needs, variables.needs...)
	return outcome
}

// checkDecryption reports the first Secret that Flux refuses as encrypted. The entry's settings may be outside the tree.
func (k *kustomization) checkDecryption(objects []*manifest.Object) []finding.Finding {
	index := slices.IndexFunc(objects, func(object *manifest.Object) bool {
		return object.Kind() == "Secret" && object.Text("sops", "mac") != ""
	})
	if index < 0 || k.isEntry || k.spec.Decryption != nil {
		return nil
	}
	message := fmt.Sprintf("the Secret in %s is encrypted with SOPS, and %s has no decryption, so it applies nothing",
		objects[index].FileName(), k.id)
	const hint = "give it spec.decryption, with provider: sops"
	return []finding.Finding{k.object.Finding(rules.NotProvided, manifest.Keys("spec", "path"), message, hint)}
}

// blockOn is for a unit that cannot be rendered without its optional sources, so that it is tried again with them.
func blockOn(needs []deploy.Need) {
	for i := range needs {
		needs[i].Effect = deploy.CannotRender
	}
}

// Remove deletes what the Kustomization applied, if its deletion policy says so.
func (k *kustomization) Remove(c *cluster.Cluster) []finding.Finding {
	policy := kustomizev1.Kustomization{Spec: k.spec}.GetDeletionPolicy()
	deletes := policy != kustomizev1.DeletionPolicyOrphan && (policy != kustomizev1.DeletionPolicyMirrorPrune || k.spec.Prune)
	if !deletes || k.spec.Suspend {
		return nil
	}
	return k.prune(c, c.Record(k.id).Objects, "the upgrade removes, renames or moves "+k.id.String())
}
