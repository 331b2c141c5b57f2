package flux

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// kustomization is the unit of a Flux Kustomization.
type kustomization struct {
	controller *Controller
	object     *manifest.Object
	id         cluster.UnitID
	spec       kustomizev1.KustomizationSpec
	// isEntry is set for the one that the platform starts with.
	isEntry bool
}

func (c *Controller) newKustomization(object *manifest.Object, id cluster.ID) *kustomization {
	typed := decodeSound[kustomizev1.Kustomization](object.Value)
	return &kustomization{controller: c, object: object, id: id.Unit(), spec: typed.Spec}
}

func (k *kustomization) ID() cluster.UnitID {
	return k.id
}

func (k *kustomization) Ties() platform.Ties {
	ties := platform.Ties{Awaits: k.awaits, Checks: k.checks(), AppliesFirst: isInFirstStage, IsFolder: true}
	ties.Place = deploy.At(k.object, namePath)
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
		// Flux leaves out a check of the Kustomization itself.
		if isKnownReference(k.object, path) && !isInTarget && id.Unit() != k.id {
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
	// What a generator has copied together is in no file of its own, so its changes cannot be told from the reads.
	if k.spec.SourceRef.Kind == sourcev1.ExternalArtifactKind {
		env.Memo = nil
	}
	inputs := deploy.InputsOf([]string{k.id.String(), k.spec.Path, fmt.Sprint(k.isEntry, k.controller.own)}, k.object)
	outcome := deploy.Recall(env, inputs, func(env deploy.Env) deploy.Outcome { return k.deploy(ctx, env) })
	outcome.Result.Report(refusals(k.object, k.id.Namespace, k.source(), env.Profile.Flux.Kustomizations)...)
	outcome.Confine(k.scope)
	return outcome
}

// scope is what the Kustomization may apply, whatever its files are.
func (k *kustomization) scope(id cluster.ID) deploy.Chance {
	target := k.spec.TargetNamespace
	isTargeted := target != "" && !hasUnknown(k.object, manifest.Keys("spec"), "targetNamespace")
	switch {
	case k.spec.KubeConfig != nil:
		return deploy.Impossible
	case isTargeted && id.GroupKind == cluster.NamespaceKind && id.Name != target,
		isTargeted && id.Namespace != "" && id.Namespace != target:
		return deploy.Unlikely // Only a unit that it brings could.
	}
	return deploy.Plausible
}

func (k *kustomization) deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	c := env.Cluster
	files, outcome := k.controller.filesOf(ctx, k.source(), env)
	if files == nil {
		return outcome
	}
	if hasUnknown(k.object, manifest.Keys("spec"), "path", "components") && !k.isEntry {
		return deploy.Unchecked(deploy.UnknownInput, "its path")
	}
	variables := k.readVariables(c)
	built := k.build(ctx, env, files, variables)
	if settled := k.settled(c, built.Objects); settled != nil {
		k = settled
		variables = k.readVariables(c)
		built = k.build(ctx, env, files, variables)
	}
	if built.Err != nil {
		return deploy.Broken(built.Err)
	}
	objects := k.decrypt(built.Objects)
	switch {
	case built.Failed:
	case k.spec.KubeConfig != nil:
		outcome.Result = k.owner().apply(ctx, cluster.New(c.Options()), objects).Result
	default:
		outcome = k.owner().reconcile(ctx, c, objects, built.IsComplete())
	}
	outcome.Add(pack.GapsOf(built, hiddenParts(built, files)))
	outcome.Result.Add(finding.Result{Findings: built.Findings, Skipped: built.Skipped})
	outcome.Result.Report(k.checkDecryption(built.Objects)...)
	if finding.HasError(built.Findings) {
		blockOn(variables.needs)
	}
	outcome.Needs = append(outcome.Needs, variables.needs...)
	return outcome
}

