package cluster

// Change is one thing that happened to a cluster. Exactly one of its fields is set.
type Change struct {
	Stored *Object
	// Deleted does not list what went with a CRD or a Namespace.
	Deleted *Object

	record *namedRecord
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
		case change.Stored != nil:
			c.Store(change.Stored)
		case change.Deleted != nil:
			c.Delete(change.Deleted.ID)
		default:
			c.records[change.record.unit] = change.record.record
		}
	}
}
