package cluster

import "github.com/cozystack/crdgate/internal/manifest"

// UnitID names something that is deployed as a whole, as the object that declares it is named.
type UnitID struct {
	Kind, Namespace, Name string
	// ClusterScoped is set for a kind that has no namespace.
	ClusterScoped bool
}

// Unit returns the ID of the unit that a namespaced object declares.
func (id ID) Unit() UnitID {
	return UnitID{Kind: id.GroupKind.Kind, Namespace: id.Namespace, Name: id.Name}
}

// String is KIND/NAMESPACE/NAME, or KIND/NAME. It is part of finding keys, so it must not change.
func (id UnitID) String() string {
	if id.ClusterScoped {
		return id.Kind + "/" + id.Name
	}
	return id.Kind + "/" + id.Namespace + "/" + id.Name
}

// Record is what a deployer keeps in the cluster about a unit, as Helm does in a Secret.
type Record struct {
	// Revision counts the deployments, from 1.
	Revision int
	// Objects are those that the unit tracks, as it wrote them. Two may have one ID.
	Objects []*manifest.Object
	// Facts are the deployer's own, such as the version of a chart.
	Facts map[string]string
}

// Record returns what was last kept about a unit. Its Revision is 0 if the unit has never been deployed.
func (c *Cluster) Record(unit UnitID) Record {
	c.reads.add(Read{Record: unit})
	return c.records.get(unit)
}

// Remember keeps the objects that a deployment of a unit tracks.
func (c *Cluster) Remember(unit UnitID, objects []*manifest.Object) {
	c.SetRecord(unit, Record{Revision: c.records.get(unit).Revision + 1, Objects: objects})
}

// SetRecord replaces what is kept about a unit.
func (c *Cluster) SetRecord(unit UnitID, record Record) {
	c.records.set(unit, record)
	c.journal = append(c.journal, Change{record: &namedRecord{unit, record}})
}
