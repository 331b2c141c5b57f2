package flux

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/deploy/platform"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
)

const stepKind = "ResourceSetStep"

// step is a part of a ResourceSet that starts once the one before it is ready.
type step struct {
	set     *resourceSet
	id      cluster.UnitID
	ties    platform.Ties
	objects []*manifest.Object
}

func (r *resourceSet) steps(objects []*manifest.Object) (steps []deploy.Unit) {
	written := r.spec().Key("steps").Items()
	for i, entry := range written {
		name := r.id.Name + "." + entry.Key("name").Text()
		s := &step{set: r, id: cluster.UnitID{Kind: stepKind, Namespace: r.id.Namespace, Name: name}}
		s.objects = slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool {
			return object.Origin.(resourceTemplate).step != i
		})
		s.ties = platform.Ties{
			Place:        deploy.At(r.object, entry.Path.Key("name")),
			Awaits:       func(cluster.UnitID) bool { return i < len(written)-1 || r.waits() },
			AppliesFirst: isInFirstStage,
		}
		if i > 0 {
			s.ties.DependsOn = []platform.Dependency{{Unit: steps[i-1].ID(), Place: s.ties.Place}}
		}
		steps = append(steps, s)
	}
	return steps
}

func (s *step) ID() cluster.UnitID {
	return s.id
}

func (s *step) Ties() platform.Ties {
	return s.ties
}

func (s *step) Deploy(ctx context.Context, env deploy.Env) deploy.Outcome {
	return s.set.owner().apply(ctx, env.Cluster, s.objects)
}

// Remove leaves the objects to the set.
func (*step) Remove(*cluster.Cluster) []finding.Finding {
	return nil
}
