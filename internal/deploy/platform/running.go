package platform

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/deploy"
	"github.com/cozystack/crdgate/internal/finding"
	"github.com/cozystack/crdgate/internal/parallel"
	"github.com/cozystack/crdgate/internal/reference"
	"github.com/cozystack/crdgate/internal/workload"
)

// judgeRunning asks what becomes of the units' objects once the platform is up. Controllers retry, so that is the cluster
// which their Pods meet. before is the platform that it was upgraded from, or nil.
func (j *judge) judgeRunning(before *cluster.Cluster) {
	results := parallel.Map(j.order, func(n *node) (result finding.Result) {
		c := j.final
		if n.later && n.after != nil {
			c = n.after
		}
		err := parallel.Guard(n.name(), func() {
			switch objects := n.trackedIn(c); {
			case before == nil:
				result = j.checkFresh(n, c, objects)
				result.Report(j.readmit(n, objects)...)
			case !n.outcome.Idle: // An idle unit keeps its Pods, and the install has said what new ones meet.
				result = workload.Check(c, before, objects)
			}
		})
		if err != nil {
			result.Fail(err)
		}
		return result
	})
	for i, result := range results {
		for _, found := range finding.Without(result.Findings, j.order[i].outcome.Result.Findings) {
			j.report(j.order[i], found)
		}
		result.Findings = nil
		j.result.Add(result)
	}
}

func (j *judge) checkFresh(n *node, c *cluster.Cluster, objects []*cluster.Object) finding.Result {
	names := []string{"running", n.name()}
	for _, object := range objects {
		names = append(names, object.ID.GroupKind.Group, object.ID.String())
	}
	return deploy.Recall(j.platform.Env.On(c.Fork()), deploy.InputsOf(names), func(env deploy.Env) (outcome deploy.Outcome) {
		// Read through the cluster, so that the memo knows of them.
		own := make([]*cluster.Object, len(objects))
		for i, object := range objects {
			own[i] = env.Cluster.Get(object.ID)
		}
		outcome.Result = workload.Check(env.Cluster, nil, own)
		outcome.Result.Report(reference.Check(env.Cluster, own, n.id.Name)...)
		return outcome
	}).Result
}

// trackedIn returns the objects that the unit keeps applied, and that a cluster has as the unit left them.
func (n *node) trackedIn(c *cluster.Cluster) (objects []*cluster.Object) {
	for _, change := range n.changes {
		if object := change.Stored; object != nil && object.Origin.Tracked && c.Get(object.ID) == object {
			objects = append(objects, object)
		}
	}
	return objects
}

var policyBindingKind = schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "ValidatingAdmissionPolicyBinding"}

// readmit puts a unit's objects to the policies that it did not wait for.
func (j *judge) readmit(n *node, objects []*cluster.Object) (findings []finding.Finding) {
	bindings := j.final.List(policyBindingKind, "")
	if len(bindings) == 0 || n.later || n.after == nil {
		return nil
	}
	// A create meets those that may come first, and that it has not met.
	racing := j.final.Fork()
	for _, binding := range bindings {
		comesLater := func(provider *node) bool { return provider.predecessors(inferred)[n] }
		if n.after.Get(binding.ID) != nil || slices.ContainsFunc(j.providers.objects[binding.ID], comesLater) {
			racing.Delete(binding.ID)
		}
	}
	for _, object := range objects {
		if !object.IsValid() && object.Definition == nil {
			continue
		}
		own := racing.Readmit(object, false, "if it is applied first, ")
		// A folder is applied again and again.
		if n.ties.IsFolder {
			own = append(own, finding.Without(j.final.Readmit(object, true, "once it is applied, "), own)...)
		}
		findings = append(findings, own...)
	}
	return findings
}
