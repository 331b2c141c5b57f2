package cozystack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/flux"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/suggest"
)

// packageUnit is the unit of a Package, which makes the namespaces and the HelmReleases of one variant of its source.
// It waits for nothing itself: its dependencies become those of its releases.
type packageUnit struct {
	controller *Controller
	object     *manifest.Object
	name       string
	spec       packageSpec
}

type packageSpec struct {
	Variant            string
	IgnoreDependencies []string
	Components         map[string]struct {
		Enabled *bool
		Values  map[string]any
	}
}

func (c *Controller) readPackage(object *cluster.Object) (*packageUnit, error) {
	typed, err := flux.Decode[struct{ Spec packageSpec }](object.Written.Value)
	return &packageUnit{controller: c, object: object.Written, name: object.ID.Name, spec: typed.Spec}, err
}

func (p *packageUnit) ID() cluster.UnitID {
	return cluster.UnitID{Kind: packageKind.Kind, Name: p.name, ClusterScoped: true}
}

func (*packageUnit) Ties() platform.Ties {
	return platform.Ties{Unobserved: true, Immediate: true, Awaits: func(cluster.UnitID) bool { return true }}
}

func (p *packageUnit) variantName() string {
	return cmp.Or(p.spec.Variant, "default")
}

// selection is the variant that a Package picks, and where that is written.
type selection struct {
	source  *sourceUnit
	variant variant
	path    manifest.Path
}

func (s *selection) at(path manifest.Path) deploy.Placer {
	return deploy.At(s.source.object, path)
}

// selectVariant returns nil and the unit's outcome if there is none.
func (p *packageUnit) selectVariant(c *cluster.Cluster) (*selection, deploy.Outcome) {
	id := c.IDOf(sourceKind, "", p.name)
	stored := c.Get(id)
	if stored == nil {
		need := deploy.Need{Object: id, Effect: deploy.WaitsForSource, Place: deploy.At(p.object, manifest.Keys("metadata", "name"))}
		return nil, deploy.Blocked(need)
	}
	source, _ := readSource(stored) // If it does not decode, it has no variants.
	var names []string
	for i, variant := range source.spec.Variants {
		if variant.Name == p.variantName() {
			return &selection{source: source, variant: variant, path: manifest.Keys("spec", "variants").Index(i)}, deploy.Outcome{}
		}
		names = append(names, variant.Name)
	}
	message := fmt.Sprintf("the PackageSource %s has no variant %q, so nothing of it is installed", p.name, p.variantName())
	hint := suggest.Choices(p.variantName(), "variants", names)
	return nil, deploy.Refused(p.object.Finding(rules.NotProvided, manifest.Keys("spec", "variant"), message, hint))
}

func (p *packageUnit) installs(component component) bool {
	enabled := p.spec.Components[component.Name].Enabled
	return component.Install != nil && (enabled == nil || *enabled)
}

func (p *packageUnit) Deploy(_ context.Context, env deploy.Env) deploy.Outcome {
	c := env.Cluster
	selected, outcome := p.selectVariant(c)
	if selected == nil {
		return outcome
	}
	shared := p.packageDependencies(c, selected, &outcome)
	var releases []*manifest.Object
	for i, component := range selected.variant.Components {
		path := selected.path.Key("components").Index(i)
		if component.Install != nil && component.Install.Namespace == "" {
			const message = "the operator makes no release of a package if a component, even a disabled one, has no namespace"
			outcome.Result.Report(selected.at(path.Key("install"))(rules.NamespaceUnset, message, "set install.namespace"))
			continue
		}
		if !p.installs(component) {
			continue
		}
		dependsOn := slices.Concat(componentDependencies(selected, i, &outcome), shared)
		release := p.releaseOf(selected, i, dependsOn)
		p.makeNamespace(c, component.Install.Namespace, component.Install.Privileged)
		outcome.Result.Report(judge(env, release)...)
		c.Put(cluster.Write{Object: release, Origin: cluster.Origin{Unit: p.ID(), Tracked: true}})
		releases = append(releases, release)
		id := cluster.UnitID{Kind: release.Kind(), Namespace: component.Install.Namespace, Name: release.Name()}
		p.controller.components.Store(id, membership{pkg: p.name, component: component.Name})
	}
	for _, old := range c.Record(p.ID()).Objects {
		isSame := func(release *manifest.Object) bool { return c.Identify(release, "") == c.Identify(old, "") }
		if !slices.ContainsFunc(releases, isSame) {
			c.Delete(c.Identify(old, ""))
		}
	}
	c.Remember(p.ID(), releases)
	return outcome
}

