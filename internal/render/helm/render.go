package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/render/helm/sandbox"
)

// Request is what a render sees.
type Request struct {
	Release, Namespace string
	// Revision is 1 for an install, and higher for an upgrade.
	Revision int
	Cluster  *cluster.Cluster
	// SkipSchema leaves out the check of the values against their schema.
	SkipSchema bool
}

// Rendering is the output of a chart's templates.
type Rendering struct {
	Documents []*Document
	Objects   []*Object
	// Found and Missed are the lookups that were made.
	Found, Missed []Lookup

	request Request
	notes   string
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

// Render runs the templates of a resolved chart. With an error, the rendering holds only the lookups.
func (c *Chart) Render(request Request) (*Rendering, error) {
	return c.render(request, nil)
}

// render takes a probe to make lookups and Capabilities tests succeed, or nil.
func (c *Chart) render(request Request, p *probe) (*Rendering, error) {
	r := &Rendering{request: request}
	if err := cmp.Or(c.pastLimit, c.checkValues(request)); err != nil {
		return r, err
	}
	output, err := sandbox.Render(c.job(r, p))
	if p != nil {
		p.current = output.LastEntered
	}
	if IsPastLimit(err) {
		c.pastLimit = err
	}
	if err != nil {
		return r, err
	}
	for _, name := range slices.Sorted(maps.Keys(output.Texts)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			r.notes += output.Texts[name]
			continue
		}
		for _, document := range c.split(name, output.Texts[name]) {
			r.Documents = append(r.Documents, document)
			r.Objects = append(r.Objects, document.Objects...)
		}
	}
	return r, nil
}

// checkValues is needed only in the first render, since the values are the same in each.
func (c *Chart) checkValues(request Request) error {
	hasSchema := slices.ContainsFunc(c.enabled, func(p part) bool { return p.chart.Schema != nil })
	if c.valuesChecked || request.SkipSchema || !hasSchema {
		return nil
	}
	_, err := commonutil.ToRenderValues(c.root.chart, c.values, common.ReleaseOptions{}, nil)
	c.valuesChecked = err == nil
	return err
}

func (c *Chart) job(r *Rendering, p *probe) sandbox.Job {
	job := sandbox.Job{
		Chart:       c.root.chart,
		Values:      c.values,
		KubeVersion: c.kubeVersion,
		APIVersions: r.request.Cluster.APIVersions(),
		Release: common.ReleaseOptions{
			Name:      r.request.Release,
			Namespace: r.request.Namespace,
			Revision:  r.request.Revision,
			IsInstall: r.request.Revision == 1,
			IsUpgrade: r.request.Revision > 1,
		},
		Lookup: func(call sandbox.Lookup) (map[string]any, error) { return r.lookUp(call, p) },
	}
	if p != nil {
		job.APIVersions = append(job.APIVersions, p.testedOtherwise...)
		job.Has = p.has
	}
	return job
}

func (r *Rendering) lookUp(call sandbox.Lookup, p *probe) (map[string]any, error) {
	l := Lookup{schema.FromAPIVersionAndKind(call.APIVersion, call.Kind), call.Namespace, call.Name}
	c := r.request.Cluster
	found := l.in(c)
	for _, object := range found {
		c.Disclose(object.(map[string]any))
	}
	if len(found) > 0 {
		r.Found = append(r.Found, l)
	} else {
		r.Missed = append(r.Missed, l)
	}
	if p != nil {
		p.current = call.Template
		return l.answer(p.lookUp(l, found)), nil
	}
	if api := l.Kind.GroupVersion(); c.IsComplete() && len(found) == 0 && !c.ServesGroup(api) {
		return nil, fmt.Errorf("the cluster does not serve %s", api)
	}
	return l.answer(found), nil
}
