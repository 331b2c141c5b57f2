package argo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// chart is one run of helm template.
type chart struct {
	place              source.Place
	files              []artifact.File
	release, namespace string
	values             helm.Values
	// options is the helm block of a source. It may have no Object.
	options manifest.Spot
}

func (c *Controller) packer(files *artifact.Artifact, env deploy.Env) *pack.Packer {
	return &pack.Packer{Deployer: "Argo CD", Resolver: c.settings.Resolver, Reader: env.Files, From: files}
}

func (a *application) renderLocalChart(
	ctx context.Context, env deploy.Env, from manifest.Spot, files *artifact.Artifact, folder string,
) rendered {
	packed, without := a.controller.packer(files, env).Chart(folder, deploy.At(from.Object, from.Key("path").Path))
	if packed == nil {
		return rendered{Outcome: without}
	}
	return a.renderChart(ctx, env, from, chart{place: files.PlaceOf(folder), files: packed}, location{files, folder})
}

func (a *application) renderRemoteChart(ctx context.Context, env deploy.Env, from manifest.Spot) rendered {
	url, name, version := from.Key("repoURL"), from.Key("chart"), from.Key("targetRevision")
	if slices.ContainsFunc([]manifest.Spot{url, name, version}, isUnknown) {
		return rendered{Outcome: deploy.Unchecked(deploy.UnknownInput, "the address of its chart")}
	}
	if version.Text() == "" {
		const message = "a source with a chart needs a targetRevision"
		return refused(report(name, rules.ApplicationRender, message, "give it a version or a range"))
	}
	address := remote.Chart{URL: url.Text(), Name: name.Text(), Version: version.Text()}
	if !strings.Contains(address.URL, "://") {
		address.URL = ociPrefix + address.URL
	}
	place, files, without := pack.FetchedChart(a.controller.settings.Resolver, env.Files, address)
	if without.GaveNothing() {
		return rendered{Outcome: without}
	}
	made := a.renderChart(ctx, env, from, chart{place: place, files: files}, location{pack.Files(files), "."})
	pack.Relocate(&made.Outcome, name)
	return made
}

// renderChart completes a chart with the settings of its source. The paths of values files start at home.
func (a *application) renderChart(ctx context.Context, env deploy.Env, from manifest.Spot, ch chart, home location) rendered {
	ch.options = from.Key("helm")
	ch.release = cmp.Or(ch.options.Key("releaseName").Text(), a.id.Name)
	ch.namespace = cmp.Or(ch.options.Key("namespace").Text(), a.spec.Key("destination", "namespace").Text(), "default")
	if err := (release.Settings{Name: ch.release}).Check(); err != nil && !dependsOnStandIn(ch.release) {
		const hint = "a release is named after its Application, unless helm.releaseName says otherwise"
		return refused(report(ch.options.Key("releaseName"), rules.UnitRefused, err.Error(), hint))
	}
	var without deploy.Outcome
	if ch.values, without = (valuesReader{application: a, env: env, home: home}).read(ctx, from); without.GaveNothing() {
		return rendered{Outcome: without}
	}
	return a.controller.template(ctx, env, ch)
}

// templateCluster is what helm template knows of a cluster: its APIs, and none of its objects.
type templateCluster struct {
	*cluster.Cluster
	// apis, if any, replace the cluster's.
	apis []string
}

func (c templateCluster) APIVersions() []string {
	if len(c.apis) > 0 {
		return c.apis
	}
	return c.Cluster.APIVersions()
}

func (templateCluster) Lookup(schema.GroupVersionKind, string, string) ([]*manifest.Object, error) {
	return nil, nil
}

// template does what helm template --include-crds does.
func (c *Controller) template(ctx context.Context, env deploy.Env, ch chart) (made rendered) {
	loaded, err := helm.LoadFiles(ctx, ch.place, ch.files)
	if err != nil {
		return refused(helm.LoadFailure(ch.place, err))
	}
	kubeVersion := strings.TrimPrefix(cmp.Or(ch.options.Key("kubeVersion").Text(), env.Profile.KubeVersion), "v")
	resolved, err := loaded.Resolve(ctx, helm.Inputs{Files: env.Files, Fetched: env.Fetched}, ch.values, kubeVersion)
	if err != nil {
		return refused(loaded.Failure(err))
	}
	rendering, err := resolved.Render(ctx, helm.Request{
		Helm: c.version.Helm(), Release: ch.release, Namespace: ch.namespace, Revision: 1, Draw: env.Draw,
		Cluster:    templateCluster{env.Cluster, ch.options.Key("apiVersions").Texts()},
		SkipSchema: isTrue(ch.options.Key("skipSchemaValidation")),
	})
	if err != nil {
		made = renderFailure(resolved, rendering, err)
		made.Needs = awaitedAPIs(resolved, env.Cluster, deploy.CannotRender)
		return made
	}
	made.Needs = awaitedAPIs(resolved, env.Cluster, deploy.CatchesUp)
	made.IsUnrepeatable = resolved.IsUnrepeatable()
	objects, problems := rendering.Objects, rendering.Problems()
	if !isTrue(ch.options.Key("skipCrds")) {
		crds, folderProblems := resolved.CRDsFolder(true)
		objects, problems = slices.Concat(crds, objects), append(problems, folderProblems...)
	}
	for _, object := range objects {
		if object.Role != helm.InUnknownHook {
			made.objects = append(made.objects, object.Object)
		}
	}
	made.Result.Report(problems...)
	made.Add(release.GapsOf(rendering, problems))
	made.Result.Add(release.RemoteSchemas(resolved, env.Cluster.Options()))
	return made
}

func renderFailure(chart *helm.Resolved, attempt *helm.Rendering, err error) rendered {
	if helm.IsFromUnknown(err) {
		return rendered{Outcome: deploy.Unchecked(deploy.UnknownValues, "without them, "+helm.OneLine(err))}
	}
	found := chart.Failure(err, attempt)
	switch {
	case sandbox.IsPastLimit(err):
	case len(attempt.Missed) > 0:
		found.Hint = "under Argo CD, lookup never finds anything; give the chart what it looks for as a value"
	default:
		found.Hint = "correct the chart, or give it the values that it needs in the source's helm settings"
	}
	return refused(found)
}

// awaitedAPIs returns a need for each API that the templates test for in vain. Argo CD renders again once one is served.
func awaitedAPIs(chart *helm.Resolved, c *cluster.Cluster, effect deploy.Effect) (needs []deploy.Need) {
	served := c.APIVersions()
	for _, api := range chart.TestedAPIs() {
		if tested := cluster.ParseAPI(api); !slices.Contains(served, api) {
			needs = append(needs, deploy.Need{Kind: tested, Effect: effect, Optional: true, Place: chart.Finding})
		}
	}
	return needs
}