// makeNamespace also gives it a copy of the platform's values, as the operator does for all but a tenant's.
func (p *packageUnit) makeNamespace(c *cluster.Cluster, name string, isPrivileged bool) {
	isTenant := strings.HasPrefix(name, "tenant-")
	labels := map[string]string{}
	if !isTenant {
		labels["cozystack.io/system"] = "true"
	}
	if isPrivileged {
		labels["pod-security.kubernetes.io/enforce"] = "privileged"
	}
	c.MarkNamespace(name, labels, map[string]string{"helm.sh/resource-policy": "keep"})
	values := c.Get(c.IDOf(schema.GroupKind{Kind: "Secret"}, systemNamespace, valuesSecret))
	if values == nil || name == systemNamespace || isTenant {
		return
	}
	replica := *values
	replica.ID.Namespace = name
	replica.Origin = cluster.Origin{Unit: p.ID()}
	c.Store(&replica)
}

func referenceTo(component component) any {
	return map[string]any{"name": component.releaseName(), "namespace": component.Install.Namespace}
}

// packageDependencies returns a reference to each release of each package that the variant depends on.
func (p *packageUnit) packageDependencies(c *cluster.Cluster, selected *selection, outcome *deploy.Outcome) (references []any) {
	for i, name := range selected.variant.DependsOn {
		if slices.Contains(p.spec.IgnoreDependencies, name) {
			continue
		}
		// Another unit may bring the package or its source, and then this one is deployed again.
		place := selected.at(selected.path.Key("dependsOn").Index(i))
		for _, id := range []cluster.ID{c.IDOf(packageKind, "", name), c.IDOf(sourceKind, "", name)} {
			if c.Get(id) == nil {
				outcome.Needs = append(outcome.Needs, deploy.Need{Object: id, Effect: deploy.WaitsForSource, Optional: true, Place: place})
			}
		}
		stored := c.Get(c.IDOf(packageKind, "", name))
		if stored == nil {
			message := fmt.Sprintf("%s depends on the Package %s, which does not exist, so it never starts", p.ID(), name)
			const hint = "enable that package, correct the name, or list it in the Package's ignoreDependencies"
			outcome.Result.Report(place(rules.UnknownDependency, message, hint))
			continue
		}
		// What is wrong with the other package is its own finding.
		other, _ := p.controller.readPackage(stored)
		if theirs, _ := other.selectVariant(c); theirs != nil {
			for _, component := range theirs.variant.Components {
				if other.installs(component) {
					references = append(references, referenceTo(component))
				}
			}
		}
	}
	return references
}

func componentDependencies(selected *selection, index int, outcome *deploy.Outcome) (references []any) {
	components := selected.variant.Components
	for i, name := range components[index].Install.DependsOn {
		found := slices.IndexFunc(components, func(other component) bool { return other.Name == name && other.Install != nil })
		if found >= 0 {
			references = append(references, referenceTo(components[found]))
			continue
		}
		path := selected.path.Key("components").Index(index).Key("install", "dependsOn").Index(i)
		message := fmt.Sprintf("the variant installs no component %q, so the operator makes no release of this one", name)
		const hint = "name a component of this variant; another package goes in the variant's own dependsOn"
		outcome.Result.Report(selected.at(path)(rules.UnknownDependency, message, hint))
	}
	return references
}

func (p *packageUnit) releaseOf(selected *selection, index int, dependsOn []any) *manifest.Object {
	component := selected.variant.Components[index]
	retry := map[string]any{"name": "RetryOnFailure"}
	artifact := artifactName(p.name, selected.variant.Name, component.Name)
	spec := map[string]any{
		"chartRef":  map[string]any{"kind": "ExternalArtifact", "name": artifact, "namespace": systemNamespace},
		"install":   map[string]any{"strategy": retry},
		"upgrade":   map[string]any{"strategy": retry, "crds": cmp.Or(component.Install.UpgradeCRDs, "Create")},
		"interval":  "5m",
		"dependsOn": dependsOn,
	}
	if values, isSet := manifest.Keys("spec", "components", component.Name, "values").Get(p.object.Value); isSet {
		spec["values"] = values
	}
	if selected.source.object.Annotations()["operator.cozystack.io/skip-cozystack-values"] != "true" {
		spec["valuesFrom"] = valuesFrom()
	}
	entry := selected.path.Key("components").Index(index)
	release := derive(selected.source.object, entry, "HelmRelease", component.Install.Namespace, component.releaseName(), spec)
	inherit(release, p.object, manifest.Keys("spec", "components", component.Name))
	return release
}

// Remove deletes the releases, as the garbage collector does with their owner.
func (p *packageUnit) Remove(c *cluster.Cluster) []finding.Finding {
	for _, release := range c.Record(p.ID()).Objects {
		c.Delete(c.Identify(release, ""))
	}
	return nil
}
