package flux

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/flux/kinds"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/profile"
)

// install leaves a cluster and its profile as the Flux that some objects show does. A version that the user names beats theirs.
func (c *Controller) install(ctx context.Context, env *deploy.Env, objects []*manifest.Object) {
	c.setup = cmp.Or(c.settings.Setup, setupIn(ctx, objects))
	setup := cmp.Or(c.setup, &Setup{})
	version, isAssumed := env.Profile.Flux.Version, env.Profile.Flux.IsAssumed
	reason := "set by --flux-version or fluxVersion"
	switch {
	case !isAssumed:
	case setup.version.Minor == 0:
		reason = "the newest, since the tree does not say; set --flux-version if yours is older"
	default:
		version, isAssumed = setup.version.NearestKnown(), false
		reason = "read from " + setup.shownBy.FileName()
		if version != setup.version {
			reason = fmt.Sprintf("the nearest that crdgate knows to %s, %s", setup.version, reason)
		}
	}
	c.release = finding.Release{Version: version.String(), Reason: reason}
	c.profile = profile.FluxAt(version, setup.flags[kustomizeController], setup.flags[helmController])
	c.profile.IsAssumed = isAssumed
	env.Profile.Flux = c.profile

	start := env.Cluster
	for _, definition := range kinds.Definitions(version.Minor, start.Options()) {
		if kind := definition.Defines(); start.CRD(kind) == nil && !setup.lacks(kind.Group) {
			// A tree that has its own copy replaces this one without a comparison.
			start.Put(cluster.Write{Object: cluster.Assumed(definition.Object), Definition: definition})
		}
	}
	if firstOfKind(objects, instanceKind) != nil {
		for _, kind := range []string{instanceKind.Kind, resourceSetKind.Kind, providerKind.Kind} {
			start.AssumeServed(schema.GroupVersionKind{Group: operatorGroup, Version: "v1", Kind: kind})
		}
	}
}

// Release returns the release that the controller has acted as, or nothing for a folder that has none of Flux's objects.
func (c *Controller) Release() []finding.Release {
	if c.own.isPlain && c.setup == nil {
		return nil
	}
	return []finding.Release{c.release}
}

// LateSetup returns what the units of a finished platform say of Flux, if its entry said nothing, and otherwise nil.
func (c *Controller) LateSetup(ctx context.Context, final *cluster.Cluster) *Setup {
	if c.setup != nil {
		return nil
	}
	var objects []*manifest.Object
	for _, object := range final.All() {
		if !object.IsAssumed() {
			objects = append(objects, object.Written)
		}
	}
	return setupIn(ctx, objects)
}
