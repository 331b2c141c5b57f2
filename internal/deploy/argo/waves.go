package argo

import (
	"fmt"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/reference"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/workload"
)

// noteNeeds says what an object lacks. An unserved kind fails the dry run, and so the whole sync, unless an option
// excuses it. Anything else fails in its wave, the rest of which is applied.
func (s *syncer) noteNeeds(t task, answer cluster.Answer) {
	inWave := deploy.Need{Effect: s.effect, Spares: func(id cluster.ID) bool {
		own, isTask := s.steps[id]
		return !isTask || own.compare(t.step) <= 0 || s.isByHand
	}}
	if len(s.applicationsBefore(t.step)) > 0 {
		inWave.Effect = deploy.CatchesUp // The sync has waited for what they bring.
	}
	if answer.Unserved {
		need := deploy.Need{Effect: s.effect}
		if s.isByHand || s.has(t.object, "SkipDryRunOnMissingResource=true") {
			need = inWave
		}
		need.Kind = t.object.GVK()
		need.Place = deploy.At(t.object, manifest.Keys("kind"))
		s.outcome.Needs = append(s.outcome.Needs, need)
	}
	for _, required := range answer.Missing {
		need := inWave
		need.Object = required.ID
		need.Place = deploy.At(t.object, required.Path)
		isDestination := required.ID == cluster.ID{GroupKind: cluster.NamespaceKind, Name: s.namespace}
		if _, isOwn := s.steps[required.ID]; isOwn || isDestination && isUnknown(s.namespaceAt) {
			continue
		}
		if isDestination && s.namespaceAt.Object != nil {
			need.Place = deploy.At(s.namespaceAt.Object, s.namespaceAt.Path)
		}
		s.outcome.Needs = append(s.outcome.Needs, need)
	}
}

// checkPods reports a workload whose Pods need what a later wave brings. That wave waits for the workload's health.
func (s *syncer) checkPods(t task, answer cluster.Answer) {
	template, hasOne := workload.TemplateOf(t.object)
	if !hasOne || answer.Refused {
		return
	}
	if t.isHook {
		// The platform looks only at the objects that are tracked.
		s.outcome.Result.Add(workload.Check(s.cluster, nil, []*cluster.Object{answer.Object}))
	}
	spec := manifest.Spot{Object: t.object}.Key("spec")
	hasNoPods := t.id.GroupKind.Kind == "CronJob" || spec.Key("replicas").Value() == int64(0) || isTrue(spec.Key("suspend"))
	if hasNoPods || s.isByHand || t.object.Annotations()["argocd.argoproj.io/ignore-healthcheck"] == "true" {
		return
	}
	missing := s.cluster.MissingForPod(t.object, template.Key("spec").Path, t.id.Namespace)
	for _, use := range reference.OfPod(s.cluster, t.object, t.id.Namespace) {
		if !use.IsOptional && s.cluster.Get(use.ID) == nil {
			missing = append(missing, cluster.Requirement{ID: use.ID, Path: use.At.Path})
		}
	}
	for _, required := range missing {
		if later, isOwn := s.steps[required.ID]; isOwn && later.compare(t.step) > 0 {
			message := fmt.Sprintf("this %s in %s needs %s from %s, which waits for it, so the sync never ends",
				t.object.Kind(), t.step, required.ID, later)
			const hint = "give what it needs the same hook, and the same or an earlier sync-wave"
			s.outcome.Result.Report(t.object.Finding(rules.ApplyOrder, required.Path, message, hint))
		}
	}
}

// noteAwaited is for an Application that has a health check. It starts only once those of earlier waves are healthy.
func (s *syncer) noteAwaited(t task, stored *cluster.Object) {
	if t.id.Unit() == s.unit {
		return
	}
	if s.awaited == nil {
		s.awaited = map[cluster.ID][]*cluster.Object{}
	}
	s.awaited[t.id] = s.applicationsBefore(t.step)
	s.applications = append(s.applications, appliedApplication{stored, t.step})
}

// applicationsBefore returns those whose health the sync has waited for by a step.
func (s *syncer) applicationsBefore(reached step) (objects []*cluster.Object) {
	for _, earlier := range s.applications {
		if earlier.step.compare(reached) < 0 {
			objects = append(objects, earlier.object)
		}
	}
	return objects
}
