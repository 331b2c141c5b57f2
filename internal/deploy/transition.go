package deploy

import (
	"context"
	"maps"
	"sync"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
)

// Transition is what a change does to one cluster.
type Transition struct {
	// Name says which cluster, or which entry of the configuration, it is.
	Name string
	// After has been forked from Before, and its journal holds all that has happened since.
	Before, After *cluster.Cluster
	// Units names the unit of each object that one has applied, before or after. No other object counts.
	Units map[cluster.ID]string
	// Recreated are the objects that one unit deletes, and another then makes anew.
	Recreated map[cluster.ID]bool
	// Repeat has, for each chart, what deploys its old revision once more on a fork of Before, with other random values.
	// That shows what any upgrade would change.
	Repeat map[string]func() *cluster.Cluster
	// Unrepeatable are the units that may have drawn values at random.
	Unrepeatable map[string]bool
	// Unseen says, of each unit that has changed in ways that are not known, why that is.
	Unseen map[string]string
	// WasHidden are the units none of whose old objects are known, so that what seems new may not be.
	WasHidden map[string]bool
}

// NewTransition returns one in which nothing has happened yet.
func NewTransition(name string, before *cluster.Cluster) *Transition {
	return &Transition{
		Name: name, Before: before, After: before.Fork(),
		Units: map[cluster.ID]string{}, Unrepeatable: map[string]bool{},
		Unseen: map[string]string{}, WasHidden: map[string]bool{},
		Recreated: map[cluster.ID]bool{}, Repeat: map[string]func() *cluster.Cluster{},
	}
}

// Credit names the unit that has stored some objects.
func (t *Transition) Credit(unit string, changes []cluster.Change) {
	for _, change := range changes {
		if change.Stored != nil {
			t.Units[change.Stored.ID] = unit
		}
	}
}

// Repeats has the transition deploy the old revision of a unit again, should that be asked for.
func (t *Transition) Repeats(ctx context.Context, name string, old Unit, env Env) {
	env.Memo = nil
	env.IsForced = true
	env.Draw += 2 // The next one is that of the new revision's twin.
	t.Repeat[name] = sync.OnceValue(func() *cluster.Cluster {
		c := t.Before.Fork()
		Run(ctx, old, env.On(c))
		return c
	})
}

// Rendered is what one unit applies to a fresh cluster.
type Rendered struct {
	// Cluster is set for a destination other than the entry's.
	Cluster, Unit string
	Objects       []*manifest.Object
	// Lacks says why some or all of its objects are not known, or is "".
	Lacks string
	// IsExample is set for a unit that is only tried, since people order it later.
	IsExample, IsSuspended bool
}

// Applied returns the objects that a deployment sends, each once, and with its namespace where its kind is known to have one.
func Applied(changes []cluster.Change) (objects []*manifest.Object) {
	indexes := map[cluster.ID]int{}
	isStored := map[string]bool{}
	for _, change := range changes {
		stored := change.Stored
		if stored == nil || stored.Written.Document == nil {
			continue // No file has a Namespace that the deployer makes.
		}
		if _, isKnown := indexes[stored.ID]; !isKnown {
			indexes[stored.ID] = len(objects)
			objects = append(objects, nil)
		}
		objects[indexes[stored.ID]] = withNamespace(stored)
		isStored[stored.Written.Subject()] = true
	}
	// A deployment stops short of an object whose kind it cannot map.
	for _, change := range changes {
		for _, object := range change.Remembered() {
			if !isStored[object.Subject()] {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

func withNamespace(stored *cluster.Object) *manifest.Object {
	written := stored.Written
	metadata, isMap := written.Value["metadata"].(map[string]any)
	if !isMap || !stored.IsValid() || stored.ID.Namespace == "" {
		return written
	}
	metadata = maps.Clone(metadata)
	metadata["namespace"] = stored.ID.Namespace
	filled := *written
	filled.Value = maps.Clone(written.Value)
	filled.Value["metadata"] = metadata
	return &filled
}
