package argo

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/workload"
)

// syncer is one sync: of an Application, or of the entry.
type syncer struct {
	controller *Controller
	unit       cluster.UnitID
	cluster    *cluster.Cluster
	outcome    deploy.Outcome
	// namespace is for an object that names none. namespaceAt is where that is written, and may have no Object.
	namespace   string
	namespaceAt manifest.Spot
	server      string
	options     []string
	// effect is what a failure leads to.
	effect deploy.Effect
	// isByHand is set for the entry, which Argo CD's settings have no say in.
	isByHand bool

	tasks []task
	// steps has the step of each object, and applied the objects that a project has to permit.
	steps   map[cluster.ID]step
	applied []appliedObject
	// applications are those that it has applied, with their steps.
	applications []appliedApplication
	// awaited has, for each of those, the ones of the waves before its own.
	awaited map[cluster.ID][]*cluster.Object
}

type appliedApplication struct {
	object *cluster.Object
	step   step
}

// createNamespace makes the destination, with the metadata that the Application manages.
func (s *syncer) createNamespace(metadata manifest.Spot, objects []*manifest.Object) {
	id := cluster.ID{GroupKind: cluster.NamespaceKind, Name: s.namespace}
	isOwn := slices.ContainsFunc(objects, func(object *manifest.Object) bool { return s.cluster.Identify(object, "") == id })
	if !isOwn && (s.cluster.Get(id) == nil || metadata.Value() != nil) {
		place := deploy.At(s.namespaceAt.Object, s.namespaceAt.Path)
		s.applied = append(s.applied, appliedObject{id: id, isScopeKnown: true, isImplied: metadata.Value() == nil, place: place})
	}
	s.cluster.MarkNamespace(s.namespace, workload.Strings(metadata.Key("labels")), workload.Strings(metadata.Key("annotations")))
}

func (s *syncer) apply(ctx context.Context, objects []*manifest.Object) {
	s.plan(objects)
	applier := deploy.Applier{Cluster: s.cluster, Definitions: deploy.Definitions{}, Result: &s.outcome.Result}
	ordered := make([]*manifest.Object, len(s.tasks))
	var serverSide []*manifest.Object
	for i, t := range s.tasks {
		if ordered[i] = t.object; s.senderOf(t.object).Method == profile.ServerSide {
			serverSide = append(serverSide, t.object)
		}
	}
	applier.Define(serverSide, profile.ServerSide)
	applier.Apply(ctx, deploy.Batch{
		Objects: ordered,
		Method:  profile.ClientSide,
		Request: func(i int) (cluster.Write, bool) { return s.request(s.tasks[i]), true },
		Review:  func(i int, answer cluster.Answer) { s.review(&s.tasks[i], answer) },
	})
	s.outcome.Result.Add(finding.Result{Counts: applier.Counts()})
	s.cluster.Remember(s.unit, ordered)
}

// plan picks and orders the objects that are applied. Of one that is there twice, the last wins.
func (s *syncer) plan(objects []*manifest.Object) {
	result := &s.outcome.Result
	isExcluded := s.controller.setup.excluder(s.server)
	indexes := map[cluster.ID]int{}
	for i, object := range objects {
		result.Report(checkAnnotations(object)...)
		t, isApplied := taskOf(object)
		kind := object.GVK().GroupKind()
		switch {
		case !isApplied:
			result.Skip(finding.Skip{File: object.FileName(), Reason: "a hook that Argo CD does not run"})
			continue
		case kind.Group == "kustomize.config.k8s.io":
			const message = "this file is applied as an object, and no cluster serves its kind"
			const hint = "a directory block turns kustomize off; remove that, or leave this file out with directory.exclude"
			result.Report(object.Finding(rules.ApplicationRender, manifest.Keys("kind"), message, hint))
			continue
		case isExcluded(kind) && !s.isByHand:
			message := fmt.Sprintf("Argo CD never applies this %s, since its kind is excluded", kind.Kind)
			const hint = "take the kind out of resource.exclusions in argocd-cm; " + giveWith
			result.Report(object.Finding(rules.UnitRefused, manifest.Keys("kind"), message, hint).AsWarning())
			continue
		case t.isHook || s.has(object, "Replace=true"):
			t.object = object.WithGeneratedName(fmt.Sprintf("x%04d", i))
		}
		t.id = s.cluster.Identify(t.object, s.namespace)
		if index, isRepeated := indexes[t.id]; isRepeated && t.id.Name != "" && !object.HasUnknownID() {
			result.Report(repeated(s.tasks[index].object, object))
			s.tasks[index] = t
			continue
		}
		indexes[t.id] = len(s.tasks)
		s.tasks = append(s.tasks, t)
	}
	s.tasks = inOrder(s.tasks)
	s.steps = map[cluster.ID]step{}
	for _, t := range s.tasks {
		s.steps[t.id] = t.step
	}
}

