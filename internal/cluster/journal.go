package cluster

import "github.com/cozystack/crdgate/internal/manifest"

// Change is one thing that happened to a cluster. It is one of these, or the change of a record.
type Change struct {
	Stored *Object
	// Deleted does not list what went with a CRD or a Namespace.
	Deleted *Object
	// Doomed is deleted in a real cluster, and stays in this one. See Doom.
	Doomed *Object

	record *namedRecord
	// marking is set beside Stored, for a Namespace that a controller only makes sure of.
	marking *marking
}

// marking adds to a Namespace whatever else it has, so that two units which do that do not undo each other.
type marking struct {
	labels, annotations map[string]string
}

func (c *Cluster) storeMarked(namespace *Object, added *marking) {
	c.Store(namespace)
	c.journal[len(c.journal)-1].marking = added
}

type namedRecord struct {
	unit   UnitID
	record Record
}

// Changes returns what has happened to the cluster since it was forked, in order.
func (c *Cluster) Changes() []Change {
	return c.journal
}

// Replay repeats the changes of another cluster.
func (c *Cluster) Replay(changes []Change) {
	for _, change := range changes {
		switch {
		case change.marking != nil && c.Get(change.Stored.ID) != nil:
			c.MarkNamespace(change.Stored.ID.Name, change.marking.labels, change.marking.annotations)
		case change.marking != nil:
			c.storeMarked(change.Stored, change.marking)
		case change.Stored != nil:
			c.Store(change.Stored)
		case change.Deleted != nil:
			c.Delete(change.Deleted.ID)
		case change.Doomed != nil:
			c.Doom(change.Doomed)
		default:
			c.SetRecord(change.record.unit, change.record.record)
		}
	}
}

// Doom notes the deletion of an object that holds data. The object stays, so that its loss has no further findings.
func (c *Cluster) Doom(object *Object) {
	c.journal = append(c.journal, Change{Doomed: object})
}

// Remembered returns the objects of a change that sets a unit's record.
func (c Change) Remembered() []*manifest.Object {
	if c.record == nil {
		return nil
	}
	return c.record.record.Objects
}
