// Package argo is the platform.Controller for Argo CD 3: its Applications, ApplicationSets and projects.
// The modules of Argo CD need a newer Go, so each part names the upstream file whose behaviour it follows.
package argo

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
	"github.com/cozystack/crdgate/internal/source/resolver"
	"github.com/cozystack/crdgate/internal/source/revision"
)

const group = "argoproj.io"

// Its kinds. Other projects have kinds in the same group.
var (
	applicationKind = schema.GroupKind{Group: group, Kind: "Application"}
	setKind         = schema.GroupKind{Group: group, Kind: "ApplicationSet"}
	projectKind     = schema.GroupKind{Group: group, Kind: "AppProject"}
)

// Settings are what Argo CD is told besides its objects.
type Settings struct {
	// Root is where the tree's own repository starts.
	Root source.Place
	// Resolver leads to all others.
	Resolver resolver.Resolver
	// Setup, if set, is taken in the place of what the entry says of Argo CD.
	Setup *Setup
}

// Controller is Argo CD for one deployment of one tree. Its units may be deployed from several goroutines.
type Controller struct {
	settings Settings
	// These are set before any unit is deployed. setup is nil if nothing shows that there is an Argo CD.
	setup    *Setup
	hasEntry bool
	version  profile.Argo
	reason   string
	// entryPath is the entry's in the root.
	entryPath string

	mutex     sync.Mutex
	worktrees revision.Worktrees
	checkouts map[source.Place]*artifact.Artifact
	// synced has what each Application applied when it was last deployed.
	synced map[cluster.UnitID]synced
	// awaited has, for an Application, those of the waves before its own, if Argo CD waits for their health.
	awaited map[cluster.ID][]*cluster.Object
}

// New returns a controller that does nothing until Bootstrap has found an Application. Close it after use.
func New(settings Settings) *Controller {
	return &Controller{
		settings:  settings,
		worktrees: revision.Worktrees{},
		checkouts: map[source.Place]*artifact.Artifact{},
		synced:    map[cluster.UnitID]synced{},
		awaited:   map[cluster.ID][]*cluster.Object{},
	}
}

// Close removes the copies that it has made of other refs.
func (c *Controller) Close() error {
	return c.worktrees.Close()
}

// UnitOf implements platform.Controller.
func (c *Controller) UnitOf(object *cluster.Object) platform.Unit {
	switch {
	case c.setup == nil:
	case object.ID.GroupKind == applicationKind:
		return c.newApplication(object)
	case object.ID.GroupKind == setKind:
		return &applicationSet{declared: c.declare(object)}
	}
	return nil
}

// HowToWait implements platform.Controller. One Application cannot depend on another.
func (*Controller) HowToWait(_, _ platform.Unit) string {
	return ""
}

// Later implements platform.Controller.
func (*Controller) Later(*cluster.Cluster) []platform.Unit {
	return nil
}

// Explains implements platform.Controller.
func (c *Controller) Explains(kind schema.GroupKind) bool {
	return c.setup != nil && (isUnitKind(kind) || kind == projectKind)
}

// Terms implements platform.Controller.
func (c *Controller) Terms() (terms platform.Terms) {
	if c.hasEntry {
		terms.CreateNamespace = "the sync option CreateNamespace=true, which makes only the destination"
	}
	return terms
}

// Release returns the release that the controller has acted as, or nothing for a tree without Argo CD.
func (c *Controller) Release() []finding.Release {
	if c.setup == nil {
		return nil
	}
	return []finding.Release{{Version: c.version.String(), Reason: c.reason}}
}

func isUnitKind(kind schema.GroupKind) bool {
	return kind == applicationKind || kind == setKind
}

func isUnit(object *manifest.Object) bool {
	return isUnitKind(object.GVK().GroupKind())
}

// declared is what an Application and an ApplicationSet have in common.
type declared struct {
	controller *Controller
	object     *manifest.Object
	id         cluster.ID
	spec       manifest.Spot
}

func (c *Controller) declare(object *cluster.Object) declared {
	return declared{controller: c, object: object.Written, id: object.ID, spec: manifest.Spot{Object: object.Written}.Key("spec")}
}

func (d declared) ID() cluster.UnitID {
	return d.id.Unit()
}

// checkWatched takes the key in argocd-cmd-params-cm that lists the other namespaces in which its controller looks.
func (d declared) checkWatched(key string) []finding.Finding {
	setup := d.controller.setup
	at := manifest.Spot{Object: d.object}.Key("metadata", "namespace")
	if d.id.Namespace == setup.namespace || isUnknown(at) || matchesAny(splitList(setup.parameters[key]), d.id.Namespace) {
		return nil
	}
	message := fmt.Sprintf("this %s is stored in %s, where Argo CD does not look, so nothing comes of it",
		d.object.Kind(), d.id.Namespace)
	hint := fmt.Sprintf("put it in %s, or list its namespace under %s in %s; %s", setup.namespace, key, parametersName, giveWith)
	found := report(at, rules.UnitRefused, message, hint)
	if setup.isHidden {
		found = found.AsWarning()
	}
	return []finding.Finding{found}
}

const giveWith = "if that is outside this tree, give it with --with"
