package cozystack

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/flux"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// sourceUnit is the unit of a PackageSource, which has an artifact made for each component of each variant.
type sourceUnit struct {
	object *manifest.Object
	spec   sourceSpec
}

type sourceSpec struct {
	SourceRef *struct{ Kind, Name, Namespace, Path string }
	Variants  []variant
}

type variant struct {
	Name       string
	DependsOn  []string
	Libraries  []library
	Components []component
}

type library struct{ Name, Path string }

type component struct {
	Name, Path             string
	Libraries, ValuesFiles []string
	// Install is nil for an application that a tenant orders later.
	Install *struct {
		ReleaseName, Namespace, UpgradeCRDs string
		DependsOn                           []string
		Privileged                          bool
	}
}

func (c component) releaseName() string {
	return cmp.Or(c.Install.ReleaseName, c.Name)
}

func readSource(object *cluster.Object) (*sourceUnit, error) {
	typed, err := flux.Decode[struct{ Spec sourceSpec }](object.Written.Value)
	return &sourceUnit{object: object.Written, spec: typed.Spec}, err
}

func (s *sourceUnit) ID() cluster.UnitID {
	return cluster.UnitID{Kind: sourceKind.Kind, Name: s.object.Name(), ClusterScoped: true}
}

func (*sourceUnit) Ties() platform.Ties {
	return platform.Ties{Unobserved: true, Immediate: true}
}

func (s *sourceUnit) Deploy(_ context.Context, env deploy.Env) deploy.Outcome {
	ref := s.spec.SourceRef
	if ref == nil {
		return deploy.Outcome{}
	}
	var outcome deploy.Outcome
	var artifacts []any
	for i, variant := range s.spec.Variants {
		for j, component := range variant.Components {
			if component.Path == "" || strings.HasSuffix(component.Path, "/") {
				at := manifest.Keys("spec", "variants").Index(i).Key("components").Index(j).Key("path")
				const message = "the operator skips a component whose path is empty or ends with a slash, so it gets no chart"
				outcome.Result.Report(s.object.Finding(rules.UnitRefused, at, message, "end the path with the chart's folder"))
			}
			name := artifactName(s.object.Name(), variant.Name, component.Name)
			artifacts = append(artifacts, map[string]any{"name": name, "copy": s.copies(variant, component)})
		}
	}
	if len(artifacts) == 0 {
		return outcome
	}
	spec := map[string]any{
		"sources":   []any{map[string]any{"alias": ref.Name, "kind": ref.Kind, "name": ref.Name, "namespace": ref.Namespace}},
		"artifacts": artifacts,
	}
	generator := derive(s.object, manifest.Keys("spec", "sourceRef"), "ArtifactGenerator", systemNamespace, s.object.Name(), spec)
	outcome.Result.Report(judge(env, generator)...)
	env.Cluster.Put(cluster.Write{Object: generator, Origin: cluster.Origin{Unit: s.ID()}})
	return outcome
}

// copies puts a component's chart together: its folder, its libraries as subcharts, and its values files as values.yaml.
func (s *sourceUnit) copies(variant variant, component component) (copies []any) {
	ref := s.spec.SourceRef
	base := ref.Path
	if base == "" && ref.Kind != "OCIRepository" {
		base = "packages"
	}
	add := func(from, to, strategy string) {
		copies = append(copies, map[string]any{
			"from":     path.Join("@"+ref.Name, base, from),
			"to":       "@artifact/" + path.Base(component.Path) + "/" + to,
			"strategy": cmp.Or(strategy, "Overwrite"),
		})
	}
	add(path.Join(component.Path, "**"), "", "")
	for _, library := range variant.Libraries {
		if name := cmp.Or(library.Name, path.Base(library.Path)); slices.Contains(component.Libraries, name) {
			add(path.Join(library.Path, "**"), "charts/"+name+"/", "")
		}
	}
	strategy := "Overwrite"
	for _, file := range component.ValuesFiles {
		add(path.Join(component.Path, file), "values.yaml", strategy)
		strategy = "Merge"
	}
	return copies
}

// Remove deletes no data: only artifacts go with a PackageSource.
func (*sourceUnit) Remove(*cluster.Cluster) []finding.Finding {
	return nil
}
