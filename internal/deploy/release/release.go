// Package release deploys a chart as Helm 4 does.
//
// A deployment takes the rendered objects in Helm's order. It asks of each whether the cluster knows its kind
// by then and has what it requires, and applies it.
// An install is followed by the upgrade to the same chart, on a fork of the cluster.
package release

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/render/helm"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
)

// Release is the unit of one chart with one set of values. It is for one goroutine.
type Release struct {
	place    source.Place
	settings Settings
	// Optional makes an archive that is no chart a skip, for one that a search turned up.
	Optional bool

	// These are set on first use, and shared among deployments.
	chart          *helm.Chart
	resolveErr     error
	crdsFolder     []*helm.Object
	folderProblems []finding.Finding
	definitions    map[*manifest.Object]*cluster.Definition
	stamped        map[*manifest.Object]*manifest.Object
}

// New returns the release of the chart at a place, which is read on first use.
func New(place source.Place, settings Settings) *Release {
	return &Release{
		place:       place,
		settings:    settings.WithDefaults(),
		definitions: map[*manifest.Object]*cluster.Definition{},
		stamped:     map[*manifest.Object]*manifest.Object{},
	}
}

// Name implements deploy.Unit.
func (r *Release) Name() string {
	return r.place.String()
}

// recordName is what Helm knows a release by, whatever its chart.
func (r *Release) recordName() string {
	return RecordName(r.settings.Namespace, r.settings.Name)
}

// RecordName returns the name under which a cluster keeps a release's record.
func RecordName(namespace, name string) string {
	return "release " + namespace + "/" + name
}

// unitName is for finding keys. It tells apart the charts of one run, which may all have the default release name.
func (r *Release) unitName() string {
	chart := filepath.Base(r.place.Name)
	if r.chart != nil {
		chart = r.chart.Name()
	}
	return fmt.Sprintf("%s of chart %s", r.recordName(), chart)
}

// load returns an error only if there is no chart. One that does not resolve has resolveErr set.
func (r *Release) load(c *cluster.Cluster) (err error) {
	if r.chart != nil {
		return nil
	}
	if managed := r.settings.Managed; managed != nil && managed.Load != nil {
		r.chart, err = managed.Load()
	} else {
		r.chart, err = helm.Load(r.place, c.Options().Secrets)
	}
	if err != nil {
		return err
	}
	kubeVersion := cmp.Or(r.settings.KubeVersion, c.Options().Version.String()+".0")
	r.resolveErr = r.chart.Resolve(r.settings.Values, kubeVersion)
	r.crdsFolder, r.folderProblems = r.chart.CRDsFolder()
	return nil
}

// Deploy runs helm upgrade --install --create-namespace.
func (r *Release) Deploy(c *cluster.Cluster) deploy.Outcome {
	outcome := r.deploy(c)
	if r.chart != nil {
		outcome.Result.Add(r.chart.CheckLinks())
	}
	for i := range outcome.Result.Findings {
		outcome.Result.Findings[i].Unit = r.unitName()
	}
	return outcome
}

func (r *Release) deploy(c *cluster.Cluster) deploy.Outcome {
	var result finding.Result
	switch err := r.load(c); {
	case err != nil && r.Optional && !r.place.IsFolder():
		result.Skip(finding.Skip{File: r.place.Name, Reason: "not a chart: " + err.Error()})
	case err != nil:
		result.Charts++
		result.Report(helm.LoadFailure(r.place, err))
	case r.chart.IsLibrary():
		result.Skip(finding.Skip{File: r.place.Name, Reason: "a library chart"})
	case r.resolveErr != nil:
		result.Charts++
		result.Report(r.chart.Failure(r.resolveErr, nil))
	default:
		return r.newDeployment(c).check()
	}
	return deploy.Outcome{Result: result, Unusable: true, Opaque: true}
}

// Assume installs the release, and fails only if Helm could not have made a manifest of it.
func (r *Release) Assume(c *cluster.Cluster) (finding.Result, error) {
	if err := r.load(c); err != nil {
		return finding.Result{}, err
	}
	if r.resolveErr != nil || r.chart.IsLibrary() {
		return finding.Result{}, r.resolveErr
	}
	d := r.newDeployment(c)
	d.assumed = true
	if err := d.run(); err != nil {
		return finding.Result{}, err
	}
	if problems := d.rendering.Problems(); len(problems) > 0 {
		return finding.Result{}, fmt.Errorf("%s: %s", problems[0].File, problems[0].Message)
	}
	return finding.Result{}, nil
}

// define judges the CRDs that have not been judged yet, on all cores.
func (r *Release) define(objects []*helm.Object, options rules.Options) {
	pending := slices.DeleteFunc(slices.Clone(objects), func(object *helm.Object) bool {
		return !object.IsCRD() || r.definitions[object.Object] != nil
	})
	judge := func(crd *helm.Object) *cluster.Definition { return r.judgeCRD(crd, options) }
	for _, definition := range parallel.Map(pending, judge) {
		r.definitions[definition.Object] = definition
	}
}

func (r *Release) judgeCRD(crd *helm.Object, options rules.Options) (definition *cluster.Definition) {
	if err := parallel.Guard(crd.FileName(), func() { definition = cluster.Define(crd.Object, options) }); err != nil {
		crash := atKind(crd.Object, rules.ChartRender, err.Error(), "report this as a bug")
		return &cluster.Definition{Object: crd.Object, Findings: []finding.Finding{crash}}
	}
	if crd.Role != helm.InCRDsFolder || r.settings.Deployer == Flux {
		// Only Helm applies a template's output, and it keeps no last-applied annotation.
		definition.Findings = slices.DeleteFunc(definition.Findings, rules.IsAboutClientSideApply)
	}
	return definition
}

// atKind places a finding about an object as a whole.
func atKind(object *manifest.Object, rule finding.Rule, message, hint string) finding.Finding {
	return object.Finding(rule, manifest.Keys("kind"), message, hint)
}
