package deploy

import (
	"context"
	"slices"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/manifest"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/profile"
	"github.com/cozystack/crdgate/internal/rules"
)

// Applier is the one loop that takes the objects of a deployment into a cluster, in the deployer's order.
type Applier struct {
	Cluster     *cluster.Cluster
	Definitions Definitions
	// Result gets the findings.
	Result *finding.Result

	// counts are those of each object but a CRD.
	counts map[cluster.ID]finding.Counts
	stored map[cluster.ID]bool
}

// Batch is some objects that are applied one after the other.
type Batch struct {
	Objects []*manifest.Object
	// Method is how CRDs among them are sent.
	Method profile.Method
	// Request returns the write for the object at an index, or false to leave it out. It runs when that object's turn comes.
	Request func(i int) (cluster.Write, bool)
	// Review acts on the answer before its findings are reported, and may add facts to those.
	Review func(i int, answer cluster.Answer)
}

// Apply applies a batch, until the context ends.
func (a *Applier) Apply(ctx context.Context, batch Batch) {
	a.Define(batch.Objects, batch.Method)
	for i, object := range batch.Objects {
		if ctx.Err() != nil {
			return
		}
		w, isWanted := batch.Request(i)
		if !isWanted {
			continue
		}
		w.Definition = a.Definitions[object]
		if w.Users == cluster.AnyUsers && a.HasStored(a.Cluster.Identify(w.Object, w.Namespace)) {
			w.Users = cluster.NoUsers
		}
		answer := a.Cluster.Write(w)
		a.account(w, answer)
		batch.Review(i, answer)
		a.Result.Report(answer.Findings...)
		a.Result.Offers = append(a.Result.Offers, answer.Offers...)
	}
}

func (a *Applier) account(w cluster.Write, answer cluster.Answer) {
	if a.stored == nil {
		a.stored = map[cluster.ID]bool{}
		a.counts = map[cluster.ID]finding.Counts{}
	}
	if !w.DryRun {
		a.stored[answer.ID] = true
	}
	if answer.Definition != nil {
		return
	}
	counts := finding.Counts{Resources: 1}
	switch {
	case !answer.Judged:
		counts = finding.Counts{Unchecked: 1}
	case w.Object.IsMarked(manifest.Unknown, nil) || w.Sender.IsCertain != nil:
		counts.Partial = 1
	}
	if len(answer.Calls) > 0 {
		counts.Webhooked = 1
	}
	for _, policy := range answer.UnknownPolicies {
		a.Result.Notes = append(a.Result.Notes, rules.UnknownPolicy(policy))
	}
	a.counts[answer.ID] = counts
	if !answer.Refused && !w.Unjudged {
		a.Result.Report(rules.Unchecked(w.Object, answer.Judged, a.Cluster.Options())...)
	}
}

// HasStored reports whether this deployment has applied an object so far.
func (a *Applier) HasStored(id cluster.ID) bool {
	return a.stored[id]
}

// Counts returns how many of the objects that were applied, other than CRDs, have been validated and how many have not.
func (a *Applier) Counts() finding.Counts {
	var total finding.Result
	for _, counts := range a.counts {
		total.Add(finding.Result{Counts: counts})
	}
	return total.Counts
}

// Definitions holds the verdicts on CRDs as creates. They are slow to work out, so the deployments of a unit share them.
type Definitions map[*manifest.Object]*cluster.Definition

// Define judges, on all cores, those CRDs among some objects that have not been judged yet.
func (a *Applier) Define(objects []*manifest.Object, method profile.Method) {
	pending := slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool {
		return !object.IsCRD() || a.Definitions[object] != nil
	})
	options := a.Cluster.Options()
	options.Sender.Method = method
	errs := make([]error, len(pending))
	definitions := make([]*cluster.Definition, len(pending))
	parallel.Each(len(pending), func(i int) {
		definitions[i] = &cluster.Definition{Object: pending[i]}
		errs[i] = parallel.Guard(pending[i].FileName(), func() { definitions[i] = cluster.Define(pending[i], options) })
	})
	for i, crd := range pending {
		a.Definitions[crd] = definitions[i]
		if errs[i] != nil {
			a.Result.Fail(errs[i])
		}
	}
}
