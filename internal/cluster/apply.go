package cluster

import (
	"github.com/cozystack/crdgate/internal/apiserver"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/rules"
)

// Write is one object on its way into a cluster.
type Write struct {
	Object *manifest.Object
	// Namespace is for an object that names none.
	Namespace string
	Origin    Origin
	// Definition must be set for a CRD.
	Definition *Definition
}

// Answer is what a cluster says to a write.
type Answer struct {
	Findings []finding.Finding
	// Judged is false if the cluster has no Kind to judge the object by.
	Judged bool
}

// DryRun answers a server-side apply, and stores nothing. A CRD's verdict is in its Definition.
func (c *Cluster) DryRun(w Write) Answer {
	kind := c.Kind(w.Object.GVK().GroupKind())
	if kind == nil {
		return Answer{}
	}
	return Answer{Judged: true, Findings: rules.Resource(w.Object, kind, apiserver.Request{}, c.options).Findings}
}

// Apply answers a server-side apply. It stores even an object that is refused, so that one mistake gives one finding.
func (c *Cluster) Apply(w Write) Answer {
	answer := c.DryRun(w)
	c.Put(w)
	return answer
}

// Put stores an object without judging it.
func (c *Cluster) Put(w Write) {
	object := &Object{ID: c.Identify(w.Object, w.Namespace), Written: w.Object, Origin: w.Origin, Definition: w.Definition}
	c.objects.ReplaceOrInsert(object)
	if w.Definition != nil {
		c.crds[w.Definition.Defines()] = object
	}
	if w.Origin == (Origin{}) && w.Object.Kind() != "" {
		c.seen[w.Object.GVK()] = true
	}
}