// repeated is an error if a whole Application is lost.
func repeated(first, last *manifest.Object) finding.Finding {
	message := fmt.Sprintf("%s is also in %s, and only this one is applied", last.ID(), first.Where())
	found := last.Finding(rules.ApplicationRender, manifest.Keys("metadata", "name"), message, "remove or rename one of them")
	if isUnit(last) && !reflect.DeepEqual(first.Value, last.Value) {
		return found
	}
	return found.AsWarning()
}

// has reports whether an option holds for an object, by its own annotation or by the Application.
func (s *syncer) has(object *manifest.Object, option string) bool {
	return slices.Contains(s.options, option) || slices.Contains(optionsOf(object), option)
}

// senderOf follows applyObject in gitops-engine/pkg/sync/sync_context.go.
func (s *syncer) senderOf(object *manifest.Object) rules.Sender {
	sender := rules.Sender{Method: profile.ClientSide, Reencodes: true, Replaces: s.has(object, "Replace=true")}
	isServerSide := s.has(object, "ServerSideApply=true") && !slices.Contains(optionsOf(object), "ServerSideApply=false")
	if isServerSide && !sender.Replaces {
		sender.Method = profile.ServerSide
	}
	return sender
}

func (s *syncer) request(t task) cluster.Write {
	w := cluster.Write{
		Object: t.object, Namespace: s.namespace, Sender: s.senderOf(t.object), Manager: "argocd-controller", Force: true,
		Origin:   cluster.Origin{Unit: s.unit, Tracked: !t.isHook},
		DryRun:   t.step.phase == afterwards,
		Unjudged: s.lacksNamespace(t.object),
	}
	live := s.cluster.Get(s.cluster.Identify(t.object, s.namespace))
	if live == nil || live.IsAssumed() || t.object.IsCRD() || t.id.GroupKind == cluster.NamespaceKind {
		return w
	}
	isForced := slices.Contains(slices.Concat(optionsOf(t.object), optionsOf(live.Written)), "Force=true")
	switch {
	case t.isHook:
		// By default, the last run's is deleted first.
		w.Alone = t.object.Annotations()["argocd.argoproj.io/hook-delete-policy"] != "HookFailed"
	case t.id.GroupKind.Group == "rbac.authorization.k8s.io":
		// kubectl auth reconcile makes a binding anew for another role.
		w.Alone = !reflect.DeepEqual(live.Written.Value["roleRef"], t.object.Value["roleRef"])
	case isForced && w.Sender.Method == profile.ClientSide && (w.Sender.Replaces || s.isRefused(w)):
		const cause = "Force=true makes Argo CD delete and create it"
		s.outcome.Result.Report(deploy.Delete(s.cluster, live, cause, "take that option off")...)
		w.Alone = true
	}
	return w
}

func (s *syncer) isRefused(w cluster.Write) bool {
	w.DryRun = true
	answer := s.cluster.Write(w)
	return answer.Judged && answer.Refused
}

func (s *syncer) lacksNamespace(object *manifest.Object) bool {
	kind := s.cluster.Kind(object.GVK().GroupKind())
	return kind != nil && kind.Namespaced() && s.cluster.Identify(object, s.namespace).Namespace == ""
}

func (s *syncer) review(t *task, answer cluster.Answer) {
	object, result := t.object, &s.outcome.Result
	// Only now is it known whether a kind from the same sync has namespaces.
	t.id = answer.ID
	s.steps[t.id] = t.step
	s.applied = append(s.applied, appliedObject{
		id: t.id, isScopeKnown: object.IsCRD() || s.cluster.Kind(t.id.GroupKind) != nil,
		place: deploy.At(object, manifest.Keys("kind")),
	})
	if sender := s.senderOf(object); sender.Method == profile.ClientSide && !sender.Replaces && !s.isByHand && !answer.Refused {
		result.Report(rules.TooLargeToCopy(object, "set the sync option ServerSideApply=true")...)
	}
	switch {
	case answer.Definition != nil:
		result.CRDs++
	case object.Name() == "" && !answer.Refused:
		const hint = "give it a name; only a hook can do with generateName"
		const message = "Argo CD cannot apply an object with no name"
		result.Report(object.Finding(rules.ApplicationRender, manifest.Keys("metadata"), message, hint))
	case s.lacksNamespace(object):
		message := fmt.Sprintf("this %s has no namespace, and neither has the Application's destination", object.Kind())
		result.Report(object.Finding(rules.NamespaceUnset, manifest.Keys("metadata", "name"), message, "give either of them one"))
	case t.step.phase != afterwards:
		s.noteNeeds(*t, answer)
		s.checkPods(*t, answer)
	}
	if t.id.GroupKind == applicationKind && s.controller.setup.awaitsApplications() && !s.isByHand {
		s.noteAwaited(*t, answer.Object)
	}
}
