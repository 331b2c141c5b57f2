package argo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/pack"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

// application is the unit of an Application.
type application struct {
	declared
	destination registration
}

func (c *Controller) newApplication(object *cluster.Object) *application {
	a := &application{declared: c.declare(object)}
	a.destination = c.setup.clusterAt(a.spec.Key("destination"))
	return a
}

func (a *application) options() []string {
	return a.spec.Key("syncPolicy", "syncOptions").Texts()
}

func (a *application) Ties() platform.Ties {
	ties := platform.Ties{
		IsFolder: true, IsUnique: true, Destination: a.destination.asDestination(),
		RefusesSharing: slices.Contains(a.options(), "FailOnSharedResource=true"),
		RaceHint:       "put both in one Application, or give Applications a health check in argocd-cm and this one a later wave",
	}
	if a.effect() == deploy.FailsPermanently {
		ties.RaceHint = "give syncPolicy.retry a limit; without one, it never tries again"
	}
	if a.controller.setup.awaitsApplications() {
		ties.Awaits = func(child cluster.UnitID) bool { return child.Kind == applicationKind.Kind }
	}
	a.controller.mutex.Lock()
	defer a.controller.mutex.Unlock()
	for _, earlier := range a.controller.awaited[a.id] {
		if a.controller.newApplication(earlier).destination.asDestination() == ties.Destination {
			wave := deploy.At(a.object, manifest.Keys("metadata", "annotations", waveKey))
			ties.DependsOn = append(ties.DependsOn, platform.Dependency{Unit: earlier.ID.Unit(), Object: earlier.ID, Place: wave})
		}
	}
	return ties
}

// automated returns its settings for automatic syncs, and whether it has those.
func (a *application) automated() (policy manifest.Spot, isOn bool) {
	policy = a.spec.Key("syncPolicy", "automated")
	return policy, policy.Value() != nil && policy.Key("enabled").Value() != false
}

// effect is what a sync that fails leads to. A retry block replaces the five retries of the default.
func (a *application) effect() deploy.Effect {
	retry := a.spec.Key("syncPolicy", "retry")
	limit, _ := retry.Key("limit").Value().(int64)
	if _, isAutomated := a.automated(); isAutomated && retry.Value() != nil && limit == 0 && !isUnknown(retry) {
		return deploy.FailsPermanently
	}
	return deploy.FailsAndRetries
}

func (a *application) Deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	record := synced{application: a, hadProject: env.Cluster.Get(a.projectID()) != nil}
	inputs := deploy.InputsOf([]string{a.ID().String(), a.controller.setup.digest(), fmt.Sprint(a.controller.version)}, a.object)
	done := deploy.Recall(env, inputs, func(env deploy.Env) syncResult { return a.deploy(ctx, env) })
	record.applied = done.applied
	outcome := done.Outcome
	outcome.Result.Report(a.checkWatched("application.namespaces")...)
	outcome.Result.Report(checkOptions(a.spec.Key("syncPolicy", "syncOptions"))...)
	outcome.Confine(a.scope)
	pack.Relocate(&outcome, a.chartSpot())
	record.mayHideProject = outcome.MayProvide(a.projectID()) == deploy.Plausible && a.destination.isHome()
	a.controller.mutex.Lock()
	defer a.controller.mutex.Unlock()
	a.controller.synced[a.ID()] = record
	maps.Copy(a.controller.awaited, done.awaited)
	return outcome
}

// syncResult is what a sync leaves for the controller to know.
type syncResult struct {
	deploy.Outcome
	applied []appliedObject
	awaited map[cluster.ID][]*cluster.Object
}

// Clone implements deploy.Recallable.
func (r syncResult) Clone() syncResult {
	r.Outcome = r.Outcome.Clone()
	return r
}

func (a *application) deploy(ctx context.Context, env deploy.Env) syncResult {
	if findings := a.checkDestination(); len(findings) > 0 {
		return syncResult{Outcome: deploy.Refused(findings...)}
	}
	made := a.render(ctx, env)
	namespace := a.spec.Key("destination", "namespace")
	s := &syncer{
		controller: a.controller, unit: a.ID(), cluster: env.Cluster, outcome: made.Outcome,
		namespace: namespace.Text(), namespaceAt: namespace, server: a.destination.server, options: a.options(), effect: a.effect(),
	}
	if slices.Contains(s.options, "CreateNamespace=true") && s.namespace != "" {
		s.createNamespace(a.spec.Key("syncPolicy", "managedNamespaceMetadata"), made.objects)
	}
	s.apply(ctx, made.objects)
	policy, isAutomated := a.automated()
	mayPrune := len(made.Gaps) == 0 && (len(made.objects) > 0 || isTrue(policy.Key("allowEmpty")))
	if isAutomated && isTrue(policy.Key("prune")) && mayPrune {
		s.prune(a.ID().String()+" no longer has it and prunes", s.isKeptFromPruning)
	}
	if !a.destination.isHome() && slices.ContainsFunc(made.objects, isUnit) {
		s.outcome.Lacks(deploy.NeedsProgram, "an Argo CD in its destination")
	}
	if !a.destination.isHome() && !a.destination.isRegistered && !a.destination.isStandIn() {
		s.outcome.Result.Note(finding.Inconclusive, "", "a destination that no Secret in the tree registers is taken to exist")
	}
	return syncResult{Outcome: s.outcome, applied: s.applied, awaited: s.awaited}
}

// scope is what an Application that was not rendered may have. Most keep to their namespace, but one of Applications does not.
func (a *application) scope(id cluster.ID) deploy.Chance {
	namespace := a.spec.Key("destination", "namespace").Text()
	isOrdinary := id.GroupKind != cluster.NamespaceKind && (id.Namespace == "" || id.Namespace == namespace)
	if isOrdinary || namespace == "" || namespace == a.controller.setup.namespace || a.object.Mentions(id.Name, "spec") {
		return deploy.Plausible
	}
	return deploy.Unlikely
}

// chartSpot is where the findings in a remote chart's files stand.
func (a *application) chartSpot() manifest.Spot {
	for _, source := range sourcesOf(a.spec) {
		if source.Key("chart").Text() != "" {
			return source.Key("chart")
		}
	}
	return a.spec.Key("source")
}

const finalizer = "resources-finalizer.argocd.argoproj.io"

// Remove implements platform.Unit. Only the finalizer takes the objects along.
func (a *application) Remove(c *cluster.Cluster) (findings []finding.Finding) {
	finalizers := manifest.Spot{Object: a.object}.Key("metadata", "finalizers").Texts()
	if !slices.ContainsFunc(finalizers, func(name string) bool { return strings.HasPrefix(name, finalizer) }) {
		return nil
	}
	cause := "the upgrade removes or renames " + a.ID().String() + ", and it has Argo CD's finalizer"
	const hint = "one revision ahead, give it the sync option Delete=false, or its ApplicationSet preserveResourcesOnDeletion"
	for _, live := range trackedBy(c, a.ID()) {
		isKept := live.Written.Annotations()["helm.sh/resource-policy"] == "keep" || isWithheld("Delete", live.Written, a.options())
		if !isKept {
			findings = append(findings, deploy.Delete(c, live, cause, hint)...)
		}
	}
	for i, found := range findings {
		findings[i] = pack.Relocated(found, a.chartSpot())
	}
	return findings
}
