package flux

import (
	"cmp"
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/kustomize"
)

// resourceSet is the unit of Flux Operator's ResourceSet, written from the operator's manual.
type resourceSet struct {
	object *manifest.Object
	id     cluster.UnitID
}

func newResourceSet(object *manifest.Object, id cluster.ID) *resourceSet {
	return &resourceSet{object: object, id: id.Unit()}
}

func (r *resourceSet) ID() cluster.UnitID {
	return r.id
}

func (r *resourceSet) spec() manifest.Spot {
	return manifest.Spot{Object: r.object}.Key("spec")
}

func (r *resourceSet) owner() owner {
	return owner{id: r.id, group: operatorGroup, manager: "flux-operator", prunes: true, namespaceHint: "give it one"}
}

func (r *resourceSet) Ties() platform.Ties {
	ties := platform.Ties{
		Awaits:       func(child cluster.UnitID) bool { return child.Kind == stepKind || r.waits() },
		AppliesFirst: isInFirstStage,
		IsFolder:     true,
		Suspended:    r.owner().isSetTo(r.object, "reconcile", "disabled"),
	}
	for _, dependency := range r.dependencies() {
		if dependency.awaitsUnit {
			ties.DependsOn = append(ties.DependsOn, dependency.Dependency)
		}
	}
	return ties
}

func (r *resourceSet) waits() bool {
	return r.spec().Key("wait").Value() == true
}

// setDependency is an entry of dependsOn, which may name any object.
type setDependency struct {
	platform.Dependency
	// awaitsUnit is set if the object is a unit that must be ready. Any other need only be there.
	awaitsUnit bool
}

func (r *resourceSet) dependencies() (all []setDependency) {
	for _, entry := range r.spec().Key("dependsOn").Items() {
		if hasUnknown(r.object, entry.Path, "name", "namespace") {
			continue
		}
		kind := schema.FromAPIVersionAndKind(entry.Key("apiVersion").Text(), entry.Key("kind").Text()).GroupKind()
		id := cluster.ID{GroupKind: kind, Namespace: entry.Key("namespace").Text(), Name: entry.Key("name").Text()}
		isUnit := kind == kustomizationKind || kind == helmReleaseKind || kind == resourceSetKind
		all = append(all, setDependency{
			Dependency: platform.Dependency{Unit: id.Unit(), Object: id, Place: deploy.At(r.object, entry.Path.Key("name"))},
			awaitsUnit: isUnit && id.Namespace != "" && entry.Key("ready").Value() == true,
		})
	}
	return all
}

func (r *resourceSet) Deploy(ctx context.Context, env deploy.Env) (outcome deploy.Outcome) {
	c := env.Cluster
	for _, dependency := range r.dependencies() {
		id := dependency.Object
		id = c.IDOf(id.GroupKind, cmp.Or(id.Namespace, r.id.Namespace), id.Name)
		if !dependency.awaitsUnit && c.Get(id) == nil && c.Get(dependency.Object) == nil {
			// It cannot be known which objects of an unknown kind operators make.
			isOptional := c.Kind(id.GroupKind) == nil && id.GroupKind != cluster.CRDKind
			need := deploy.Need{Object: id, Effect: deploy.WaitsForSource, Optional: isOptional, Place: dependency.Place}
			outcome.Needs = append(outcome.Needs, need)
		}
	}
	providers := r.inputProviders(c, &outcome)
	if len(outcome.Gaps) > 0 && (len(providers) == 0 || r.spec().Key("inputStrategy", "name").Text() == "Permute") {
		for i := range outcome.Gaps {
			outcome.Gaps[i].Extent = deploy.WholeUnit
		}
	}
	if outcome.GaveNothing() {
		return outcome
	}
	objects, failure := r.expandMarked(ctx, providers)
	if outcome.Add(failure); outcome.GaveNothing() {
		return outcome
	}
	objects = r.finish(c, objects, &outcome)
	isComplete := len(outcome.Gaps) == 0
	if len(r.spec().Key("steps").Items()) == 0 {
		outcome.Add(r.owner().reconcile(ctx, c, objects, isComplete))
		return outcome
	}
	outcome.Parts = r.steps(objects)
	outcome.Result.Report(r.owner().collect(c, objects, isComplete)...)
	return outcome
}

// finish leaves out the repeated and the disabled objects, and completes the others.
func (r *resourceSet) finish(c *cluster.Cluster, expanded []*manifest.Object, outcome *deploy.Outcome) []*manifest.Object {
	var objects []*manifest.Object
	byID := map[cluster.ID]*manifest.Object{}
	for _, object := range expanded {
		id := c.Identify(object, "")
		if byID[id] == nil && !r.owner().isSetTo(object, "reconcile", "disabled") {
			byID[id] = object
			objects = append(objects, object)
		}
	}
	for _, object := range objects {
		kustomize.AddCommonMetadata(object, r.spec().Key("commonMetadata"))
		copyData(c, object, byID, outcome)
	}
	return objects
}

// copyData gives a ConfigMap or a Secret the data that its annotations ask for.
func copyData(c *cluster.Cluster, object *manifest.Object, siblings map[cluster.ID]*manifest.Object, outcome *deploy.Outcome) {
	const copyKey = operatorGroup + "/copyFrom"
	annotations := object.Annotations()
	asksForData := annotations[copyKey] != "" || annotations[operatorGroup+"/convertKubeConfigFrom"] != ""
	if !asksForData || object.Kind() != "ConfigMap" && object.Kind() != "Secret" {
		return
	}
	path := manifest.Keys("metadata", "annotations", copyKey)
	id := cluster.ID{GroupKind: object.GVK().GroupKind()}
	id.Namespace, id.Name, _ = strings.Cut(annotations[copyKey], "/")
	original := siblings[id]
	if stored := c.Get(id); stored != nil {
		original = stored.Written
	}
	if original == nil {
		object.Value["data"] = map[string]any{}
		object.Marks = append(object.Marks, manifest.Mark{Path: manifest.Keys("data"), Kind: manifest.Unknown})
		if id.Name != "" && !object.IsMarked(manifest.Unknown, path) {
			outcome.Needs = append(outcome.Needs, deploy.Need{Object: id, Effect: deploy.CannotRender, Place: deploy.At(object, path)})
		}
		return
	}
	original = decrypted(original)
	for _, key := range []string{"data", "stringData", "binaryData", "type"} {
		if value, isSet := original.Value[key]; isSet && (key != "type" || object.Value[key] == nil) {
			object.Value[key] = value
		}
	}
	for _, mark := range original.Marks {
		if !mark.Path.Within(manifest.Keys("metadata")) {
			object.Marks = append(object.Marks, mark)
		}
	}
}

func (r *resourceSet) Remove(c *cluster.Cluster) []finding.Finding {
	if r.Ties().Suspended {
		return nil
	}
	return r.owner().prune(c, c.Record(r.id).Objects, "the upgrade removes, renames or moves "+r.id.String())
}
