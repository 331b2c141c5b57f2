package flux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// chart is what source-controller hands to a release.
type chart struct {
	place source.Place
	files []artifact.File
	// isRemote is set for one from a HelmRepository or an OCIRepository.
	isRemote bool
	// pinnedVersion is set for a chart that is packed again only when its version changes.
	pinnedVersion string
	// These say what Flux adds to its version.
	tracks         tracked
	hasValuesFiles bool
}

// findChart returns nil if the chart is not to be had. The outcome says what is wrong either way.
func (r *HelmRelease) findChart(ctx context.Context, env deploy.Env) (*chart, deploy.Outcome) {
	if !r.typed.HasChartRef() {
		return r.buildChart(ctx, env, r.object, r.typed.Namespace, manifest.Keys("spec", "chart", "spec"))
	}
	ref := referenceAt(r.object, r.typed.Namespace, manifest.Keys("spec", "chartRef"))
	object, without := ref.get(env.Cluster)
	switch {
	case object == nil:
		return nil, without
	case ref.id.GroupKind.Kind == sourcev1.HelmChartKind:
		return r.buildChart(ctx, env, object.Written, ref.id.Namespace, manifest.Keys("spec"))
	}
	found, outcome := r.artifactChart(ctx, env, ref, object)
	if found != nil && env.Profile.Flux.TracksDigests {
		found.tracks = tracksContent
	}
	return found, outcome
}

// artifactChart takes a source whose whole artifact is the chart.
func (r *HelmRelease) artifactChart(
	ctx context.Context, env deploy.Env, ref reference, object *cluster.Object,
) (*chart, deploy.Outcome) {
	if ref.id.GroupKind.Kind == sourcev1.OCIRepositoryKind && !r.controller.isAtHand(object) {
		found, outcome := r.fetchedChart(env, ociChart(object.Written), object.Written)
		if found != nil {
			outcome.Result.Report(found.checkTag(object.Written)...)
		}
		return found, outcome
	}
	files, without := r.controller.filesOf(ctx, ref, env)
	if files == nil {
		return nil, without
	}
	return archivedChart(files.Artifact, ref)
}

func ociChart(repository *manifest.Object) remote.Chart {
	spec := decodeSound[sourcev1.OCIRepository](repository.Value).Spec
	ref := cmp.Or(spec.Reference, &sourcev1.OCIRepositoryRef{})
	return remote.Chart{
		URL: spec.URL, Insecure: spec.Insecure, Layer: repository.Text("spec", "layerSelector", "mediaType"),
		Tag: ref.Tag, SemVer: ref.SemVer, SemVerFilter: ref.SemverFilter, Digest: ref.Digest,
	}
}

// archivedChart reads an artifact as Helm reads an archive: the chart is in its one folder, and .helmignore counts for nothing.
func archivedChart(from *artifact.Artifact, ref reference) (*chart, deploy.Outcome) {
	files, err := from.Files(".")
	if err == nil && len(files) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		message := fmt.Sprintf("%s holds no chart: %v", ref.id, err)
		return nil, deploy.Refused(ref.place(rules.ChartRender, message, "correct the path that it copies"))
	}
	found := &chart{files: files, place: from.PlaceOf(".")}
	isAtTop := slices.ContainsFunc(files, func(file artifact.File) bool { return file.Path == "Chart.yaml" })
	for i, file := range files {
		if !isAtTop {
			_, files[i].Path, _ = strings.Cut(file.Path, "/")
		}
		if files[i].Path == "Chart.yaml" {
			found.place = file.Place.Join("..")
		}
	}
	return found, deploy.Outcome{}
}

// buildChart does the work of a HelmChart, whose spec is at a path of an object.
func (r *HelmRelease) buildChart(
	ctx context.Context, env deploy.Env, object *manifest.Object, namespace string, at manifest.Path,
) (*chart, deploy.Outcome) {
	written, _ := at.Get(object.Value)
	fields, _ := written.(map[string]any)
	spec := decodeSound[sourcev1.HelmChartSpec](fields)
	if spec.Chart == "" {
		return nil, deploy.Refused() // Whoever applied it has reported that.
	}
	if hasUnknown(object, at, "chart", "version", "valuesFiles") {
		return nil, deploy.Unchecked(deploy.UnknownInput, "the name or version of its chart")
	}
	ref := referenceAt(object, namespace, at.Key("sourceRef"))
	repository, without := ref.get(env.Cluster)
	if repository == nil {
		return nil, without
	}
	var found *chart
	// Values files are in the chart if that is all the source has, and otherwise anywhere in the source.
	var read func(path string) (artifact.File, error)
	if ref.id.GroupKind.Kind == sourcev1.HelmRepositoryKind {
		address := remote.Chart{URL: repository.Written.Text("spec", "url"), Name: spec.Chart, Version: spec.Version}
		insecure, _ := manifest.Keys("spec", "insecure").Get(repository.Written.Value)
		address.Insecure = insecure == true
		found, without = r.fetchedChart(env, address, repository.Written)
		read = found.read
	} else {
		files, noFiles := r.controller.filesOf(ctx, ref, env)
		if files == nil {
			return nil, noFiles
		}
		p := &pack.Packer{Deployer: "Flux", Resolver: r.controller.settings.Resolver, Reader: env.Files, From: files.Artifact}
		found, without = packChart(p, spec, deploy.At(object, at.Key("chart")))
		for _, path := range p.Missing {
			if gap, isHidden := files.gapAt(path); isHidden {
				return nil, deploy.Outcome{Gaps: []deploy.Gap{gap}}
			}
		}
		read = files.Read
	}
	if found == nil {
		return nil, without
	}
	if err := found.useValuesFiles(spec, read); err != nil {
		const hint = "in a GitRepository, their paths start at its root, not at the chart"
		message := "the chart cannot be built: " + err.Error()
		return nil, deploy.Refused(object.Finding(rules.ValuesSource, at.Key("valuesFiles"), message, hint))
	}
	return found, without
}

// packChart builds a chart of a GitRepository.
func packChart(p *pack.Packer, spec sourcev1.HelmChartSpec, at deploy.Placer) (*chart, deploy.Outcome) {
	files, without := p.Chart(spec.Chart, at)
	if files == nil {
		return nil, without
	}
	folder := path.Clean("./" + spec.Chart)
	packed := &chart{place: p.From.PlaceOf(folder), files: files}
	if spec.ReconcileStrategy == sourcev1.ReconcileStrategyRevision {
		packed.tracks = tracksCommit
	} else {
		// A change of the HelmChart's own spec has it packed again too.
		packed.pinnedVersion = fmt.Sprint(pack.MetadataOf(files).Version, folder, spec.ValuesFiles)
	}
	return packed, deploy.Outcome{}
}
