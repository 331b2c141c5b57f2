package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	corev1 "k8s.io/api/core/v1"

	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/render/helm/gotemplate"
	"github.com/cozystack/crdgate/internal/render/helm/standin"
	"github.com/cozystack/crdgate/internal/render/helm/worker"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/sandbox"
)

// Request is what a render sees.
type Request struct {
	Helm               profile.HelmVersion
	Release, Namespace string
	// TwinRelease and TwinNamespace, if set, are what those would be with other secrets.
	TwinRelease, TwinNamespace string
	// Revision is 1 for an install, and higher for an upgrade.
	Revision int
	Cluster  Cluster
	// Draw picks the random values and the time.
	Draw int
	// SkipSchema leaves out the check of the values against their schema.
	SkipSchema bool
	// Measure works out the size of the stored release, for CheckSize.
	Measure bool
	// Probe, if set, answers in the place of the cluster, which then also seems to have MoreAPIs.
	Probe    Probe
	MoreAPIs []string
	// Found are the lookups that find a made-up object, if the cluster has none.
	Found []Lookup
	// Trace fills in Rendering.Reached. Errors then have other columns.
	Trace bool
}

// Rendering is the output of a chart's templates.
type Rendering struct {
	Request   Request
	Documents []*Document
	Objects   []*Object
	// Found and Missed are the lookups that were made, each once. The last one to miss is last.
	Found, Missed []Lookup

	// LastTemplate is the last that a probe entered.
	LastTemplate string

	// SecretNames are those that it looked up, and that derive from a secret.
	SecretNames []string

	// BreaksSchema is set if the values schema has refused the values.
	BreaksSchema bool
	// Reached are the arms of a traced render, and Texts what each template gave.
	Reached []gotemplate.Arm
	Texts   map[string]string

	size worker.Size
	// answers are what the lookups gave, in their order.
	answers []answer
}

// Manifest returns the objects that Helm tracks, in the order in which it applies them.
func (r *Rendering) Manifest() []*Object {
	return inInstallOrder(slices.DeleteFunc(slices.Clone(r.Objects), func(object *Object) bool { return object.Role != InManifest }))
}

// Hooks returns those of an event, in the order in which Helm runs them.
func (r *Rendering) Hooks(event helmrelease.HookEvent) []*Object {
	hooks := inInstallOrder(slices.DeleteFunc(slices.Clone(r.Objects), func(object *Object) bool { return !object.RunsAt(event) }))
	slices.SortStableFunc(hooks, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.Hook.Weight, b.Hook.Weight), cmp.Compare(a.Hook.Name, b.Hook.Name))
	})
	return hooks
}

// inInstallOrder sorts by Helm's list of kinds, and then the kinds that are not on it by name.
func inInstallOrder(objects []*Object) []*Object {
	ranks := make(map[*Object]int, len(objects))
	for _, object := range objects {
		ranks[object] = len(releaseutil.InstallOrder)
		if rank := slices.Index(releaseutil.InstallOrder, object.Kind()); rank >= 0 {
			ranks[object] = rank
		}
	}
	slices.SortStableFunc(objects, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(ranks[a], ranks[b]), cmp.Compare(a.Kind(), b.Kind()))
	})
	return objects
}

// Problems says which documents Helm cannot read.
func (r *Rendering) Problems() (problems []finding.Finding) {
	for _, document := range r.Documents {
		problems = append(problems, document.Problems...)
	}
	return problems
}

// LooksUp reports whether the output may depend on what the cluster stores.
func (r *Rendering) LooksUp() bool {
	return len(r.Found)+len(r.Missed) > 0
}

// Render runs the templates. With an error, the rendering holds only the lookups.
func (r *Resolved) Render(ctx context.Context, request Request) (*Rendering, error) {
	rendering := &Rendering{Request: request}
	result, err := r.run(ctx, rendering)
	if err != nil {
		return rendering, err
	}
	if result.IsSchemaError {
		if result.Error = r.withoutUnknownComplaints(result.Error); result.Error == "" {
			r.valuesChecked = true
			return r.Render(ctx, request)
		}
	}
	rendering.LastTemplate = result.LastTemplate
	rendering.size = result.Size
	rendering.Reached = result.Reached
	rendering.Texts = result.Texts
	secrets := r.secrecyOf(rendering)
	twin := secrets.renderTwin(ctx, rendering, result)
	if result.IsSchemaError {
		rendering.BreaksSchema = true
		return rendering, secrets.concealSchemaError(result.Error, twin.Error)
	}
	unknownTwin := r.renderUnknownTwin(ctx, rendering, result)
	if result.Error != "" {
		return rendering, r.blameUnknown(secrets.conceal(errors.New(result.Error), twin.Error), result, unknownTwin)
	}
	r.valuesChecked = r.valuesChecked || !request.SkipSchema
	for _, name := range slices.Sorted(maps.Keys(result.Texts)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		output := output{text: result.Texts[name], twin: twin.Texts[name], unknownTwin: unknownTwin.Texts[name], secrets: secrets}
		for _, document := range r.decoded.split(r.templates[name], output) {
			rendering.Documents = append(rendering.Documents, document)
			rendering.Objects = append(rendering.Objects, document.Objects...)
		}
	}
	if len(rendering.Objects) > sandbox.LimitsOf(ctx).Objects {
		return &Rendering{Request: request}, sandbox.Past(ctx, sandbox.Objects)
	}
	return rendering, nil
}

