// Package platform deploys a unit and every unit that follows from it, at any depth.
//
// A unit may count only on what it waits for. So each is deployed on a cluster that holds nothing but the work of
// those units, which is the worst order that is allowed, and needs no other order to be tried. What a unit then
// lacks is a need. If another unit provides it, the two race (races.go); if none does, it is missing or unknown
// (unprovided.go).
package platform

import (
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
)

// Unit is a deploy.Unit among others. Its name is KIND/NAMESPACE/NAME or KIND/NAME.
type Unit interface {
	deploy.Unit
	// Ties says how it is tied to other units.
	Ties() Ties
	// Remove does what its deployer does when the unit's object is deleted.
	Remove(*cluster.Cluster) []finding.Finding
}

// Ties are what a unit's place in the order depends on.
type Ties struct {
	// DependsOn are the units that must be ready before it starts.
	DependsOn []Dependency
	// Awaits reports whether it is ready only once a unit that it brings is. It may be nil.
	Awaits func(child string) bool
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
}

// Dependency is a unit that another one names.
type Dependency struct {
	Unit  string
	Place deploy.Placer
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
	// UnitOf returns the unit that an object stands for, or nil.
	UnitOf(*cluster.Object) Unit
	// HowToWait says what to write so that one unit depends on another, or returns "" if this controller has no way.
	HowToWait(waiter, awaited Unit) string
	// Later returns the units that people order once the platform is up. Each is tried on the finished cluster.
	Later(*cluster.Cluster) []Unit
}

// Provision says that a unit provides something which no file shows, such as a kind that its operator registers.
type Provision struct {
	Unit    string
	Matches func(deploy.Need) bool
}

// Platform is one tree's way of filling a cluster.
type Platform struct {
	Entry       Unit
	Controllers []Controller
	Provisions  []Provision
	// Start is the cluster before the entry.
	Start *cluster.Cluster
	// Progress, if set, is told how many of the units found so far are done.
	Progress func(done, total int)
}

// Installation is a platform that has been deployed.
type Installation struct {
	Result finding.Result
	run    *run
}

// Install deploys the platform on its starting cluster.
func (p Platform) Install() *Installation {
	r := newRun(p, p.Start)
	r.deployAll()
	r.linkDropped()
	r.linkChecks()
	r.borrowForNeeds()
	r.judgeNeeds()
	r.findTwoOwners()
	return &Installation{Result: r.summary(), run: r}
}
