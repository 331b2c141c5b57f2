package argo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
)

// applicationSet is the unit of an ApplicationSet.
type applicationSet struct {
	declared
}

func (*applicationSet) Ties() platform.Ties {
	return platform.Ties{IsFolder: true, IsUnique: true}
}

func (s *applicationSet) Deploy(ctx context.Context, env deploy.Env) (outcome deploy.Outcome) {
	var applications []*manifest.Object
	hasGit := false
	for _, generator := range s.spec.Key("generators").Items() {
		g := &generation{applicationSet: s, env: env}
		made, err := g.applications(ctx, generator)
		applications = append(applications, made...)
		outcome.Result.Notes = append(outcome.Result.Notes, g.notes...)
		hasGit = hasGit || g.hasGit
		if stopped, isStop := errors.AsType[*stop](err); isStop {
			outcome.Add(stopped.Outcome)
		} else if err != nil {
			outcome.Add(deploy.Broken(err))
		}
	}
	for i := range outcome.Gaps {
		if len(applications) > 0 {
			outcome.Gaps[i].Extent = deploy.SomeObjects
		}
	}
	if len(applications)+len(outcome.Gaps) == 0 && hasGit {
		const hint = "correct the paths; they start at the top of the repository"
		found := report(s.spec.Key("generators"), rules.ApplicationRender, "this set gives no Application", hint)
		outcome.Result.Report(found.AsWarning())
	}
	s.apply(ctx, env.Cluster, s.withoutTwins(applications, &outcome), &outcome)
	outcome.Result.Report(s.checkWatched("applicationsetcontroller.namespaces")...)
	return outcome
}

// withoutTwins reports the Applications that share a name, which the controller leaves out.
func (s *applicationSet) withoutTwins(applications []*manifest.Object, outcome *deploy.Outcome) (distinct []*manifest.Object) {
	counts := map[string]int{}
	for _, application := range applications {
		name := application.Name()
		switch counts[name]++; {
		case counts[name] == 1:
			distinct = append(distinct, application)
		case counts[name] == 2 && !strings.Contains(name, manifest.StandIn):
			message := fmt.Sprintf("this gives more than one Application the name %q, so Argo CD makes none of them", name)
			at := s.spec.Key("template", "metadata", "name")
			const hint = "put a parameter in it that tells them apart"
			outcome.Result.Report(report(at, rules.ApplicationRender, message, hint).Because(name))
			outcome.Lacks(deploy.Failed, "")
		}
	}
	return distinct
}

func (s *applicationSet) apply(
	ctx context.Context, c *cluster.Cluster, applications []*manifest.Object, outcome *deploy.Outcome,
) {
	var result finding.Result
	applier := deploy.Applier{Cluster: c, Definitions: deploy.Definitions{}, Result: &result}
	applier.Apply(ctx, deploy.Batch{
		Objects: applications,
		Request: func(i int) (cluster.Write, bool) {
			return cluster.Write{
				Object: applications[i], Origin: cluster.Origin{Unit: s.ID(), Tracked: true}, Manager: "argocd-applicationset-controller",
				Sender: rules.Sender{Method: profile.ClientSide, Reencodes: true}, Force: true, Alone: true,
			}, true
		},
		Review: func(int, cluster.Answer) {},
	})
	// Whoever applied the set has reported the keys of its template.
	result.Findings = slices.DeleteFunc(result.Findings, func(found finding.Finding) bool {
		_, isInTemplate := manifest.ParsePath(found.Path).Get(s.spec.Key("template").Value())
		return isInTemplate && found.Rule == rules.DroppedKey.Name
	})
	result.Counts = applier.Counts()
	outcome.Result.Add(result)
	isUpgrade := c.Record(s.ID()).Revision > 0
	c.Remember(s.ID(), applications)
	own := s.spec.Key("syncPolicy", "applicationsSync").Text()
	policy := cmp.Or(s.controller.setup.parameters["applicationsetcontroller.policy"], own)
	if !isUpgrade || len(outcome.Gaps) > 0 || policy == "create-only" || policy == "create-update" {
		return
	}
	for _, live := range trackedBy(c, s.ID()) {
		if !applier.HasStored(live.ID) {
			c.Delete(live.ID)
		}
	}
}

// Remove implements platform.Unit. The set owns its Applications, so they go with it.
func (s *applicationSet) Remove(c *cluster.Cluster) []finding.Finding {
	for _, live := range trackedBy(c, s.ID()) {
		c.Delete(live.ID)
	}
	return nil
}