// today is read once, so that a run which passes midnight has one date.
var today = sync.OnceValue(func() time.Time { return time.Now().UTC().Truncate(24 * time.Hour) })

func chanceOf(request Request) worker.Chance {
	// Each part of the date and of the time changes with the draw.
	const step = 400*24*time.Hour + 7*time.Hour + 7*time.Minute + 7*time.Second
	seed := request.Namespace + "/" + request.Release + strings.Repeat("'", request.Draw)
	return worker.Chance{Seed: seed, Today: today().Add(time.Duration(request.Draw) * step)}
}

func (r *Resolved) jobFor(request Request) worker.Request {
	return worker.Request{
		Input: r.input,
		Release: common.ReleaseOptions{
			Name:      request.Release,
			Namespace: request.Namespace,
			Revision:  request.Revision,
			IsInstall: request.Revision == 1,
			IsUpgrade: request.Revision > 1,
		},
		Helm:        request.Helm,
		APIVersions: slices.Concat(request.Cluster.APIVersions(), request.MoreAPIs),
		Chance:      chanceOf(request),
		// The values are the same in each render.
		CheckSchema: !request.SkipSchema && !r.valuesChecked,
		Measure:     request.Measure,
		Probe:       request.Probe != nil,
		Trace:       request.Trace,
	}
}

// run has the worker render, and notes in the rendering what the templates ask.
func (r *Resolved) run(ctx context.Context, rendering *Rendering) (worker.Result, error) {
	request := rendering.Request
	job := r.jobFor(request)
	has := func(test worker.APITest) (bool, error) {
		return request.Probe.Has(test.Template, test.API, test.Served), nil
	}
	result, err := worker.Render.Run(ctx, r.input.Key, job,
		r.answerFiles(), r.answerSchema(), worker.AskLookup.AnsweredBy(rendering.lookUp), worker.AskHas.AnsweredBy(has))
	for _, api := range slices.Concat(result.Tested, r.TestedAPIs()) {
		request.Cluster.Tested(api)
	}
	if result.Missed != nil {
		last := lookupOf(*result.Missed)
		rendering.Missed = append(slices.DeleteFunc(rendering.Missed, func(l Lookup) bool { return l == last }), last)
	}
	return result, err
}

func (r *Rendering) lookUp(call worker.Lookup) (reply worker.Found, err error) {
	l := lookupOf(call)
	found, err := r.Request.Cluster.Lookup(l.Kind, l.Namespace, l.Name)
	if len(found) > 0 {
		r.Found = append(r.Found, l)
	} else {
		r.Missed = append(r.Missed, l)
	}
	if probe := r.Request.Probe; probe != nil {
		found, reply.StandIn = probe.Lookup(call.Template, l, found)
		err = nil
	}
	if len(found) == 0 && slices.Contains(r.Request.Found, l) {
		reply.StandIn, err = new(standin.Bare), nil
	}
	r.answers = append(r.answers, answer{lookup: l, found: found, standIn: reply.StandIn})
	for _, object := range found {
		reply.Objects = append(reply.Objects, object.Value)
	}
	return reply, err
}

// CheckSize reports a release that Helm cannot store in its Secret, if the render was to measure it.
func (r *Resolved) CheckSize(rendering *Rendering) []finding.Finding {
	switch size := rendering.size; {
	case size.Error != "":
		found := r.Finding(rules.ChartRender, "Helm cannot store the release: "+size.Error, "correct the value that the message names")
		return []finding.Finding{found.Because("store")}
	case size.Bytes > corev1.MaxSecretSize:
		const format = "the release takes about %d KiB in its Secret, and the limit is %d KiB"
		return []finding.Finding{r.Finding(rules.ReleaseTooLarge, fmt.Sprintf(format, size.Bytes>>10, corev1.MaxSecretSize>>10),
			"list in .helmignore what the templates do not read, move large CRDs to a subchart's crds/, or split the chart")}
	}
	return nil
}
