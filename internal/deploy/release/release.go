// Package release deploys a chart as Helm 4 does.
//
// A deployment takes the rendered objects in Helm's order. It asks of each whether the cluster knows its kind
// by then and has what it requires, and applies it.
// An install is followed by the upgrade to the same chart, on a fork of the cluster.
package release

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/source"
)

// Release is the unit of one chart with one set of values. It is for one goroutine.
type Release struct {
	place    source.Place
	settings Settings
	setting  setting
	// Optional makes an archive that is no chart a skip, for one that a search turned up.
	Optional bool

	// These are set on first use, and shared among deployments.
	loaded         *helm.Chart
	chart          *helm.Resolved
	resolveErr     error
	crdsFolder     []*helm.Object
	folderProblems []finding.Finding
	definitions    deploy.Definitions
	stamped        map[*manifest.Object]*manifest.Object
}

// setting is where a release stands, which decides what to make of the things that it lacks.
type setting interface {
	// lacksKind is for an object whose kind neither the chart nor the cluster has. It reports whether to go on with it.
	lacksKind(d *deployment, object *helm.Object) bool
	// lacksObject is for what admission wants, and lacksAPI for a lookup in a group that is not served.
	lacksObject(d *deployment, object *helm.Object, required cluster.Requirement, consequence string)
	lacksAPI(d *deployment, lookup helm.Lookup)
	// ownsCRDs reports whether an install has to answer for a CRD of crds/ that was there before it.
	ownsCRDs() bool
	// conclude runs once the deployment has. err is the render's.
	conclude(ctx context.Context, d *deployment, err error)
}

// Alone returns the release of the chart at a place, as the only unit. What it lacks, it reports.
func Alone(place source.Place, settings Settings) *Release {
	return newRelease(place, settings, alone{})
}

// InPlatform returns a release that is one unit among others. What it lacks, it returns as needs.
func InPlatform(place source.Place, settings Settings) *Release {
	return newRelease(place, settings, inPlatform{})
}

func newRelease(place source.Place, settings Settings, setting setting) *Release {
	return &Release{
		setting:     setting,
		place:       place,
		settings:    settings.WithDefaults(),
		definitions: deploy.Definitions{},
		stamped:     map[*manifest.Object]*manifest.Object{},
	}
}

// ID implements deploy.Unit.
func (r *Release) ID() cluster.UnitID {
	return IDOf(r.settings.Namespace, r.settings.Name)
}

// IDOf returns what Helm knows a release by, whatever its chart.
func IDOf(namespace, name string) cluster.UnitID {
	return cluster.UnitID{Kind: "release", Namespace: namespace, Name: name}
}

// String is for finding keys and reports. It tells apart the charts of one run, which may all have the default release name.
func (r *Release) String() string {
	chart := filepath.Base(r.place.Name)
	if r.loaded != nil {
		chart = r.loaded.Name()
	}
	return fmt.Sprintf("release %s/%s of chart %s", r.settings.Namespace, r.settings.Name, chart)
}

// load returns an error only if there is no chart. One that does not resolve has resolveErr set.
func (r *Release) load(ctx context.Context, env deploy.Env) (err error) {
	if r.loaded != nil {
		return nil
	}
	if r.settings.Load != nil {
		r.loaded, err = r.settings.Load(ctx)
	} else {
		r.loaded, err = helm.Load(ctx, env.Files, r.place)
	}
	if err != nil {
		return err
	}
	inputs := helm.Inputs{Files: env.Files, Fetched: env.Fetched}
	if r.chart, r.resolveErr = r.loaded.Resolve(ctx, inputs, r.settings.Values, env.Profile.KubeVersion); r.resolveErr == nil {
		r.crdsFolder, r.folderProblems = r.chart.CRDsFolder(r.settings.Actions.Install.SkipsEmptyCRDFiles)
	}
	return nil
}

// Deploy installs the release, or upgrades it if the cluster has it.
func (r *Release) Deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	outcome := r.deploy(ctx, env)
	if r.loaded != nil {
		outcome.Result.Add(r.loaded.CheckLinks())
	}
	for i := range outcome.Result.Findings {
		outcome.Result.Findings[i].Unit = r.String()
	}
	return outcome
}

func (r *Release) deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	var result finding.Result
	switch err := r.load(ctx, env); {
	case err != nil && r.Optional && !r.place.IsFolder():
		result.Skip(finding.Skip{File: r.place.Name, Reason: "not a chart: " + err.Error()})
	case err != nil:
		result.Charts++
		result.Report(helm.LoadFailure(r.place, err))
	case r.loaded.IsLibrary():
		result.Skip(finding.Skip{File: r.place.Name, Reason: "a library chart"})
	case r.resolveErr != nil:
		result.Charts++
		result.Report(r.loaded.Failure(r.resolveErr))
	default:
		return r.newDeployment(env).check(ctx)
	}
	return deploy.Outcome{Result: result, Unusable: true, Gaps: []deploy.Gap{{Cause: deploy.Failed}}}
}

// Seed installs the release, and fails only if Helm could not have made a manifest of it.
func (r *Release) Seed(ctx context.Context, env deploy.Env) (finding.Result, error) {
	if err := r.load(ctx, env); err != nil {
		return finding.Result{}, err
	}
	if r.resolveErr != nil || r.loaded.IsLibrary() {
		return finding.Result{}, r.resolveErr
	}
	d := r.newDeployment(env)
	d.seeded = true
	if err := d.run(ctx); err != nil {
		return finding.Result{}, err
	}
	if problems := d.rendering.Problems(); len(problems) > 0 {
		return finding.Result{}, fmt.Errorf("%s: %s", problems[0].File, problems[0].Message)
	}
	return finding.Result{}, nil
}

// atKind places a finding about an object as a whole.
func atKind(object *manifest.Object, rule finding.Rule, message, hint string) finding.Finding {
	return object.Finding(rule, manifest.Keys("kind"), message, hint)
}
