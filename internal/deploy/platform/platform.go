// Package platform deploys a unit and every unit that follows from it, at any depth.
//
// A unit may count only on what it waits for. So each is deployed on a cluster that holds nothing but the work of
// those units, which is the worst order that is allowed, and needs no other order to be tried. What a unit then
// lacks is a need.
//
// A run has two phases. The schedule deploys every unit and records facts (schedule.go). The judge then reads those
// (judge.go): if another unit meets a need, the two race, and if none does, it is missing or unknown.
package platform

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/release"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/source"
)

// Unit is a deploy.Unit among others.
type Unit interface {
	deploy.Unit
	// Ties says how it is tied to other units.
	Ties() Ties
	// Remove does what its deployer does when the unit's object is deleted.
	Remove(*cluster.Cluster) []finding.Finding
}

// Ties are what a unit's place in the order depends on.
type Ties struct {
	// Place is where it is declared. It may be nil for a unit that an object brings.
	Place deploy.Placer
	// DependsOn are the units that must be ready before it starts.
	DependsOn []Dependency
	// Awaits reports whether it is ready only once a unit that it brings is. It may be nil.
	Awaits func(child cluster.UnitID) bool
	// Checks are the objects that must be there and healthy for it to be ready, whoever applies them.
	Checks []Check
	// AppliesFirst reports whether it stores one of its objects even if the others then fail. It may be nil.
	AppliesFirst func(*cluster.Object) bool
	// IsFolder is set if it applies a folder, and so is likely to bring other units.
	IsFolder bool
	// Unobserved is set if its object shows no progress, so that the unit which brings it cannot await it.
	Unobserved bool
	// Immediate is set if it does its work as soon as its object is there, so that nothing races with it.
	Immediate bool
	Suspended bool
	// Destination is the cluster that it deploys to, if that is not the entry's.
	Destination Destination
	// HandsOver is set if other units are meant to take its objects over, and RefusesSharing if it fails when one does.
	HandsOver, RefusesSharing bool
	// IsUnique is set if it is an error for two units to apply its object.
	IsUnique bool
	// RaceHint says what to do about a race that no dependency can end.
	RaceHint string
}

// Dependency is a unit that another one names.
type Dependency struct {
	Unit cluster.UnitID
	// Object is what would declare it.
	Object cluster.ID
	Place  deploy.Placer
}

// Check is an object whose health a unit waits for.
type Check struct {
	Object cluster.ID
	// IsUnit is set if the object would be a unit, which no operator makes unseen.
	IsUnit bool
	Place  deploy.Placer
}

// Controller is a program in the cluster that acts on objects, such as Flux.
type Controller interface {
	// Bootstrap leaves a cluster as the controller's own installation does. It returns the unit that applies an
	// entry, or nil if that is not its kind of entry. It sets in the profile what the tree says of the controller.
	Bootstrap(ctx context.Context, env *deploy.Env, entry Entry) (Unit, error)
	// UnitOf returns the unit that an object stands for, or nil.
	UnitOf(*cluster.Object) Unit
	// HowToWait says what to write so that one unit depends on another, or returns "" if this controller has no way.
	HowToWait(waiter, awaited Unit) string
	// Later returns the units that people order once the platform is up. Each is tried on the finished cluster.
	Later(*cluster.Cluster) []Unit
	// Review returns the findings that only the finished cluster shows, each with its unit.
	Review(*cluster.Cluster) []finding.Finding
	// Explains reports whether a kind is its own to know, with all that its objects lead to.
	// Of others, an operator may make anything.
	Explains(schema.GroupKind) bool
	// Terms returns the controller's names for its settings, if it has them.
	Terms() Terms
}

// Entry is what a platform starts with.
type Entry struct {
	Place source.Place
	// Release is for an entry that is a chart.
	Release release.Settings
	// IsTaken is set if an earlier controller applies it.
	IsTaken bool
}

// Terms are the settings that hints name.
type Terms struct {
	// AwaitAll makes a unit await all that it brings, and AwaitOne a single object.
	AwaitAll, AwaitOne string
	// CreateNamespace has a unit make its own namespace.
	CreateNamespace string
}

// Provision says that a unit provides something which no file shows, such as a kind that its operator registers.
type Provision struct {
	Unit    string
	Matches func(deploy.Need) bool
}

// Platform is one tree's way of filling a cluster.
type Platform struct {
	Entry       Entry
	Controllers []Controller
	Provisions  []Provision
	// Env has the cluster as it is before any controller is installed.
	Env deploy.Env
	// FetchCommand is what hints tell the user to run for what is remote.
	FetchCommand string
	// Progress, if set, is told how many of the units found so far are done.
	Progress func(done, total int)
}

// Installation is a platform that has been deployed.
type Installation struct {
	Result finding.Result
	judge  *judge
}

// Final returns the cluster with the work of all units.
func (i *Installation) Final() *cluster.Cluster {
	return i.judge.final
}

// Install deploys the platform on its starting cluster. An error means that no controller can start with the entry.
func (p Platform) Install(ctx context.Context) (*Installation, error) {
	start := p.Env.Cluster.Fork()
	entry, err := p.bootstrap(ctx, start)
	if err != nil {
		return nil, err
	}
	s := newSchedule(p, start)
	s.add(entry, nil, nil)
	s.deployAll(ctx)
	s.completeEdges(ctx)
	elsewhere := s.installElsewhere(ctx)
	j := newJudge(s)
	result := j.judgeInstall()
	result.Add(elsewhere)
	return &Installation{Result: result, judge: j}, nil
}

func (p *Platform) bootstrap(ctx context.Context, start *cluster.Cluster) (entry Unit, err error) {
	start.EnsureNode()
	env := p.Env.On(start)
	for _, controller := range p.Controllers {
		unit, err := controller.Bootstrap(ctx, &env, p.Entry)
		if err != nil {
			return nil, err
		}
		if entry == nil {
			entry = unit
		}
		p.Entry.IsTaken = entry != nil
	}
	if entry == nil {
		const format = "%s is no entry: name a cluster's folder, a kustomize folder, a chart, or a file with an Application"
		return nil, fmt.Errorf(format, p.Entry.Place)
	}
	p.Env.Profile = env.Profile
	return entry, nil
}

// terms returns those of the first controller that has any.
func (p Platform) terms() (terms Terms) {
	for _, controller := range p.Controllers {
		terms = cmp.Or(terms, controller.Terms())
	}
	return terms
}