func (k *kustomization) build(ctx context.Context, env deploy.Env, files *sourceFiles, variables variables) kustomize.Output {
	usesRemote := false
	built := kustomize.Build(ctx, kustomize.Request{
		Source:    files.Artifact,
		Path:      k.spec.Path,
		Flux:      k.object,
		Variables: variables.Variables,
		Strict:    env.Profile.Flux.StrictSubstitution,
		Remote: func(address string) (*artifact.Artifact, string) {
			usesRemote = true
			return k.controller.settings.Resolver.BasesThrough(env.Files)(address)
		},
		IsHidden: func(path string) bool {
			_, isHidden := files.gapAt(path)
			return isHidden
		},
	})
	for i := range built.Findings {
		if !env.Profile.Flux.IsAssumed {
			built.Findings[i].Circumstances.FluxSince = ""
		}
	}
	if usesRemote && env.Profile.Flux.Kustomizations.NoRemoteBases {
		const message = "its folder has a remote base, and Flux runs with --no-remote-bases"
		const hint = "copy the base into the repository, or give it a source of its own"
		built.Findings = append(built.Findings, k.object.Finding(rules.UnitRefused, manifest.Keys("spec", "path"), message, hint))
	}
	return built
}

// settled returns the entry as it is once it has applied itself, if its own variables or patches change it, and otherwise nil.
func (k *kustomization) settled(c *cluster.Cluster, objects []*manifest.Object) *kustomization {
	if !k.isEntry {
		return nil
	}
	id := c.Identify(k.object, "")
	applied := find(c, objects, id)
	if applied == nil || reflect.DeepEqual(applied.Value["spec"], k.object.Value["spec"]) {
		return nil
	}
	settled := k.controller.newKustomization(applied, id)
	settled.isEntry = true
	settled.spec.Path = k.spec.Path
	return settled
}

// hiddenParts returns the gaps of a build that needs files of the source which are not known.
func hiddenParts(built kustomize.Output, files *sourceFiles) (outcome deploy.Outcome) {
	for _, folder := range files.hidden {
		isNeeded := func(path string) bool {
			gap, _ := files.gapAt(path)
			return gap.Subject == folder.gap.Subject
		}
		if slices.ContainsFunc(built.Hidden, isNeeded) {
			outcome.Lacks(folder.gap.Cause, folder.gap.Subject)
			outcome.Needs = append(outcome.Needs, folder.needs...)
		}
	}
	return outcome
}

func (k *kustomization) owner() owner {
	o := owner{
		id: k.id, group: kustomizationKind.Group, manager: kustomizeController, force: k.spec.Force, prunes: k.spec.Prune,
		ignored: k.spec.Ignore, isFluxAssumed: k.controller.profile.IsAssumed,
		namespaceHint: "give it one, or set namespace in kustomization.yaml, or targetNamespace in " + k.id.String(),
	}
	if k.isEntry && k.controller.own.isPlain {
		o.namespace = "default"
		o.isKubectl = true
	}
	return o
}

// decrypt also takes a Secret that Flux would refuse for being encrypted, which has that one finding.
func (k *kustomization) decrypt(objects []*manifest.Object) []*manifest.Object {
	objects = slices.Clone(objects)
	for i, object := range objects {
		if isLeftEncrypted(object) {
			objects[i] = withoutField(object, manifest.Keys("sops"))
		} else if k.isEntry || k.spec.Decryption != nil || object.Kind() == "Secret" {
			objects[i] = decrypted(object)
		}
	}
	return objects
}

// checkDecryption reports the first Secret that Flux refuses as encrypted. The entry's settings may be outside the tree.
func (k *kustomization) checkDecryption(objects []*manifest.Object) []finding.Finding {
	index := slices.IndexFunc(objects, func(object *manifest.Object) bool {
		return object.Kind() == "Secret" && object.Text("sops", "mac") != "" && !isLeftEncrypted(object)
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
	return k.owner().prune(c, c.Record(k.id).Objects, "the upgrade removes, renames or moves "+k.id.String())
}
